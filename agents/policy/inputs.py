"""The inputs of the row policy: a context for each game, and a row for each legal action.

Each game describes them in `agents/<game>/policy_rows.py`, from the observation alone. That module has
the records `CONTEXT` and `ROW`, `describe` to fill them, `VERSION` to name their meaning, and `scores`.
"""

from typing import Any, NamedTuple

import numpy as np

from ...envs.compiler.jit import inline
from ...envs.compiler.memory import record
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ..parts import POLICY_ROWS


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


def _matrix(records: Array) -> Array:
    return records.view(np.float32).reshape(len(records), width(records.dtype))


class Legal(NamedTuple):
    """The legal actions of all games, in one list."""

    games: Array  # each one's game, in rising order
    actions: Array
    starts: Array  # where each game's begin, and last where all end


def legal_list(masks: Array) -> Legal:
    games, actions = np.divmod(np.flatnonzero(masks), max(masks.shape[1], 1))
    return Legal(games, actions, games.searchsorted(np.arange(len(masks) + 1)))


class Describer:
    def __init__(self, game: Game) -> None:
        self._game, self._module = game, POLICY_ROWS.of(game)
        self.version: str = self._module.VERSION
        self.context_width, self.row_width = width(self._module.CONTEXT), width(self._module.ROW)

    def __reduce__(self) -> tuple[Any, ...]:
        return Describer, (self._game,)  # a module cannot be pickled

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
        self._module.describe(game.template, observations, legal.starts, legal.actions, contexts, rows)
        return _matrix(contexts), _matrix(rows)

    def scores(self, observations: Array) -> Array:
        """(games, players): the observer's points, then each rival's."""
        points: Array = self._module.scores(self._game, observations)
        return points
