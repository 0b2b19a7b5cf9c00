"""The inputs of the row policy: a context for each game, and a row for each legal action.

A game's `PolicyRows` describes them, from the observation alone. A new version of them only adds features
at the end, so an earlier version is the first columns of the newest.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...envs.compiler.bits import members
from ...envs.compiler.jit import Hook, inline, kernel
from ...envs.compiler.memory import record, window
from ...envs.engine.core import Array, State
from ...envs.engine.game import Game
from ...envs.util.checks import one_of
from ..parts import POLICY_ROWS

_WORD_BYTES = _BYTE_BITS = 8


def numbers(*singles: str, **runs: int) -> np.dtype[Any]:
    """A record of float32 features: some single, and some runs of a length."""
    return record(
        *((name, np.float32) for name in singles), *((name, np.float32, (n,)) for name, n in runs.items())
    )


@inline
def add(run: Array, index: int, amount: float) -> None:
    """Add to one of a run of features. An index outside it, such as that of no kind, adds nothing."""
    if 0 <= index < len(run):
        run[index] += amount


def width(features: np.dtype[Any]) -> int:
    return features.itemsize // np.dtype(np.float32).itemsize


def extended(earlier: np.dtype[Any], *singles: str, **runs: int) -> np.dtype[Any]:
    return record(*earlier.descr, *numbers(*singles, **runs).descr)


def _matrix(records: Array, columns: int) -> Array:
    return np.ascontiguousarray(records.view(np.float32).reshape(-1, width(records.dtype))[:, :columns])


@kernel
def _softmax(starts: Array, logits: Array, probabilities: Array) -> None:
    for game in range(len(starts) - 1):
        own, top, total = range(starts[game], starts[game + 1]), -math.inf, 0.0
        for index in own:
            top = max(top, logits[index])
        for index in own:
            probabilities[index] = math.exp(logits[index] - top)
            total += probabilities[index]
        for index in own:
            probabilities[index] /= total


class Legal(NamedTuple):
    """The legal actions of all games, in one list."""

    games: Array  # each one's game, in rising order
    actions: Array
    starts: Array  # where each game's begin, and last where all end

    def softmax(self, logits: Array) -> Array:
        """Each action's probability in its game, from a logit for each."""
        probabilities = np.empty(len(self.games))
        _softmax(self.starts, logits, probabilities)
        return probabilities

    def spread(self, numbers: Array, num_actions: int, illegal: float) -> Array:
        """A number for each of these actions, as a table of (games, actions)."""
        table = np.full((len(self.starts) - 1, num_actions), illegal, numbers.dtype)
        table[self.games, self.actions] = numbers
        return table


class Inputs(NamedTuple):
    """Some positions, as a network reads them."""

    legal: Legal
    positions: Array  # a row for each: its observation, or the row policy's context
    actions: Array | None = None  # for the row policy, a row for each legal action


@kernel
def _find(words: Array, num_actions: int, legal: Legal) -> None:
    """Most of a mask is False, so it is read a word at a time."""
    games, actions, starts = legal
    found = game = 0
    for word in range(len(words)):
        for bit in members(words[word]):
            place = word * _WORD_BYTES + bit // _BYTE_BITS
            while place >= (game + 1) * num_actions:
                game += 1
                starts[game] = found
            games[found], actions[found] = game, place - game * num_actions
            found += 1
    starts[game + 1 :] = found


def legal_list(masks: Array) -> Legal:
    words = np.zeros(-(-masks.size // _WORD_BYTES), np.int64)
    flags = words.view(bool)[: masks.size].reshape(masks.shape)
    np.not_equal(masks, False, out=flags)
    count = np.count_nonzero(flags)
    legal = Legal(np.empty(count, np.int64), np.empty(count, np.int64), np.zeros(len(masks) + 1, np.int64))
    _find(words, masks.shape[1], legal)
    return legal


@Hook
def describe_position(
    s: State, spare: Array, observation: Array, actions: Array, context: State, rows: Array
) -> None:
    """Fill a context, and a row for each of the legal `actions`. They start as zeros. `s` is the template."""


@inline
def describe_game(
    game: int,
    template: Array,
    spare: Array,
    observations: Array,
    starts: Array,
    actions: Array,
    contexts: Array,
    rows: Array,
) -> None:
    first, count = starts[game], starts[game + 1] - starts[game]
    own_actions, own_rows = window(actions, first, count), window(rows, first, count)
    describe_position(template[0], spare, observations[game], own_actions, contexts[game], own_rows)


@kernel
def _describe(
    template: Array,
    spare: Array,
    observations: Array,
    starts: Array,
    actions: Array,
    contexts: Array,
    rows: Array,
) -> None:
    for game in range(len(observations)):
        describe_game(game, template, spare, observations, starts, actions, contexts, rows)


class Describer:
    """Works out one version of a game's features, by default the newest."""

    def __init__(self, game: Game, version: object = None) -> None:
        self._game, self._module = game, POLICY_ROWS.of(game)
        newest = {self._module.VERSION: (width(self._module.CONTEXT), width(self._module.ROW))}
        # A game lists in `EARLIER` any versions that stored weights may still read, the oldest first.
        self.widths: dict[str, tuple[int, int]] = getattr(self._module, "EARLIER", {}) | newest
        versions = list(self.widths)
        self.version = versions[-1] if version is None else one_of("its features", version, versions)
        self.is_newest = self.version == versions[-1]
        self.earlier_versions = tuple(versions[: versions.index(self.version)])
        self.context_width: int = self.widths[self.version][0]
        self.row_width: int = self.widths[self.version][1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Describer, (self._game, self.version)  # a module cannot be pickled

    def __call__(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        """(games, features) and (legal actions, features), as float32."""
        game, count = self._game, len(observations)
        if observations.dtype != np.int8 or observations.shape != (count, game.layout.size):
            raise ValueError(
                f"the row policy needs the unchanged observations of {game!r}: int8, of shape "
                f"(games, {game.layout.size}), not {observations.dtype} of shape {observations.shape}"
            )
        if len(legal.starts) != count + 1 or legal.actions.max(initial=0) >= game.num_actions:
            raise ValueError(f"action masks must have shape ({count}, {game.num_actions})")
        contexts, rows = np.zeros(count, self._module.CONTEXT), np.zeros(len(legal.games), self._module.ROW)
        observations = np.require(observations, requirements=["C", "W"])
        spare = np.empty(self._module.SPARE_STATES, game.template.dtype)
        _describe(game.template, spare, observations, legal.starts, legal.actions, contexts, rows)
        return _matrix(contexts, self.context_width), _matrix(rows, self.row_width)

    def scores(self, observations: Array) -> Array:
        """(games, players): the observer's points, then each rival's."""
        points: Array = self._module.scores(self._game, observations)
        return points
