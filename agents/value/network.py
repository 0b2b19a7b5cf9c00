"""The value network: counted features in, the points that each seat will still gain out.

The first layer has its own weights for each context, such as the mover's Confectioner. The moves of one
position differ in few features, so that layer's sums are kept and only the differences are added.
"""

import functools
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...envs.compiler.bits import members
from ...envs.compiler.jit import inline, rule
from ...envs.compiler.memory import CACHE_LINE, clear, copy, record
from ...envs.compiler.simd_floats import add_scaled, differences, load, rectify, store
from ...envs.engine.core import MAX_SEATS, WORD, Array

BY_RULE_OF_THUMB = -1  # as `follow_ups`: one way was taken, which need not be the best
OUTPUTS = MAX_SEATS
POINTS_AN_OUTPUT = 20.0
NO_CONTEXT = -1

Network: TypeAlias = Any  # one record of `Shape.network`
Activations: TypeAlias = Any  # one record of `Shape.activations`


class Shape(NamedTuple):
    """A network's sizes. `inputs` and `hidden` are multiples of 64."""

    contexts: int
    inputs: int
    hidden: int
    narrow: int
    gated: bool = False  # each hidden unit is scaled by 1 plus a second sum (ReGLU), so inputs can multiply

    @property
    def sums(self) -> int:
        return self.hidden * (1 + self.gated)

    @property
    def network(self) -> np.dtype[Any]:
        return record(
            ("w1", np.float32, (self.contexts, self.inputs, self.sums)),
            ("b1", np.float32, (self.sums,)),
            ("w2", np.float32, (self.hidden, self.narrow)),
            ("b2", np.float32, (self.narrow,)),
            ("w3", np.float32, (self.narrow, OUTPUTS)),
            ("b3", np.float32, (OUTPUTS,)),
        )

    @property
    def activations(self) -> np.dtype[Any]:
        """One afterstate on its way through the network. Seats count from the one that has just moved."""
        return record(
            ("features", np.int8, (self.inputs,)),
            ("summed", np.int8, (self.inputs,)),  # the features that `sums` stands for
            ("sums", np.float32, (self.sums,)),
            ("hidden", np.float32, (self.hidden,)),
            ("zeros", np.float32, (self.hidden,)),
            ("narrow", np.float32, (self.narrow,)),
            ("outputs", np.float32, (OUTPUTS,)),
            ("leads", np.float32, (OUTPUTS,)),  # points now, less the mean of the rivals'
            ("built", np.float32),  # how much the mover has invested; training pays for it at first
            ("inputs", np.int16),  # how many features the network reads. Later ones need not be written
            ("context", np.int8),
            ("summed_context", np.int8),
            ("follow_up", np.int8),  # which way of following the move up is described
            ("follow_ups", np.int8),  # how many ways there are to try; 0 if the move is complete in itself
            ("exact", np.bool_),  # the mover's lead is its final result, so the network has nothing to add
            ("reusable", np.bool_),  # for a game's own use: the last afterstate left features that still hold
        )


@functools.cache
def activations_for(network: np.dtype[Any]) -> np.dtype[Any]:
    (contexts, inputs, sums), (hidden, narrow) = network["w1"].shape, network["w2"].shape
    return Shape(contexts, inputs, hidden, narrow, gated=sums > hidden).activations


def aligned_zeros(dtype: np.dtype[Any], count: int = 1) -> Array:
    """An array that starts on a cache line, so that no vector load straddles two."""
    buffer = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % CACHE_LINE
    return buffer[start : start + count * dtype.itemsize].view(dtype)


@inline
def forget(activations: Activations) -> None:
    """Drop the kept sums, so that rounding cannot carry over from another game."""
    activations.summed_context = NO_CONTEXT


@inline
def gate(activations: Activations, unit: int) -> Any:
    hidden, one = len(activations.hidden), np.float32(1)
    return one + activations.sums[hidden + unit] if len(activations.sums) > hidden else one


@inline
def _first_layer(network: Network, activations: Activations) -> None:
    if activations.summed_context != activations.context:
        activations.summed_context = activations.context
        clear(activations.summed)
        copy(activations.sums, network.b1)
    sums, weights = load(activations.sums), network.w1[activations.context]
    for block in range(0, len(activations.features), WORD):
        for offset in members(differences(activations.features, activations.summed, block)):
            i = block + offset
            sums = add_scaled(sums, activations.features[i] - activations.summed[i], weights[i])
    copy(activations.summed, activations.features)
    store(activations.sums, sums)
    for unit in range(len(activations.hidden)):
        activations.hidden[unit] = max(activations.sums[unit], np.float32(0)) * gate(activations, unit)


@rule
def forward(network: Network, activations: Activations) -> None:
    _first_layer(network, activations)
    narrow = load(network.b2)
    for block in range(0, len(activations.hidden), WORD):
        for offset in members(differences(activations.hidden, activations.zeros, block)):
            narrow = add_scaled(narrow, activations.hidden[block + offset], network.w2[block + offset])
    store(activations.narrow, rectify(narrow))
    outputs = load(network.b3)
    for i in range(len(activations.narrow)):
        outputs = add_scaled(outputs, activations.narrow[i], network.w3[i])
    store(activations.outputs, outputs)


@inline
def forecast(activations: Activations, place: int) -> float:
    """The final utility that the network expects for the seat `place` seats after the mover."""
    return float(activations.leads[place] + POINTS_AN_OUTPUT * activations.outputs[place])
