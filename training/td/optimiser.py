"""SOAP (Vyas and others, 2024): Adam, in the axes of each weight matrix's own gradients.

The features are strongly correlated, and what tells two moves apart lies along directions in which they
hardly vary. Plain Adam learns those last.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...agents.value.features import Design
from ...agents.value.network import OUTPUTS, aligned_zeros
from ...envs.compiler.jit import kernel
from ...envs.engine.core import Array

MEAN_DECAY, SQUARE_DECAY, AXES_DECAY = 0.9, 0.99, 0.99
EPSILON = 1e-8
UPDATES_BETWEEN_AXES = 40
CONTEXT_RATE = 0.25  # a context's own step in the first layer, against the step that all share
# Later layers read far larger numbers than the first. At its rate, their steps kill most of their units.
LAYER_RATES = {"w2": 0.3, "w3": 0.05}
_FLOOR = 1e-15  # keeps the moments of idle weights out of the slow subnormal range
_USUAL_INPUTS = 60  # features that are not zero


def new_network(design: Design, seed: int) -> Array:
    """Random weights. Gates start at 1."""
    shape, normal = design.shape, np.random.default_rng(seed).standard_normal
    network, first = aligned_zeros(shape.network), normal((shape.inputs, shape.hidden))
    network["w1"][..., : shape.hidden] = first * design.scales[:, None] / math.sqrt(_USUAL_INPUTS)
    network["w2"] = normal((shape.hidden, shape.narrow)) * math.sqrt(2 / shape.hidden)
    network["w3"] = normal((shape.narrow, OUTPUTS)) * 0.1 / math.sqrt(shape.narrow)
    return network


def wake_new_units(network: Array, fresh: Array) -> None:
    """Units that widening added have no weights in or out, so no gradient. Give them `fresh`'s weights in."""
    for name in ("w1", "w2"):
        idle = ~network[name].any(axis=tuple(range(network[name].ndim - 1)))
        network[name][..., idle] = fresh[name][..., idle]


def revive_dead_units(networks: Sequence[Array], gradient: Array, random: np.random.Generator) -> None:
    """Start afresh each unit that never fired for this gradient, as ReDo does (Sokar and others, 2023).

    Its weights in become a blend of two live units', which has the right scale. Its weights out become 0.
    """
    for outward, inward in (("w2", ("w1", "b1")), ("w3", ("w2", "b2"))):
        fired = gradient[outward][0].any(axis=1)
        dead, live = np.flatnonzero(~fired), np.flatnonzero(fired)
        if not len(live):
            continue
        (one, other), signs = random.choice(live, (2, len(dead))), random.choice([-1, 1], len(dead))
        for network in networks:
            network[outward][0, dead] = 0
            for name in inward:
                units, gates = np.split(network[name], [len(fired)], axis=-1)
                units[..., dead] = (units[..., one] + signs * units[..., other]) / 2
                if gates.size:
                    gates[..., dead] = 0


@kernel
def _adam(gradient: Array, means: Array, squares: Array, size: float) -> None:
    """Update the moments, and turn the gradient into a step of about `size`."""
    kept_mean, kept_square, one = np.float32(MEAN_DECAY), np.float32(SQUARE_DECAY), np.float32(1)
    for i in range(len(gradient)):
        slope = gradient[i] + np.float32(_FLOOR)
        means[i] = kept_mean * means[i] + (one - kept_mean) * slope
        squares[i] = kept_square * squares[i] + (one - kept_square) * slope * slope
        gradient[i] = np.float32(size) * means[i] / (np.sqrt(squares[i]) + np.float32(EPSILON))


def _blend(mean: Array, value: Array, decay: float) -> None:
    mean *= decay
    mean += (1 - decay) * value


class _Adam:
    def __init__(self, *shape: int) -> None:
        self.means, self.squares = np.zeros(shape, np.float32), np.zeros(shape, np.float32)

    def direction(self, gradient: Array, updates: int) -> Array:
        """It overwrites `gradient`."""
        unbiased = math.sqrt(1 - SQUARE_DECAY**updates) / (1 - MEAN_DECAY**updates)
        _adam(gradient.ravel(), self.means.ravel(), self.squares.ravel(), unbiased)
        return gradient


class _Soap(_Adam):
    """The moments are kept in the turned axes."""

    def __init__(self, rows: int, columns: int) -> None:
        super().__init__(rows, columns)
        self.left, self.right = np.eye(rows, dtype=np.float32), np.eye(columns, dtype=np.float32)
        self.left_spread, self.right_spread = 0 * self.left, 0 * self.right

    def direction(self, gradient: Array, updates: int) -> Array:
        _blend(self.left_spread, gradient @ gradient.T, AXES_DECAY)
        _blend(self.right_spread, gradient.T @ gradient, AXES_DECAY)
        if updates % UPDATES_BETWEEN_AXES == 1:
            self._turn()
        turned = super().direction(self.left.T @ gradient @ self.right, updates)
        direction: Array = self.left @ turned @ self.right.T
        return direction

    def _turn(self) -> None:
        left, right = np.linalg.eigh(self.left_spread)[1], np.linalg.eigh(self.right_spread)[1]
        by_left, by_right = left.T @ self.left, self.right.T @ right
        self.means[:] = by_left @ self.means @ by_right
        self.squares[:] = by_left**2 @ self.squares @ by_right**2
        self.left[:], self.right[:] = left, right


class Optimiser:
    """The inputs' scales are folded into the steps, so that the network takes raw counts."""

    def __init__(self, design: Design) -> None:
        self._scales, layers = design.scales[:, None], design.shape.network
        self.updates = np.zeros(1, np.int64)
        self._parts = {
            "shared": _Soap(*layers["w1"].shape[1:]),
            **{name: _Soap(*layers[name].shape) for name in ("w2", "w3")},
            **{name: _Adam(*layers[name].shape) for name in ("w1", "b1", "b2", "b3")},
        }

    def step(self, network: Array, gradient: Array, rate: float) -> None:
        """It leaves `gradient` zero."""
        self.updates += 1
        updates, first = int(self.updates[0]), gradient["w1"][0]
        shared = self._parts["shared"].direction(first.sum(0) * self._scales, updates)
        for name in network.dtype.names or ():
            gradient[name][0] = self._parts[name].direction(gradient[name][0], updates)
        for name, share in LAYER_RATES.items():
            gradient[name] *= share
        first *= CONTEXT_RATE
        first += shared
        first *= self._scales
        step = gradient.view(np.float32)
        step *= rate
        network.view(np.float32)[:] -= step
        step[:] = 0

    def state(self) -> dict[str, Array]:
        """The live arrays, by name."""
        arrays = {f"{name}_{key}": a for name, part in self._parts.items() for key, a in vars(part).items()}
        return arrays | {"updates": self.updates}
