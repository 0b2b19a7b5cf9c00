"""Backpropagation through the value network.

A game's positions differ in few features, so both passes through the first layer touch only those. Summed
by parts, its gradient is each change in the features times the errors so far.
"""

import functools
from typing import Any

import numpy as np

from ...agents.value.network import (
    OUTPUTS,
    Activations,
    Network,
    activations_for,
    aligned_zeros,
    forget,
    forward,
    gate,
)
from ...envs.compiler.bits import members
from ...envs.compiler.jit import inline, kernel
from ...envs.compiler.memory import clear, copy, record
from ...envs.compiler.simd_floats import add_to, differences, dot, load
from ...envs.engine.core import WORD, Array, State

_LONGEST_RUN = 64  # samples that share their sums, which bounds the rounding


@functools.cache
def _errors_for(activations: np.dtype[Any]) -> np.dtype[Any]:
    return record(
        ("so_far", activations["sums"]),  # the first layer's errors, summed over this run of samples
        ("narrow", activations["narrow"]),
        ("blank", activations["features"]),
        ("outputs", np.float32, (OUTPUTS,)),
    )


@inline
def _backward(network: Network, gradient: Network, activations: Activations, errors: State) -> None:
    hidden = len(activations.hidden)
    add_to(gradient.b3, 1.0, load(errors.outputs))
    for i in range(len(activations.narrow)):
        add_to(gradient.w3[i], activations.narrow[i], load(errors.outputs))
        errors.narrow[i] = dot(load(errors.outputs), network.w3[i]) * (activations.narrow[i] > 0)
    add_to(gradient.b2, 1.0, load(errors.narrow))
    for block in range(0, hidden, WORD):
        for offset in members(differences(activations.hidden, activations.zeros, block)):
            i = block + offset
            add_to(gradient.w2[i], activations.hidden[i], load(errors.narrow))
            error = dot(load(errors.narrow), network.w2[i])
            errors.so_far[i] += error * gate(activations, i)
            if len(errors.so_far) > hidden:
                errors.so_far[hidden + i] += error * activations.sums[i]


@inline
def _move_on(gradient: Network, activations: Activations, features: Array, errors: State) -> None:
    """Settle the first layer's gradient for the features that now change."""
    weights, so_far = gradient.w1[activations.context], load(errors.so_far)
    for block in range(0, len(features), WORD):
        for offset in members(differences(activations.features, features, block)):
            i = block + offset
            add_to(weights[i], activations.features[i] - features[i], so_far)
    copy(activations.features, features)


@inline
def _end_run(gradient: Network, activations: Activations, errors: State) -> None:
    _move_on(gradient, activations, errors.blank, errors)
    add_to(gradient.b1, 1.0, load(errors.so_far))
    clear(errors.so_far)
    forget(activations)


@kernel
def _add_gradients(
    network: Array, gradient: Array, samples: Array, batch: Array, places: int, room: Array, all_errors: Array
) -> float:
    activations, errors, squared = room[0], all_errors[0], 0.0
    for number in range(len(batch)):
        sample = samples[batch[number]]
        if sample.context != activations.context or number % _LONGEST_RUN == 0:
            _end_run(gradient[0], activations, errors)
            activations.context = sample.context
        _move_on(gradient[0], activations, sample.features, errors)
        forward(network[0], activations)
        for place in range(places):
            errors.outputs[place] = (activations.outputs[place] - sample.targets[place]) / len(batch)
        _backward(network[0], gradient[0], activations, errors)
        squared += (activations.outputs[0] - sample.targets[0]) ** 2
    _end_run(gradient[0], activations, errors)
    return squared / len(batch)


@inline
def _output(
    network: Network, gradient: Network, activations: Activations, features: Array, errors: State
) -> float:
    _move_on(gradient, activations, features, errors)
    forward(network, activations)
    return float(activations.outputs[0])


@kernel
def _add_fork_gradients(
    network: Array, gradient: Array, forks: Array, batch: Array, weight: float, room: Array, all_errors: Array
) -> float:
    activations, errors, squared = room[0], all_errors[0], 0.0
    for number in range(len(batch)):
        fork = forks[batch[number]]
        if fork.context != activations.context or number % _LONGEST_RUN == 0:
            _end_run(gradient[0], activations, errors)
            activations.context = fork.context
        error = -fork.target - _output(network[0], gradient[0], activations, fork.features[1], errors)
        error += _output(network[0], gradient[0], activations, fork.features[0], errors)
        errors.outputs[0] = weight * error
        _backward(network[0], gradient[0], activations, errors)
        _output(network[0], gradient[0], activations, fork.features[1], errors)
        errors.outputs[0] = -weight * error
        _backward(network[0], gradient[0], activations, errors)
        squared += error**2
    _end_run(gradient[0], activations, errors)
    return squared / max(len(batch), 1)


def _buffers(network: Array) -> tuple[Array, Array]:
    activations = activations_for(network.dtype)
    return aligned_zeros(activations), aligned_zeros(_errors_for(activations))


def add_fork_gradient(network: Array, gradient: Array, forks: Array, batch: Array, weight: float) -> float:
    """Add `weight` times the gradient of half the squared errors of `forks[batch]`. Return their mean."""
    return _add_fork_gradients(network, gradient, forks, np.sort(batch), weight, *_buffers(network))


def add_gradient(network: Array, gradient: Array, samples: Array, batch: Array, players: int) -> float:
    """Add the gradient of half the mean squared error on `samples[batch]`. Return the mover's part of it."""
    return _add_gradients(network, gradient, samples, np.sort(batch), players, *_buffers(network))
