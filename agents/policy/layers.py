"""The layers of the built-in policies on a CPU, for playing and for learning.

Most features are 0, and so are most units after a ReLU. These products skip them, which BLAS cannot. They
also add in one fixed order, where BLAS would round a row by the size of its batch.
"""

from typing import Any

import numpy as np

from ...envs.compiler.bits import divide, members
from ...envs.compiler.jit import inline, kernel
from ...envs.compiler.memory import record
from ...envs.compiler.simd_floats import add_scaled, dot, load, nonzeros, part, rectify, store
from ...envs.engine.core import WORD, Array
from ..value.network import aligned_zeros
from .inputs import Legal

# Kernels take a row of units in chunks that fit in the processor's registers, so rows are padded with zeros.
# They learn a chunk's size at compile time, from the type of one of these.
_NARROW, _WIDE = 32, 64
_CHUNKS = {size: np.zeros(1, record(("units", np.float32, (size,)))) for size in (_NARROW, _WIDE)}


def chunk_for(matrix: Array) -> Array:
    return _CHUNKS[_NARROW if matrix.shape[1] % _WIDE else _WIDE]


def padded_zeros(rows: int, units: int) -> Array:
    columns = -(-units // _NARROW) * _NARROW
    return aligned_zeros(np.dtype(np.float32), rows * columns).reshape(rows, columns)


def padded(matrix: Array) -> Array:
    copy = padded_zeros(*matrix.shape)
    copy[:, : matrix.shape[1]] = matrix
    return copy


@inline
def used_inputs(inputs: Array, row: int, first: int, stop: int) -> int:
    """The set of i below 64 for which `inputs[row, first + i]` is not 0, in the columns before `stop`."""
    start, count = row * inputs.shape[1] + first, min(stop - first, WORD)
    if start + WORD <= inputs.size:
        return nonzeros(inputs, start) & ~(-2 << (count - 1))
    used = 0
    for index in range(count):  # a whole block would reach past the matrix
        used |= (inputs[row, first + index] != 0) << index
    return used


@kernel
def _multiply(
    chunk: Array,
    inputs: Array,
    weights: Array,
    bias: Array,
    plus: Any,
    owners: Any,
    relu: bool,
    outputs: Array,
) -> None:
    for start in range(0, outputs.shape[1], len(chunk[0].units)):
        for row in range(len(inputs)):
            total = load(part(bias, 0, start, chunk))
            if plus is not None:
                total = add_scaled(total, 1, part(plus, owners[row], start, chunk))
            for first in range(0, len(weights), WORD):
                for offset in members(used_inputs(inputs, row, first, len(weights))):
                    source: Any = np.uint64(first + offset)
                    total = add_scaled(total, inputs[row, source], part(weights, source, start, chunk))
            store(part(outputs, row, start, chunk), rectify(total) if relu else total)


@inline
def wanted_output(legal: Legal | None, units: int, index: int) -> tuple[int, int]:
    """The row and the unit of one of a `Head`'s outputs."""
    if legal is None:
        row, unit = divide(index, units)
        return row, unit
    return legal.games[index], legal.actions[index]


@kernel
def _multiply_wanted(
    chunk: Array, inputs: Array, weights: Array, bias: Array, legal: Any, units: int, outputs: Array
) -> None:
    for index in range(len(outputs)):
        row, unit = wanted_output(legal, units, index)
        total = bias[unit]
        for start in range(0, weights.shape[1], len(chunk[0].units)):
            total += dot(load(part(inputs, row, start, chunk)), part(weights, unit, start, chunk))
        outputs[index] = total


class Linear:
    """A layer from torch's `weight` (outputs, inputs) and `bias`. Its outputs are padded with zeros."""

    def __init__(self, weight: Array, bias: Array) -> None:
        self.weight, self.width = weight, len(weight)
        self._weights, self._bias = padded(weight.T), padded(bias[None])

    def __call__(
        self, inputs: Array, relu: bool = True, plus: Array | None = None, owners: Array | None = None
    ) -> Array:
        """`inputs` are float32 or int8. `plus`, a like layer's outputs, adds its row `owners[i]` to row i."""
        outputs = np.empty((len(inputs), self._weights.shape[1]), np.float32)
        _multiply(chunk_for(outputs), inputs, self._weights, self._bias, plus, owners, relu, outputs)
        return outputs


class Head:
    """A last layer, which works out only the outputs that are asked for, such as legal actions' logits."""

    def __init__(self, weight: Array, bias: Array) -> None:
        self.weight, self.padded_weight, self._bias = weight, padded(weight), bias

    def __call__(self, inputs: Array, legal: Legal | None = None, units: int = 1) -> Array:
        """From padded inputs: the units of the `legal` actions, or else the first `units` of each row."""
        outputs = np.empty(len(inputs) * units if legal is None else len(legal.games), np.float32)
        _multiply_wanted(chunk_for(inputs), inputs, self.padded_weight, self._bias, legal, units, outputs)
        return outputs
