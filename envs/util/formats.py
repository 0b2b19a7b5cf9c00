"""What all of our file formats share: JSON within limits, a version, and errors that name their place."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

MAX_NESTING = 32
MIB = 2**20


class Stored(dict[str, Any]):
    """A JSON object that knows the file and line that it came from, so that errors can name them."""

    place = ""


@contextlib.contextmanager
def at(place: object) -> Iterator[None]:
    """Put a place, such as a file and line, before the message of any ValueError raised inside."""
    try:
        yield
    except ValueError as error:
        if not place or str(error).startswith(f"{place}: "):
            raise
        # Our own errors keep their class. Those of libraries may take other arguments.
        kind = type(error) if type(error).__module__.startswith("meadowgym.") else ValueError
        raise kind(f"{place}: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key!r:.60} appears twice")
    return found


def _integer(digits: str) -> int:
    try:
        return int(digits)
    except ValueError:
        raise ValueError(f"a number has {len(digits):,} digits, which is too long") from None


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        groups = [
            item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)
        ]
        level = [item for group in groups for item in group if type(item) in (dict, list)]  # type: ignore[attr-defined]
    return bool(level)


def parse_json(text: str | bytes) -> Any:
    """JSON from outside. Every failure is a ValueError, and bad syntax a `json.JSONDecodeError`."""
    with contextlib.suppress(RecursionError):
        value = json.loads(text, object_pairs_hook=_object, parse_int=_integer)
        if not _too_deep(value):
            return value
    raise ValueError(f"lists and objects are nested more than {MAX_NESTING} deep")


def _plain(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be stored as JSON")


def compact_json(value: object) -> str:
    """One line of ASCII. numpy's numbers and arrays become plain ones."""
    return json.dumps(value, separators=(",", ":"), default=_plain)


def json_object(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict) or not all(isinstance(key, str) for key in value):
        raise ValueError(f"{name} must be a JSON object, not {value!r:.60}")
    return value


def format_number(value: object, newest: int, usual: int | None = None) -> int:
    """Check a file's `format` against the newest that this release writes. Most files may have another."""
    usual = usual or newest
    if value is None:
        raise ValueError(f'the key "format" is missing (this release writes format {usual})')
    if type(value) is not int or value < 1:
        raise ValueError(f"format must be a whole number such as {usual}, not {value!r:.60}")
    if value > newest:
        raise ValueError(
            f"format {value!r:.20} is newer than this release reads ({newest}): upgrade MeadowGym"
        )
    return value
