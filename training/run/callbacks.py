"""A user's callback: what it is given, and what it may add and return."""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

Callback: TypeAlias = Callable[[dict[str, Any]], object]


class CheckedCallback:
    """`reserved` names columns of the log that the run may fill in a later update."""

    def __init__(self, callback: Callback, reserved: Iterable[str]) -> None:
        self._callback, self._reserved = callback, set(reserved)

    def __call__(self, metrics: Mapping[str, float]) -> tuple[dict[str, float], bool]:
        """The numbers that the callback added to a copy of `metrics`, and whether it ends the run."""
        self._reserved.update(metrics)
        given = dict(metrics)
        answer = self._callback(given)
        added = {}
        for name, value in given.items():
            if name in metrics and value is metrics[name]:
                continue
            if not isinstance(name, str) or not name or not name.isprintable():
                raise ValueError(f"the callback must name each metric with a line of text, not {name!r:.60}")
            if name in self._reserved:
                raise ValueError(f"the callback cannot set {name}, which the run logs: use another name")
            added[name] = _number(name, value)
        if not isinstance(answer := _plain(answer), bool | None):
            raise ValueError(
                f"the callback must return True to end the run, or else False or None, not {answer!r:.60}"
            )
        return added, bool(answer)


def _plain(value: Any) -> Any:
    """The Python value of a numpy scalar, or of an array or tensor with one element."""
    with contextlib.suppress(AttributeError, ValueError, RuntimeError):
        return value.item()
    return value


def _number(name: str, value: object) -> float:
    if isinstance(number := _plain(value), int | float) and math.isfinite(number):
        return float(number)
    raise ValueError(f"the callback's metric {name} must be a finite number, not {value!r:.60}")
