"""Play a policy in every seat of many games, and keep what a learner needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import envs
from ...agents.loading import AgentSpec, load
from ...agents.policy.inputs import Legal, legal_list
from ...envs.adapters.common import fresh_seed
from ...envs.compiler.jit import inline, kernel
from ...envs.engine.batch import Batch
from ...envs.engine.chance import derive, uniform
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.states import States, staggered
from ...envs.engine.view import View
from ...envs.util.checks import (
    MAX_GAMES,
    games_that_fit,
    integer_array,
    real_number,
    seed_number,
    whole_number,
)

NOT_FINITE = "the policy gave a value, or a legal action's logit, that is not finite"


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
    """What `Collector.collect` returns: numpy arrays with an entry for each step of each game.

    `values` has the seat to move first, and the others in turn order. `rewards`, `points` and `scores` are
    indexed by seat number instead.

    Attributes:
        observations: int8, `(steps, games, size)`. The unscaled observation of the seat to move.
        masks: bool, `(steps, games, actions)`. True for each legal action.
        seats: int64, `(steps, games)`. The seat that moved.
        actions: int64, `(steps, games)`. The action that was played.
        learned: bool, `(steps, games)`. True where the policy moved, and False where the opponent did. Learn
            only where it is True.
        log_probs: float32, `(steps, games)`. The action's log-probability under the policy, or 0 where the
            opponent moved.
        values: float32, `(steps, games, players)`. The policy's values before the move.
        rewards: float32, `(steps, games, players)`. The game's reward for the move.
        points: int16, `(steps, games, players)`. The move's change to each score, in points.
        scores: int16, `(steps, games, players)`. The scores after the move, in points.
        done: bool, `(steps, games)`. True where the move ended or truncated its game. The next step belongs
            to a new game.
    """

    observations: Array  # (steps, games, size), int8
    masks: Array  # (steps, games, actions), bool


@inline
def draw(game: int, starts: Array, weights: Array, total: Any, key: int) -> Any:
    """The place of one of a game's legal actions, drawn in proportion to weights that add up to `total`."""
    drawn = np.uint64(starts[game])
    left = uniform(derive(key, game)) * total
    for index in range(drawn, np.uint64(starts[game + 1])):
        drawn = np.uint64(index) if (left >= 0) & (weights[index] > 0) else drawn
        left -= weights[index]
    return drawn


@kernel
def _sample(starts: Array, logits: Array, seed: int, turn: int, chosen: Array, log_probs: Array) -> None:
    """This overwrites `logits`."""
    key = derive(seed, turn)
    for game in range(len(chosen)):
        first: Any = np.uint64(starts[game])
        legal, top, total = range(first, np.uint64(starts[game + 1])), logits[first], np.float32(0)
        for index in legal:
            top = max(top, logits[index])
        for index in legal:
            logits[index] = math.exp(logits[index] - top)
            total += logits[index]
        drawn = draw(game, starts, logits, total, key)
        chosen[game], log_probs[game] = drawn, math.log(logits[drawn] / total)


def sample_actions(legal: Legal, logits: Array, seed: int, turn: int = 0) -> tuple[Array, Array]:
    """Draw an action in each game by the softmax. Return its place in `legal`, and its log-probability."""
    games = len(legal.starts) - 1
    chosen, log_probs = np.empty(games, np.int64), np.empty(games, np.float32)
    _sample(legal.starts, _finite(logits).copy(), seed, turn, chosen, log_probs)
    return chosen, log_probs


def _finite(outputs: Array) -> Array:
    if not np.isfinite(outputs).all():
        raise ValueError(NOT_FINITE)
    return outputs


