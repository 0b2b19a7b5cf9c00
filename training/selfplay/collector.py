"""Play a policy in every seat of many games, and keep what a learner needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ... import envs
from ...agents.loading import AgentSpec, load
from ...agents.policy.inputs import Legal, legal_list
from ...envs.compiler.jit import kernel
from ...envs.engine.batch import Batch
from ...envs.engine.chance import derive, uniform
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.states import States
from ...envs.engine.view import View
from ...envs.util.checks import (
    MAX_GAMES,
    games_that_fit,
    integer_array,
    real_number,
    seed_number,
    whole_number,
)

# From observations and masks to the legal actions, a logit for each, and values (games, players).
Judge: TypeAlias = Callable[[Array, Array], tuple[Legal, Array, Array]]
_SAMPLE = 64  # games that tell how long one is


@dataclass(frozen=True)
class Moves:
    """Each array has shape (steps, games), with one more axis where its comment names an order."""

    seats: Array  # who moved
    actions: Array
    learned: Array  # True where the policy chose the action, and False where the opponent did
    log_probs: Array  # of the action, where it is `learned`
    values: Array  # the policy's, before the move: the mover first, then in turn order
    rewards: Array  # by seat
    points: Array  # by seat: the change in the score
    scores: Array  # by seat, after the move
    done: Array  # the move ended its game, so the next step is of a new one
    last_seats: Array  # (games,): who is to move after the last step
    last_values: Array  # (games, players): the values there, the mover first


@dataclass(frozen=True)
class Rollout(Moves):
    """What `Collector.collect` gives: the moves, and what each mover saw."""

    observations: Array  # (steps, games, size), int8
    masks: Array  # (steps, games, actions), bool


@kernel
def _draw(legal: Legal, logits: Array, seed: int, turn: int, actions: Array, log_probs: Array) -> None:
    """One action for each game, by the softmax of its logits. This overwrites them."""
    key = derive(seed, turn)
    for game in range(len(actions)):
        first, stop = legal.starts[game], legal.starts[game + 1]
        top, total = logits[first], np.float32(0)
        for index in range(first, stop):
            top = max(top, logits[index])
        for index in range(first, stop):
            logits[index] = math.exp(logits[index] - top)
            total += logits[index]
        chosen, left = first, uniform(derive(key, game)) * total
        for index in range(first, stop):
            chosen = index if (left >= 0) & (logits[index] > 0) else chosen
            left -= logits[index]
        actions[game], log_probs[game] = legal.actions[chosen], math.log(logits[chosen] / total)


def _staggered(states: States) -> States:
    """Move each game on to its own stage. Games in step would show the learner one stage at a time."""
    sample = states[:_SAMPLE]
    sample.playout()
    length = int(np.median(sample.moves))
    stages = np.random.default_rng(0).permutation(len(states)) * length // len(states)
    for move in range(length):
        rows = np.flatnonzero(stages > move)
        states.step(states.random_actions()[rows], rows)
    states.restart(states.done)
    return states


class Tables:
    """Games on the train split that go on from one rollout to the next."""

    def __init__(
        self,
        game: str | Game,
        games: int,
        /,
        *,
        seed: int = 0,
        opponent: AgentSpec | None = None,
        opponent_share: float | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.game, self._seed = envs.game(game, **options), seed_number(seed)
        if opponent is None and opponent_share is not None:
            raise ValueError("opponent_share needs an opponent")
        if opponent is not None and self.game.players == 1:
            raise ValueError(f"{self.game.name} has no seat for an opponent")
        share = real_number("opponent_share", 1 if opponent_share is None else opponent_share, 0, 1)
        self._opponent = None if opponent is None else load(opponent, self._seed, threads=threads)
        self._states = _staggered(States.lanes(self.game, games, self._seed, threads=threads))
        self._batch = Batch(self._states, autoreset=True, copy=False, recorder=None)
        self._scores = self._states.scores
        # The first games are against the opponent. In each, the policy's one seat moves on with every deal.
        self._own_seats = np.arange(math.ceil(share * games) if self._opponent else 0) % self.game.players
        self._turns = 0

    def view(self) -> View:
        return self._batch.view()

    def contested_tags(self) -> Array:
        """The tags of the running games that have an opponent."""
        return self._batch.view(slice(len(self._own_seats))).tags

    def _judged(self, judge: Judge) -> tuple[Legal, Array, Array]:
        legal, logits, values = judge(self._batch.observations, self._batch.masks)
        if not (np.isfinite(logits).all() and np.isfinite(values).all()):
            raise ValueError("the policy gave a value, or a legal action's logit, that is not finite")
        return legal, np.array(logits, np.float32), values

    def _let_the_opponent_move(self, moves: Moves, step: int) -> None:
        rows = np.flatnonzero(self._batch.seats[: len(self._own_seats)] != self._own_seats)
        if self._opponent and len(rows):
            view = View(self._states, rows, clairvoyant=self._opponent.clairvoyant)
            moves.actions[step, rows] = integer_array(
                "the opponent's actions", self._opponent.act(view), len(rows)
            )
            moves.learned[step, rows], moves.log_probs[step, rows] = False, 0

    def _step(self, moves: Moves, step: int) -> None:
        result = self._batch.step(moves.actions[step])
        moves.rewards[step], moves.scores[step] = result.rewards, result.scores
        np.subtract(result.scores, self._scores, out=moves.points[step])
        np.logical_or(result.terminated, result.truncated, out=moves.done[step])
        self._scores = self._states.scores  # a new game need not start at 0
        if len(self._own_seats):
            self._own_seats = (self._own_seats + moves.done[step, : len(self._own_seats)]) % self.game.players
        self._turns += 1

    def play(self, judge: Judge, steps: int, last_judge: Judge | None = None) -> Moves:
        """`judge` is called before each step. After the last, it or `last_judge` gives the values."""
        moves = _blank_moves(steps, len(self._batch), self.game.players)
        for step in range(steps):
            legal, logits, moves.values[step] = self._judged(judge)
            _draw(legal, logits, self._seed, self._turns, moves.actions[step], moves.log_probs[step])
            moves.seats[step] = self._batch.seats
            self._let_the_opponent_move(moves, step)
            self._step(moves, step)
        moves.last_seats[:], moves.last_values[:] = self._batch.seats, self._judged(last_judge or judge)[2]
        return moves


def _blank_moves(steps: int, games: int, players: int) -> Moves:
    each, each_seat = (steps, games), (steps, games, players)
    return Moves(
        seats=np.empty(each, np.int64),
        actions=np.empty(each, np.int64),
        learned=np.ones(each, bool),
        log_probs=np.empty(each, np.float32),
        values=np.empty(each_seat, np.float32),
        rewards=np.empty(each_seat, np.float32),
        points=np.empty(each_seat, np.int16),
        scores=np.empty(each_seat, np.int16),
        done=np.empty(each, bool),
        last_seats=np.empty(games, np.int64),
        last_values=np.empty((games, players), np.float32),
    )


def _output(name: str, array: Any, shape: tuple[int, int]) -> Array:
    found = np.asarray(array.detach().float().cpu() if hasattr(array, "detach") else array, np.float32)
    if found.shape != shape:
        raise ValueError(f"the policy's {name} must have shape {shape}, not {found.shape}")
    return found


class Collector(Tables):
    """Plays `games` games at once, with a policy in every seat. Other keywords are the game's options.

    With an `opponent`, which is any agent, the policy has only one seat in `opponent_share` of the games
    (all by default). The first games begin at different stages, after random moves that are not returned.
    """

    def collect(self, policy: Callable[[Array, Array], tuple[Any, Any]], steps: int) -> Rollout:
        """Make `steps` moves in each game, drawn from the softmax of the legal actions' logits.

        `policy(observations, masks)` is given numpy arrays. It returns logits (games, actions) and values
        (games, players), the mover first, as arrays or torch tensors.
        """
        game, games = self.game, len(self._batch)
        games_that_fit(
            games, whole_number("steps", steps, 1, MAX_GAMES) * (game.layout.size + game.num_actions)
        )
        observations = np.empty((steps + 1, games, game.layout.size), np.int8)
        masks = np.empty((steps + 1, games, game.num_actions), bool)
        rooms = zip(observations, masks, strict=True)

        def judge(seen: Array, allowed: Array) -> tuple[Legal, Array, Array]:
            for room, array in zip(next(rooms), (seen, allowed), strict=True):
                room[:] = array
            legal = legal_list(allowed)
            logits, values = policy(seen.copy(), allowed.copy())  # it may keep or change them
            legal_logits = _output("logits", logits, (games, game.num_actions))[legal.games, legal.actions]
            return legal, legal_logits, _output("values", values, (games, game.players))

        return Rollout(**vars(self.play(judge, steps)), observations=observations[:-1], masks=masks[:-1])
