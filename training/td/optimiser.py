"""SOAP (Vyas and others, 2024): Adam, in the axes of each weight matrix's own gradients.

The features are strongly correlated, and what tells two moves apart lies along directions in which they
hardly vary. Plain Adam learns those last.
"""

import math

import numpy as np

from ...agents.value.network import CONTEXTS, HIDDEN, INPUTS, NARROW_HIDDEN, NETWORK, OUTPUTS, aligned_zeros
from ...envs.engine.core import Array

MEAN_DECAY, SQUARE_DECAY, AXES_DECAY = 0.9, 0.99, 0.99
EPSILON = 1e-8
UPDATES_BETWEEN_AXES = 40
CONTEXT_RATE = 0.25  # a context's own step in the first layer, against the step that all share
_FLOOR = 1e-15  # keeps the moments of idle weights out of the slow subnormal range
_USUAL_INPUTS = 60  # features that are not zero


def new_network(scales: Array, seed: int) -> Array:
    network, normal = aligned_zeros(NETWORK), np.random.default_rng(seed).standard_normal
    network["w1"] = normal((INPUTS, HIDDEN)) * scales[:, None] / math.sqrt(_USUAL_INPUTS)
    network["w2"] = normal((HIDDEN, NARROW_HIDDEN)) * math.sqrt(2 / HIDDEN)
    network["w3"] = normal((NARROW_HIDDEN, OUTPUTS)) * 0.1 / math.sqrt(NARROW_HIDDEN)
    return network


def _blend(mean: Array, value: Array, decay: float) -> None:
    mean *= decay
    mean += (1 - decay) * value


class _Adam:
    def __init__(self, *shape: int) -> None:
        self.means, self.squares = np.zeros(shape, np.float32), np.zeros(shape, np.float32)

    def direction(self, gradient: Array, updates: int) -> Array:
        gradient = gradient + _FLOOR
        _blend(self.means, gradient, MEAN_DECAY)
        _blend(self.squares, gradient * gradient, SQUARE_DECAY)
        unbiased = math.sqrt(1 - SQUARE_DECAY**updates) / (1 - MEAN_DECAY**updates)
        direction: Array = self.means * unbiased / (np.sqrt(self.squares) + EPSILON)
        return direction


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

    def __init__(self, scales: Array) -> None:
        self._scales = scales[:, None]
        self.updates = np.zeros(1, np.int64)
        self._parts = {
            "shared": _Soap(INPUTS, HIDDEN),
            "w1": _Adam(CONTEXTS, INPUTS, HIDDEN),
            **{name: _Soap(*NETWORK[name].shape) for name in ("w2", "w3")},
            **{name: _Adam(*NETWORK[name].shape) for name in ("b1", "b2", "b3")},
        }

    def step(self, network: Array, gradient: Array, rate: float) -> None:
        self.updates += 1
        updates, first = int(self.updates[0]), gradient["w1"][0]
        for name, part in self._parts.items():
            if name == "shared":
                network["w1"] -= rate * self._scales * part.direction(first.sum(0) * self._scales, updates)
            else:
                scale = CONTEXT_RATE * self._scales if name == "w1" else 1
                network[name] -= rate * scale * part.direction(gradient[name][0], updates)

    def state(self) -> dict[str, Array]:
        """The live arrays, by name."""
        arrays = {f"{name}_{key}": a for name, part in self._parts.items() for key, a in vars(part).items()}
        return arrays | {"updates": self.updates}
