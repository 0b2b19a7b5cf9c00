"""Backpropagation through the value network. Most features are zero, so it beats dense products."""

import numpy as np

from ...agents.value.network import (
    ACTIVATIONS,
    HIDDEN,
    INPUTS,
    NARROW_HIDDEN,
    NETWORK,
    OUTPUTS,
    Activations,
    Network,
    aligned_zeros,
    forget,
    forward,
)
from ...envs.compiler.bits import members
from ...envs.compiler.jit import inline, kernel
from ...envs.compiler.memory import clear, copy, record
from ...envs.compiler.simd_floats import add_to, differences, dot, load
from ...envs.engine.core import WORD, Array, State

_ERRORS = record(
    ("hidden", np.float32, (HIDDEN,)),
    ("narrow", np.float32, (NARROW_HIDDEN,)),
    ("outputs", np.float32, (OUTPUTS,)),
    ("blank", np.int8, (INPUTS,)),
)


@inline
def _backward(network: Network, gradient: Network, activations: Activations, errors: State) -> None:
    add_to(gradient.b3, 1.0, load(errors.outputs))
    for i in range(NARROW_HIDDEN):
        add_to(gradient.w3[i], activations.narrow[i], load(errors.outputs))
        errors.narrow[i] = dot(load(errors.outputs), network.w3[i]) * (activations.narrow[i] > 0)
    add_to(gradient.b2, 1.0, load(errors.narrow))
    clear(errors.hidden)
    for block in range(0, HIDDEN, WORD):
        for offset in members(differences(activations.hidden, activations.zeros, block)):
            i = block + offset
            add_to(gradient.w2[i], activations.hidden[i], load(errors.narrow))
            errors.hidden[i] = dot(load(errors.narrow), network.w2[i])
    add_to(gradient.b1, 1.0, load(errors.hidden))
    for block in range(0, INPUTS, WORD):
        for offset in members(differences(activations.features, errors.blank, block)):
            add_to(
                gradient.w1[activations.context, block + offset],
                activations.features[block + offset],
                load(errors.hidden),
            )


@kernel
def _add_gradients(
    network: Array, gradient: Array, samples: Array, batch: Array, players: int, probes: Array, errors: Array
) -> float:
    activations, squared = probes[0], 0.0
    for i in batch:
        sample = samples[i]
        copy(activations.features, sample.features)
        activations.context = sample.context
        forget(activations)
        forward(network[0], activations)
        for place in range(players):
            errors[0].outputs[place] = (activations.outputs[place] - sample.targets[place]) / len(batch)
        _backward(network[0], gradient[0], activations, errors[0])
        squared += (activations.outputs[0] - sample.targets[0]) ** 2
    return squared / len(batch)


def gradient_of(network: Array, samples: Array, batch: Array, players: int) -> tuple[Array, float]:
    """The gradient of half the mean squared error on `samples[batch]`, and the mover's part of that error."""
    gradient, room = aligned_zeros(NETWORK), (aligned_zeros(ACTIVATIONS), aligned_zeros(_ERRORS))
    return gradient, _add_gradients(network, gradient, samples, batch, players, *room)
