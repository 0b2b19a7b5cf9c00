"""The Muon optimiser for matrices, with Adam for the rest. It works on numpy's arrays and torch's alike.

Muon gives all directions of a layer's update the same size, and learns these games in fewer steps
than Adam. torch's own takes matrices only and works in bfloat16, which most CPUs lack.
"""

import math
from collections.abc import Sequence
from typing import Any

# Each polynomial is fitted to come as close to 1 as it can on the range that the last one left. Together they
# take singular values from 0.01 to 1 into 0.7 to 1.3, which learns as well here as Muon's usual five steps.
_QUINTICS = (6.6856, -17.8116, 12.6198), (4.0161, -3.8611, 0.9872), (2.7923, -2.1896, 0.5215)
_MOMENTUM, _SQUARES_DECAY, _EPSILON = 0.9, 0.99, 1e-7
_ADAM_SIZE = 0.2  # the usual size of an entry of Adam's update, so that both can share a learning rate


def orthogonal(matrix: Any) -> Any:
    """Newton-Schulz steps, which bring every singular value close to 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    gram = matrix @ matrix.T  # the steps work on this, since a first layer can be very wide
    squared_norm = gram.trace() + _EPSILON**2
    gram, product = gram / squared_norm, None
    for index, (a, b, c) in enumerate(_QUINTICS):
        step = b * gram + c * (gram @ gram.T)
        step.reshape(-1)[:: len(step) + 1] += a  # the diagonal
        product = step if product is None else step @ product
        if index + 1 < len(_QUINTICS):
            gram = step @ gram @ step
    return (product / squared_norm**0.5) @ matrix


def state_shapes(shape: Sequence[int]) -> dict[str, Sequence[int]]:
    """The arrays that are kept for a parameter of this shape. They start as zeros."""
    is_matrix = len(shape) > 1 and min(shape[0], math.prod(shape[1:])) > 1
    return {"mean": shape} if is_matrix else {"mean": shape, "square": shape, "step": ()}


def direction(gradient: Any, state: dict[str, Any]) -> Any:
    """What to take from a parameter, at a learning rate of 1. This updates its `state` in place."""
    state["mean"] += (1 - _MOMENTUM) * (gradient - state["mean"])
    if "square" not in state:
        ahead = gradient + _MOMENTUM * (state["mean"] - gradient)  # Nesterov's momentum
        matrix = ahead.reshape(len(ahead), -1)  # a convolution has more axes
        return (orthogonal(matrix) * (_ADAM_SIZE * math.sqrt(max(matrix.shape)))).reshape(gradient.shape)
    state["square"] += (1 - _SQUARES_DECAY) * (gradient * gradient - state["square"])
    state["step"] += 1
    return state["mean"] / ((state["square"] / (1 - _SQUARES_DECAY ** state["step"])) ** 0.5 + _EPSILON)
