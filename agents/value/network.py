"""The value network: counted features in, the points that each seat will still gain out.

The first layer has its own weights for each context, such as the mover's Confectioner. The moves of one
position differ in few features, so that layer's sums are kept and only the differences are added.
"""

from typing import Any, TypeAlias

import numpy as np

from ...envs.compiler.bits import members
from ...envs.compiler.jit import inline, rule
from ...envs.compiler.memory import CACHE_LINE, clear, copy, record
from ...envs.compiler.simd_floats import add_scaled, differences, load, rectify, store
from ...envs.engine.core import MAX_SEATS, WORD, Array

INPUTS, CONTEXTS, HIDDEN, NARROW_HIDDEN, OUTPUTS = 384, 5, 128, 32, MAX_SEATS
POINTS_AN_OUTPUT = 20.0
NO_CONTEXT = -1

Network: TypeAlias = Any  # one record of NETWORK
Activations: TypeAlias = Any  # one record of ACTIVATIONS

NETWORK = record(
    ("w1", np.float32, (CONTEXTS, INPUTS, HIDDEN)),
    ("b1", np.float32, (HIDDEN,)),
    ("w2", np.float32, (HIDDEN, NARROW_HIDDEN)),
    ("b2", np.float32, (NARROW_HIDDEN,)),
    ("w3", np.float32, (NARROW_HIDDEN, OUTPUTS)),
    ("b3", np.float32, (OUTPUTS,)),
)
# One position on its way through the network. Seats count from the one that has just moved.
ACTIVATIONS = record(
    ("features", np.int8, (INPUTS,)),
    ("summed", np.int8, (INPUTS,)),  # the features that `sums` stands for
    ("sums", np.float32, (HIDDEN,)),
    ("hidden", np.float32, (HIDDEN,)),
    ("zeros", np.float32, (HIDDEN,)),
    ("narrow", np.float32, (NARROW_HIDDEN,)),
    ("outputs", np.float32, (OUTPUTS,)),
    ("leads", np.float32, (OUTPUTS,)),  # points now, less the mean of the rivals'
    ("built", np.float32),  # how much the mover has invested; training pays for it at first, to explore
    ("context", np.int8),
    ("summed_context", np.int8),
    ("settled", np.bool_),  # False if the move has a follow-up, for which the rollout policy stood in
)


def aligned_zeros(dtype: np.dtype[Any]) -> Array:
    """An array of one record that starts on a cache line, so that no vector load straddles two."""
    buffer = np.zeros(dtype.itemsize + CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % CACHE_LINE
    return buffer[start : start + dtype.itemsize].view(dtype)


@inline
def forget(activations: Activations) -> None:
    """Drop the kept sums, so that rounding cannot carry over from another game."""
    activations.summed_context = NO_CONTEXT


@inline
def _first_layer(network: Network, activations: Activations) -> None:
    if activations.summed_context != activations.context:
        activations.summed_context = activations.context
        clear(activations.summed)
        copy(activations.sums, network.b1)
    sums, weights = load(activations.sums), network.w1[activations.context]
    for block in range(0, INPUTS, WORD):
        for offset in members(differences(activations.features, activations.summed, block)):
            i = block + offset
            sums = add_scaled(sums, activations.features[i] - activations.summed[i], weights[i])
    copy(activations.summed, activations.features)
    store(activations.sums, sums)
    store(activations.hidden, rectify(sums))


@rule
def forward(network: Network, activations: Activations) -> None:
    _first_layer(network, activations)
    narrow = load(network.b2)
    for block in range(0, HIDDEN, WORD):
        for offset in members(differences(activations.hidden, activations.zeros, block)):
            narrow = add_scaled(narrow, activations.hidden[block + offset], network.w2[block + offset])
    store(activations.narrow, rectify(narrow))
    outputs = load(network.b3)
    for i in range(NARROW_HIDDEN):
        outputs = add_scaled(outputs, activations.narrow[i], network.w3[i])
    store(activations.outputs, outputs)


@inline
def forecast(activations: Activations, place: int) -> float:
    """The final utility that the network expects for the seat `place` seats after the mover."""
    return float(activations.leads[place] + POINTS_AN_OUTPUT * activations.outputs[place])