class Tables:
    """Games on the train split that go on from one rollout to the next."""

    def __init__(
        self,
        game: str | Game,
        games: int,
        /,
        *,
        seed: int | None = None,
        opponent: AgentSpec | None = None,
        opponent_share: float | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.game = envs.game(game, **options)
        self._seed = fresh_seed() if seed is None else seed_number(seed)
        if opponent is None and opponent_share is not None:
            raise ValueError("opponent_share needs an opponent")
        if opponent is not None and self.game.players == 1:
            raise ValueError(f"{self.game.name} has no seat for an opponent")
        share = real_number("opponent_share", 1 if opponent_share is None else opponent_share, 0, 1)
        self._opponent = None if opponent is None else load(opponent, self._seed, threads=threads)
        self._states = staggered(States.lanes(self.game, games, self._seed, threads=threads))
        self._batch: Batch = self._new_batch(self._states)
        self._scores = self._states.scores
        # The first games are against the opponent. In each, the policy's one seat moves on with every deal.
        self._own_seats = np.arange(math.ceil(share * games) if self._opponent else 0) % self.game.players
        self._turns = 0

    def _new_batch(self, states: States) -> Any:
        return Batch(states, autoreset=True, copy=False, recorder=None)

    def __len__(self) -> int:
        return len(self._batch)

    def view(self) -> View:
        return self._batch.view()

    def contested_tags(self) -> Array:
        """The tags of the running games that have an opponent."""
        return self._batch.view(slice(len(self._own_seats))).tags

    def _opponents_turn(self) -> Array:
        turn = np.zeros(len(self), bool)
        turn[: len(self._own_seats)] = self._batch.seats[: len(self._own_seats)] != self._own_seats
        return turn

    def policy_rows(self) -> Array:
        """The games in which the policy is to move."""
        return np.flatnonzero(~self._opponents_turn())

    def observe(self, rows: Array | None = None) -> tuple[Game, Array, Array]:
        """The game, and copies of the observations and masks in these rows, or in all."""
        rows = np.arange(len(self)) if rows is None else rows
        return self.game, self._batch.observations.take(rows, axis=0), self._batch.masks.take(rows, axis=0)

    def blank_moves(self, steps: int) -> Moves:
        """The policy fills in its actions, their log-probabilities and its values, and `step` the rest."""
        each, each_seat = (steps, len(self)), (steps, len(self), self.game.players)
        return Moves(
            seats=np.empty(each, np.int64),
            actions=np.empty(each, np.int64),
            learned=np.ones(each, bool),
            log_probs=np.zeros(each, np.float32),
            values=np.zeros(each_seat, np.float32),
            rewards=np.empty(each_seat, np.float32),
            points=np.empty(each_seat, np.int16),
            scores=np.empty(each_seat, np.int16),
            done=np.empty(each, bool),
            last_seats=np.empty(each[1:], np.int64),
            last_values=np.empty(each_seat[1:], np.float32),
        )

    def step(self, moves: Moves, step: int) -> None:
        """Play `moves.actions[step]`, with the opponent's own where it is to move, and note what happens."""
        if self._opponent and len(rows := np.flatnonzero(self._opponents_turn())):
            actions = self._opponent.act(View(self._states, rows, clairvoyant=self._opponent.clairvoyant))
            moves.actions[step, rows] = integer_array("the opponent's actions", actions, len(rows))
            moves.learned[step, rows], moves.log_probs[step, rows] = False, 0
        _finite(moves.values[step])
        moves.seats[step] = self._batch.seats
        result = self._batch.step(moves.actions[step])
        moves.rewards[step], moves.scores[step] = result.rewards, result.scores
        moves.last_seats[:] = self._batch.seats
        np.subtract(result.scores, self._scores, out=moves.points[step])
        np.logical_or(result.terminated, result.truncated, out=moves.done[step])
        self._scores = self._states.scores  # a new game need not start at 0
        if len(self._own_seats):
            self._own_seats = (self._own_seats + moves.done[step, : len(self._own_seats)]) % self.game.players
        self._turns += 1


def _output(name: str, array: Any, shape: tuple[int, ...]) -> Array:
    found = np.asarray(array.detach().float().cpu() if hasattr(array, "detach") else array, np.float32)
    if found.shape != shape:
        raise ValueError(f"the policy's {name} must have shape {shape}, not {found.shape}")
    return found


class Collector(Tables):
    """Plays your policy in many games at once, and collects rollouts for your own learner.

    The games are on deals of the train split, and continue from one rollout to the next. A finished game is
    replaced at once. The first games begin at different stages, after random moves that are not returned.

    Args:
        game: A game's name, or a game from `envs.game`.
        games: How many games to play at once.
        seed: An integer of 0 or more, which seeds the deals, the sampled actions and the opponent. `None`
            draws a seed at random.
        opponent: Any spec or object that `agents.load` takes. In games against it, the policy holds one seat,
            which changes with each deal. With `None`, the policy holds every seat.
        opponent_share: The share of the games that are against `opponent`, from 0 to 1. `None` means all of
            them.
        threads: The most threads to use. `None` means every core.
        **options: The game's options, such as `players=3`.

    Attributes:
        game: The game and its options, as `envs.game` returns them.

    Raises:
        ValueError: An argument is invalid, Sour Solo is given an opponent, or `opponent_share` is given
            without one.
    """

    def collect(self, policy: Callable[[Array, Array], tuple[Any, Any]], steps: int) -> Rollout:
        """Play a number of moves in every game, and return them as a rollout.

        The policy's actions are sampled from the softmax over legal actions.

        Args:
            policy: A function `policy(observations, masks)`. `observations` is an unscaled int8 array of
                shape `(games, size)`, and `masks` is a bool array of shape `(games, actions)`. It returns
                `(logits, values)` as arrays or tensors. `logits` has shape `(games, actions)`. `values` has
                shape `(games, players)`, with the seat to move first and the others in turn order.
            steps: How many moves to play in each game, counting the opponent's. `policy` is called
                `steps + 1` times, since the last position's values are needed too.

        Returns:
            A rollout, whose arrays start with the axes `(steps, games)`.

        Raises:
            ValueError: `steps` is out of range, or `policy` returns a wrong shape. Or a value or a legal
                action's logit is not finite.
        """
        game, games = self.game, len(self._batch)
        games_that_fit(
            games, whole_number("steps", steps, 1, MAX_GAMES) * (game.layout.size + game.num_actions)
        )
        moves = self.blank_moves(steps)
        observations = np.empty((steps, games, game.layout.size), np.int8)
        masks = np.empty((steps, games, game.num_actions), bool)

        def ask() -> tuple[Array, Array]:
            logits, values = policy(*self.observe()[1:])  # copies, which it may keep or change
            return _output("logits", logits, masks.shape[1:]), _output(
                "values", values, (games, game.players)
            )

        for step in range(steps):
            observations[step], masks[step] = self._batch.observations, self._batch.masks
            legal, (logits, moves.values[step]) = legal_list(masks[step]), ask()
            chosen, moves.log_probs[step] = sample_actions(
                legal, logits[legal.games, legal.actions], self._seed, self._turns
            )
            moves.actions[step] = legal.actions[chosen]
            self.step(moves, step)
        moves.last_values[:] = _finite(ask()[1])
        return Rollout(**vars(moves), observations=observations, masks=masks)
