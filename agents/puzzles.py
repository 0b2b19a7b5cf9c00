"""What makes a position a puzzle, in any game."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

import numpy as np

from ..envs.engine.core import Array

FEWEST_MOVES = 3
_ROUNDING = 1e-6  # exact values that are this close are equal


class Answer(NamedTuple):
    """A puzzle's solution."""

    values: dict[int, float]  # of every legal action. The best all have the very same value
    theme: str
    margin: float = 0.0  # half the widest 95% interval of a move's loss, or 0 if the values are exact


class Solver(Protocol):
    def __call__(self, state: Array, kind: str, themes: Collection[str], seed: int) -> Answer | None:
        """The answer for an array of one concealed state, if it is clear and has one of these themes.

        Several threads call this at once.
        """


def best_moves(values: Array, gap: float, equal: float = _ROUNDING) -> Array | None:
    """Booleans for the moves that lose at most `equal`, or None if the position is no puzzle.

    In a puzzle, at most half of the moves are best, and each of the others loses at least `gap`.
    """
    losses = values.max() - values
    best: Array = losses <= equal
    return best if 2 * best.sum() <= len(best) and (losses[~best] >= gap).all() else None


def answer(
    actions: Array, values: Array, best: Array, theme: str, digits: int, margin: float = 0.0
) -> Answer:
    """Give the best moves one value, and round to so many digits."""
    rounded = np.where(best, values[best].mean(), values).round(digits) + 0.0  # which turns -0.0 into 0.0
    return Answer(dict(zip(actions.tolist(), rounded.tolist(), strict=True)), theme, round(margin, digits))
