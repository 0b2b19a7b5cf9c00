"""Read the values of a position as people type them. Letter case and spacing are free."""

import difflib
import re
from collections.abc import Collection
from typing import Any

import numpy as np

from ..util.checks import listing, one_of, sequence, whole_number

Keys = dict[str, Any]
_WHOLE_NUMBER = re.compile(r"\s*-?[0-9]{1,9}\s*")


def plain_word(value: Any) -> Any:
    """A word as the code spells it: "Sour Solo" is sour_solo. Any other value stays as it is."""
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


def entries(name: str, value: object) -> list[tuple[str, Any]]:
    """An object's keys and values. In Python, a key may be a garden's number or a cell's tuple."""
    if not isinstance(value, dict):
        raise ValueError(f"{name} must be a JSON object, not {value!r:.60}")
    return [(str(key), item) for key, item in value.items()]


def all_keys(name: str, value: object) -> Keys:
    """An object, with its keys as the code spells them."""
    keys: Keys = {}
    for key, item in entries(name, value):
        if (word := plain_word(key)) in keys:
            raise ValueError(f"{name} has the key {word!r:.60} twice")
        keys[word] = item
    return keys


def known_keys(name: str, value: object, known: Collection[str]) -> Keys:
    """`all_keys`, less those that are null. An unknown key is refused, as it is most likely mistyped."""
    keys = all_keys(name, value)
    for key in keys:
        if key not in known:
            close = difflib.get_close_matches(key[:60], known, 1)
            advice = f"did you mean {close[0]!r}?" if close else f"its keys are {listing(known)}"
            raise ValueError(f"{name} cannot have the key {key!r:.60}: {advice}")
    return {key: item for key, item in keys.items() if item is not None}


def needed(keys: Keys, key: str) -> Any:
    if keys.get(key) is None:
        raise ValueError(f'the key "{key}" is missing')
    return keys[key]


def plain_number(value: Any) -> Any:
    """A whole number that is in quotes or ends in .0, as an int. Any other value stays as it is."""
    quoted = isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value)
    return int(value) if quoted or (isinstance(value, float) and value.is_integer()) else value


def number(name: str, value: object, low: int, high: int) -> int:
    return whole_number(name, plain_number(value), low, high)


def plain_values(value: Any) -> Any:
    """An option or a total, with the words and numbers in its top level as the code spells them."""
    if isinstance(value, dict):
        return {key: plain_number(item) for key, item in all_keys("it", value).items()}
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple):
        return list(map(plain_number, value))
    return plain_number(value.strip().lower() if isinstance(value, str) else value)


def choice(name: str, value: object, valid: Collection[str]) -> str:
    return one_of(name, plain_word(value), valid)


def flag(name: str, value: object) -> bool:
    word = plain_word(value) if isinstance(value, str | int) else None
    if word not in (True, False, "true", "false"):
        raise ValueError(f"{name} must be true or false, not {value!r:.60}")
    return word in (True, "true")


def items(name: str, value: object, what: str, most: int) -> list[Any]:
    listed = sequence(name, value, what)
    if len(listed) > most:
        raise ValueError(f"{name} may list at most {most} {what}, not {len(listed):,}")
    return listed


def seats_of(keys: Keys, players: int) -> list[Any]:
    seats = sequence("seats", needed(keys, "seats"), "objects, one for each seat")
    if len(seats) != players:
        raise ValueError(f"seats must list {players} for this game, not {len(seats):,}")
    return seats
