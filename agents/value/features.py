"""How a game declares its value network."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from ...envs.compiler.memory import record
from ...envs.engine.core import Array
from .network import Shape


class Feature(NamedTuple):
    """A run of int8 counts."""

    name: str
    shape: tuple[int, ...] = ()
    typical: float = 1  # a usual large value; training scales by it


def as_record(features: list[Feature]) -> np.dtype[Any]:
    return record(*((feature.name, np.int8, feature.shape) for feature in features))


class Design(NamedTuple):
    """A network's inputs and sizes. A later design only adds to both, so it can play earlier weights."""

    features: list[Feature]
    shape: Shape

    @property
    def signature(self) -> str:
        """Stored with weights, so that they are never read against other inputs."""
        return hashlib.sha256(repr([feature[:2] for feature in self.features]).encode()).hexdigest()[:12]

    @property
    def inputs(self) -> int:
        """How many of the network's inputs are in use."""
        return as_record(self.features).itemsize

    @property
    def scales(self) -> Array:
        scales = np.concatenate([np.full(f.shape, 1 / f.typical).ravel() for f in self.features])
        return np.pad(scales, (0, self.shape.inputs - self.inputs), constant_values=1).astype(np.float32)
