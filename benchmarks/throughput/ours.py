"""Our side of each comparison, through the public API."""

import itertools
import random
import time
from typing import Any, NamedTuple

import numpy as np

from ... import agents, envs
from .timing import Lap, Workload, timed

STEPS, MOVES, SIMULATIONS = "steps/s", "moves/s", "simulations/s"
SEARCH_BUDGET = 2000  # simulations a move
# How a batch keeps its arrays, by the ending of a figure's name.
IN_PLACE = ", in_place=True"
MODES: dict[str, dict[str, Any]] = {
    "": {"copy": False},
    ", copy=True": {"copy": True},
    IN_PLACE: {"copy": False, "in_place": True},
}
_PLAYOUTS = 256
_SEARCHES = 8
_LOOP_STEPS = 200


class Table(NamedTuple):
    """A game as it is measured."""

    title: str
    name: str
    options: dict[str, Any]
    batch_sizes: tuple[int, ...]  # those worth trying

    def game(self) -> envs.Game:
        return envs.game(self.name, **self.options)


DANDELIONS = Table("Dandelions", "dandelions", {}, (8192, 16_384, 32_768, 65_536))
SOUR_SOLO = Table("Sour Solo", "sour_solo", {}, (1024, 2048, 4096, 8192))
MEADOWS = Table("Dreadful Meadows for 4", "dreadful_meadows", {"players": 4}, (512, 1024, 2048))
TABLES = (DANDELIONS, SOUR_SOLO, MEADOWS)


def sizes(game: envs.Game) -> dict[str, int]:
    return {"observation": game.layout.size, "actions": game.num_actions}


def game_length(game: envs.Game) -> int:
    """The mean number of moves in a game of random play."""
    states = envs.States.lanes(game, _PLAYOUTS, seed=0, threads=1)
    states.playout()
    return round(float(states.moves.mean()))


def random_steps(batch: envs.Batch, steps: int) -> int:
    for _ in range(steps):
        batch.step(batch.random_actions())
    return steps * len(batch)


def batched(table: Table, games: int, *, threads: int, mode: str = "") -> Workload:
    """A lap is as long as a game, so that openings, endings and restarts all get their true weight."""
    batch = envs.batch(table.game(), games, threads=threads, **MODES[mode])
    steps = game_length(batch.game)
    details = {"batch": games, "threads": threads, **sizes(batch.game)}
    return Workload(table.title + mode, STEPS, timed(lambda: random_steps(batch, steps)), details)


def skilled(table: Table, agent: str, games: int, *, threads: int) -> Workload:
    """Replay an agent's games, so that its thinking is not timed. Random actions are still drawn."""
    game, player = table.game(), agents.load(agent)
    rehearsal = envs.batch(game, games, threads=threads)
    script: list[Any] = []
    scores: list[int] = []
    while len(scores) < games:
        script.append(player.act(rehearsal.view()))
        result = rehearsal.step(script[-1])
        scores += result.scores[result.ended, 0].tolist()

    def lap() -> Lap:
        batch = envs.batch(game, games, copy=False, threads=threads)
        start = time.perf_counter()
        for actions in script:
            batch.random_actions()
            batch.step(actions)
        return Lap(len(script) * games, time.perf_counter() - start)

    details = {"batch": games, "threads": threads, **sizes(game), "mean_score": round(float(np.mean(scores)))}
    return Workload(f"{table.title}, as {agent} plays", STEPS, lap, details)


def playouts(table: Table) -> Workload:
    openings, seeds = envs.States.lanes(table.game(), _PLAYOUTS, seed=0, threads=1), itertools.count()

    def play() -> int:
        states = openings.copy()
        states.playout(next(seeds))
        return int(states.moves.sum())

    return Workload(table.title, MOVES, timed(play), {"threads": 1})


def search(table: Table) -> Workload:
    batch = envs.batch(table.game(), _SEARCHES, threads=1)
    agent = agents.load(f"mcts:simulations={SEARCH_BUDGET},threads=1")

    def think() -> int:
        batch.restart()
        agent.act(batch.view())
        return SEARCH_BUDGET * int((batch.masks.sum(axis=1) > 1).sum())  # a forced move is not searched

    return Workload(f"{table.title}, mcts", SIMULATIONS, timed(think), {"threads": 1})


def aec_loop(name: str, env: Any) -> Workload:
    """PettingZoo's usual loop, for any of its envs. The steps that retire an agent are timed, not counted."""
    chance = random.Random(0)
    env.reset(seed=0)
    agent = env.possible_agents[0]
    details = {
        "observation": int(np.prod(env.observation_space(agent)["observation"].shape)),
        "actions": int(env.action_space(agent).n),
    }

    def play() -> int:
        steps = 0
        while steps < _LOOP_STEPS:
            env.reset()
            for _ in env.agent_iter():
                observation, _, terminated, truncated, _ = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    legal = observation["action_mask"].view(bool).nonzero()[0]
                    env.step(legal.item(int(chance.random() * len(legal))))
                    steps += 1
        return steps

    return Workload(name, STEPS, timed(play), details)


def aec(table: Table) -> Workload:
    return aec_loop(table.title, envs.aec(table.game()))
