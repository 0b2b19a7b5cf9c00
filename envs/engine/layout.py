"""The table that describes an observation. It drives the encoder, bounds, named views and docs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..compiler.memory import record
from ..util.attributes import fixed
from .core import Array

INT8_MAX = 127


@dataclass(frozen=True)
class Field:
    """A run of int8 values in an observation."""

    name: str
    shape: tuple[int, ...]
    low: int
    high: int
    doc: str
    rows: str = ""  # a kind of token, such as "card", if its last axis has a value for each of those
    categorical: bool = False  # its values are labels, so a network wants them one-hot
    typical: int = 0  # a usual large value, where `high` is far above those met in play

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def scale(self) -> float:
        """Multiply by this to bring usual values into about [-1, 1]."""
        return 1 / (self.typical or max(self.high, -self.low))


class TokenKind(NamedTuple):
    """Things of one kind, such as cards, that have a row each in the fields whose `rows` name the kind."""

    marks: tuple[str, ...]  # fields: a row holds a token where any of them is not 0
    actions: tuple[slice, ...] = ()  # runs of actions, each with one action for each row


def as_record(fields: Iterable[Field]) -> np.dtype[Any]:
    """The dtype through which an encoder writes these fields by name."""
    return record(*((field.name, np.int8, field.shape) for field in fields))


def prefixed(prefix: str, fields: Iterable[Field]) -> list[Field]:
    return [replace(field, name=f"{prefix}_{field.name}") for field in fields]


class Layout:
    """How a game's flat observation is divided into named fields. It is a game's `layout`.

    Attributes:
        size: The number of values in one observation.
        low: int8 `(size,)`. The smallest possible value of each entry.
        high: int8 `(size,)`. The largest possible value of each entry.
        scale: float32 `(size,)`. Multiply an observation by this to bring typical values to about -1 to 1.
        slices: A dict from each field's name to the field's slice of an observation.
        fields: A tuple of the fields, in the order of `slices`. A field's `categorical` is True if its values
            are labels, which a network should one-hot encode.
    """

    fields: tuple[Field, ...] = fixed()
    size: int = fixed()
    slices: dict[str, slice] = fixed()

    def __init__(self, fields: Iterable[Field]) -> None:
        self.fields = tuple(fields)
        sizes = [field.size for field in self.fields]
        self.size = sum(sizes)
        starts = np.cumsum([0, *sizes]).tolist()
        self.slices = {field.name: slice(*starts[i : i + 2]) for i, field in enumerate(self.fields)}
        self.low: Array = np.repeat([field.low for field in self.fields], sizes).astype(np.int8)
        self.high: Array = np.repeat([field.high for field in self.fields], sizes).astype(np.int8)
        self.scale: Array = np.repeat([field.scale for field in self.fields], sizes).astype(np.float32)

    def split(self, observations: Any) -> dict[str, Any]:
        """Split observations into their named fields.

        Args:
            observations: An array or a torch tensor `(..., size)`, of any dtype.

        Returns:
            A dict from each field's name to a view `(..., *field_shape)` of the input, with the input's type
            and dtype. Each game's page lists the fields' shapes.

        Raises:
            ValueError: The last axis does not have `size` values.
        """
        observations = observations if hasattr(observations, "reshape") else np.asarray(observations)
        if observations.shape[-1:] != (self.size,):
            raise ValueError(f"observations must have shape (..., {self.size}), not {observations.shape}")
        batch = observations.shape[:-1]
        return {f.name: observations[..., self.slices[f.name]].reshape(batch + f.shape) for f in self.fields}
