"""How a game declares the value network's inputs."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from ...envs.compiler.memory import record
from ...envs.engine.core import Array
from .network import INPUTS


class Feature(NamedTuple):
    """A run of int8 counts."""

    name: str
    shape: tuple[int, ...] = ()
    typical: float = 1  # a usual large value; training scales by it


def as_record(features: list[Feature]) -> np.dtype[Any]:
    return record(*((feature.name, np.int8, feature.shape) for feature in features))


def input_scales(features: list[Feature]) -> Array:
    scales = np.concatenate([np.full(feature.shape, 1 / feature.typical).ravel() for feature in features])
    return np.pad(scales, (0, INPUTS - len(scales)), constant_values=1).astype(np.float32)


def signature(features: list[Feature]) -> str:
    """Stored with weights, so that they are never read against other inputs."""
    return hashlib.sha256(repr([feature[:2] for feature in features]).encode()).hexdigest()[:12]
