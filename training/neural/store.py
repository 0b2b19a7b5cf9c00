"""Positions as a network reads them, and a store from which minibatches of them are drawn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ...agents.policy.inputs import Legal
from ...envs.compiler.jit import kernel
from ...envs.compiler.memory import copy
from ...envs.engine.core import Array

_SIZES_AN_OCTAVE, _SMALLEST_STEP = 16, 64


class Inputs(NamedTuple):
    """The two matrices may end in rows of zeros: see `padded`."""

    legal: Legal
    positions: Array  # a row for each position
    actions: Array  # a row for each legal action; it may have no columns

    @property
    def size(self) -> int:
        return len(self.legal.starts) - 1


def padded(rows: int, columns: int, dtype: DTypeLike) -> Array:
    """Room for `rows` rows, and then zeros up to one of a few sizes.

    torch builds new machine code for each shape of a bfloat16 product, which takes milliseconds.
    """
    step = max((1 << rows.bit_length()) // (2 * _SIZES_AN_OCTAVE), _SMALLEST_STEP)
    room = np.empty((-(-rows // step) * step, columns), dtype)
    room[rows:] = 0
    return room


@kernel
def _pick_legal(starts: Array, actions: Array, chosen: Array, picked: Legal, sources: Array) -> None:
    games, picked_actions, picked_starts = picked
    for position in range(len(chosen)):
        shift = starts[chosen[position]] - picked_starts[position]
        for index in range(picked_starts[position], picked_starts[position + 1]):
            games[index], sources[index] = position, index + shift
            picked_actions[index] = actions[index + shift]


@kernel
def _pick_rows(matrix: Array, chosen: Array, picked: Array) -> None:
    for row in range(len(chosen)):
        copy(picked[row], matrix[chosen[row]])


def _picked(matrix: Array, chosen: Array) -> Array:
    picked = padded(len(chosen), matrix.shape[1], matrix.dtype)
    if matrix.size:
        _pick_rows(matrix.view(np.uint8), chosen, picked.view(np.uint8))
    return picked


def _written(room: Array | None, start: int, rows: Array) -> Array:
    """`room` with `rows` from `start` on. It grows as need be."""
    if room is None or start + len(rows) > len(room):
        old, room = room, np.empty((2 * (start + len(rows)), *rows.shape[1:]), rows.dtype)
        if old is not None:
            room[:start] = old[:start]
    room[start : start + len(rows)] = rows
    return room


class Store:
    """Positions are numbered from 0, in the order in which they were added."""

    def __init__(self) -> None:
        self._arrays: dict[str, Array] = {}  # kept through `clear`, as new memory is slow to touch
        self._positions = self._actions = 0

    def __len__(self) -> int:
        return self._positions

    def clear(self) -> None:
        self._positions = self._actions = 0

    def add(self, inputs: Inputs) -> None:
        legal = inputs.legal
        for name, start, rows in (
            ("starts", self._positions, legal.starts + self._actions),
            ("positions", self._positions, inputs.positions[: inputs.size]),
            ("legal", self._actions, legal.actions),
            ("actions", self._actions, inputs.actions[: len(legal.actions)]),
        ):
            self._arrays[name] = _written(self._arrays.get(name), start, rows)
        self._positions += inputs.size
        self._actions += len(legal.actions)

    def action_numbers(self, numbers: Array, taken: Legal) -> Array:
        """Where the legal actions that `take(numbers)` gave stand among all that were added."""
        shifts = self._arrays["starts"][numbers] - taken.starts[:-1]
        places: Array = np.arange(len(taken.games)) + shifts[taken.games]
        return places

    def take(self, numbers: Array) -> Inputs:
        if not len(numbers) or numbers.min() < 0 or numbers.max() >= len(self):
            raise IndexError(f"take one or more of the positions 0 to {len(self) - 1}")
        kept, starts = self._arrays, np.zeros(len(numbers) + 1, np.int64)
        np.cumsum(kept["starts"][numbers + 1] - kept["starts"][numbers], out=starts[1:])
        games, actions, sources = np.empty((3, starts[-1]), np.int64)
        legal = Legal(games, actions, starts)
        _pick_legal(kept["starts"], kept["legal"], numbers, legal, sources)
        return Inputs(legal, _picked(kept["positions"], numbers), _picked(kept["actions"], sources))
