"""The time that a language model's prompt takes to build."""

import gc
import time
from collections.abc import Iterator

import numpy as np

from ... import agents, envs
from ...envs.words.game import TextGame, forced_action
from .ours import Table
from .timing import Effort, Figure

MILLISECONDS = "ms"
_PLAYER = "value"  # whose Meadows grow large, and so have long prompts
_GAMES_A_ROUND = 5


def _milliseconds(game: envs.Game, agent: agents.Agent, deal: envs.Deal) -> Iterator[float]:
    """For each prompt of one game. The first includes the rules, which the others share."""
    played = TextGame(envs.States(game, [deal], threads=1))
    while not played.done:
        if forced_action(played.position) is None:
            start = time.perf_counter()
            _ = played.rules, played.prompt()
            yield 1000 * (time.perf_counter() - start)
        played.play(int(agent.act(envs.View(played.position))[0]))


def building(table: Table, effort: Effort) -> list[Figure]:
    """Each round has games of its own. The first only warms up."""
    game, agent = table.game(), agents.load(_PLAYER, threads=1)

    def play_round(seed: int) -> list[float]:
        deals = (envs.Deal("train", seed, lane) for lane in range(_GAMES_A_ROUND))
        return [taken for deal in deals for taken in _milliseconds(game, agent, deal)]

    play_round(0)
    # A full garbage collection takes up to a second once torch and JAX are loaded, and would be charged to
    # whichever prompt it interrupts. So the collector sees only the objects that the rounds make.
    gc.freeze()
    try:
        rounds = [play_round(1 + number) for number in range(effort.rounds)]
    finally:
        gc.unfreeze()
    return [
        Figure(f"{table.title}, mean", MILLISECONDS, [float(np.mean(times)) for times in rounds]),
        Figure(f"{table.title}, slowest", MILLISECONDS, list(map(max, rounds))),
    ]
