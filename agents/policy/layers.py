"""The layers of the built-in policies on a CPU, for playing and for learning.

Most features are 0, and so are most units after a ReLU. These products skip them, which makes them about
twice as fast as BLAS. They also add in one fixed order, where BLAS would round a row by the size of its batch.
"""

from typing import Any

import numpy as np

from ...envs.compiler.bits import members
from ...envs.compiler.jit import inline, kernel
from ...envs.compiler.memory import record
from ...envs.compiler.simd_floats import add_scaled, dot, load, nonzeros, rectify, store
from ...envs.engine.core import WORD, Array
from ..value.network import aligned_zeros

# A row of units is a few chunks, each of which fits in the processor's registers. The last ends in zeros.
_NARROW, _WIDE = 32, 64
_CHUNKS = {size: record(("units", np.float32, (size,))) for size in (_NARROW, _WIDE)}


def _chunks_for(units: int) -> tuple[int, np.dtype[Any]]:
    """How many chunks hold this many units, and their type."""
    narrow = -(-units // _NARROW)
    return (narrow, _CHUNKS[_NARROW]) if narrow % 2 else (narrow // 2, _CHUNKS[_WIDE])


def chunked(matrix: Array) -> Array:
    """A copy of a matrix (rows, units), as (rows, chunks)."""
    count, chunk = _chunks_for(matrix.shape[1])
    chunks = aligned_zeros(chunk, len(matrix) * count).reshape(len(matrix), count)
    chunks.view(np.float32)[:, : matrix.shape[1]] = matrix
    return chunks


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
def _multiply(inputs: Array, weights: Array, biases: Array, owners: Any, relu: bool, outputs: Array) -> None:
    for chunk in range(outputs.shape[1]):
        for row in range(len(inputs)):
            total = load(biases[0 if owners is None else owners[row], chunk].units)
            for first in range(0, len(weights), WORD):
                for offset in members(used_inputs(inputs, row, first, len(weights))):
                    source = np.uint64(first + offset)
                    total = add_scaled(total, inputs[row, source], weights[source, chunk].units)
            store(outputs[row, chunk].units, rectify(total) if relu else total)


@kernel
def _multiply_pairs(inputs: Array, weights: Array, bias: Array, rows: Array, units: Array, out: Array) -> None:
    for pair in range(len(out)):
        total = bias[units[pair]]
        for chunk in range(weights.shape[1]):
            total += dot(load(inputs[rows[pair], chunk].units), weights[units[pair], chunk].units)
        out[pair] = total


class Linear:
    """A layer from torch's `weight` (outputs, inputs) and `bias`. Its outputs end in columns of zeros."""

    def __init__(self, weight: Array, bias: Array) -> None:
        self.weight, self.width = weight, len(weight)
        self.weights, self.bias = chunked(weight.T), chunked(bias[None])

    def __call__(
        self, inputs: Array, relu: bool = True, plus: Array | None = None, owners: Array | None = None
    ) -> Array:
        """`inputs` are float32 or int8. `plus`, a like layer's outputs, adds its row `owners[i]` to row i."""
        biases = self.bias if plus is None else (plus + self.bias.view(np.float32)).view(self.bias.dtype)
        outputs = np.empty((len(inputs), self.weights.shape[1]), self.weights.dtype)
        _multiply(inputs, self.weights, biases, owners, relu, outputs)
        return outputs.view(np.float32)


class Head:
    """A last layer, which works out only the outputs that are asked for, such as legal actions' logits."""

    def __init__(self, weight: Array, bias: Array) -> None:
        self.weight, self.weights, self.bias = weight, chunked(weight), bias

    def __call__(self, inputs: Array, rows: Array, units: Array) -> Array:
        """For each i, the output `units[i]` for `inputs[rows[i]]`, which are a `Linear`'s outputs."""
        outputs = np.empty(len(rows), np.float32)
        _multiply_pairs(inputs.view(self.weights.dtype), self.weights, self.bias, rows, units, outputs)
        return outputs
