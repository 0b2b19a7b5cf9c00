"""A trainer's settings: one dataclass, whose fields carry their own meaning and valid values."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ..envs.util.checks import listing, one_of, real_number, whole_number

T = TypeVar("T")
_LARGEST = 10**9


def setting(
    default: T, doc: str, low: float = 0, high: float = _LARGEST, choices: Sequence[str] | None = None
) -> T:
    """A dataclass field for an int or float from `low` to `high`, a bool, or a str."""
    metadata = {"doc": doc, "low": low, "high": high, "choices": choices}
    return dataclasses.field(default=default, metadata=metadata)


def _checked(field: dataclasses.Field[Any], value: Any) -> Any:
    kind: Any = type(field.default)
    name = field.name
    if kind is bool:
        return one_of(name, str(value).lower(), ("true", "false")) == "true"
    if kind is str:
        if not isinstance(value, str):
            raise ValueError(f"{name} must be text, not {value!r:.60}")
        return one_of(name, value, field.metadata.get("choices") or [value])
    if isinstance(value, str):  # from the command line
        with contextlib.suppress(ValueError):
            value = kind(value)
    return (whole_number if kind is int else real_number)(
        name, value, field.metadata["low"], field.metadata["high"]
    )


def changed(settings: Any, changes: Mapping[str, Any]) -> Any:
    """A copy of `settings` with these values, which may be given as text."""
    fields = {f.name: f for f in dataclasses.fields(settings)}
    for name in changes:
        if name not in fields:
            raise ValueError(f"there is no setting {name!r:.60}; the settings are {listing(fields)}")
    return dataclasses.replace(settings, **{name: _checked(fields[name], changes[name]) for name in changes})


def described(settings: Any) -> list[tuple[str, Any, str]]:
    """Each setting's name, value and meaning."""
    return [(f.name, getattr(settings, f.name), f.metadata["doc"]) for f in dataclasses.fields(settings)]
