"""The names that a position uses for kinds, Confectioners and cells."""

import re

import numpy as np

from ...engine.core import Array
from ...positions.values import choice, known_keys, number, plain_word
from ..public import KIND_OF, Cell
from ..state import GUMMY, KIND_NAMES, KIND_SLOTS, PLAIN, ROLE_NAMES, UNSET

_CELL = re.compile(r"[(\[]? ?([+-]?[0-9]{1,3}) ?[,; ] ?([+-]?[0-9]{1,3}) ?[)\]]?")


def kind_name(kind: int) -> str:
    return KIND_NAMES[kind - GUMMY]


def kind_number(name: str, value: object) -> int:
    return KIND_OF[choice(name, value, KIND_NAMES)]


def counts_by_name(counts: Array) -> dict[str, int]:
    """From an array that is indexed by kind. Kinds with none are left out."""
    return {name: count for name, count in zip(KIND_NAMES, counts[GUMMY:].tolist(), strict=True) if count}


def counts_by_kind(name: str, value: object, most: int) -> Array:
    counts = np.zeros(KIND_SLOTS, np.int64)
    for kind, count in known_keys(name, value, KIND_NAMES).items():
        counts[KIND_OF[kind]] = number(f"{kind} in {name}", count, 0, most)
    return counts


def role(name: str, value: object) -> str | None:
    """A Confectioner's name. "Sour Nina" will do for Nina."""
    if value is None:
        return None
    return choice(
        name, plain_word(value).removeprefix("sour_") if isinstance(value, str) else value, ROLE_NAMES
    )


def settled_role(name: str, value: object, option: int) -> int:
    """The Confectioner that a position names, which the game's `option` must allow. It is the default too."""
    given = role(name, value)
    if given is None:
        if option == UNSET:
            raise ValueError(f'the key "{name}" is missing')
        return option
    chosen = ROLE_NAMES.index(given)
    if option != chosen and (option != UNSET or chosen == PLAIN):
        theirs = "draws one of the five" if option == UNSET else f"has {ROLE_NAMES[option]}"
        raise ValueError(f"{name} is {given}, but the game that it is to be played in {theirs}")
    return chosen


def cell(name: str, value: object) -> Cell:
    text = str(value).replace("\N{MINUS SIGN}", "-") if isinstance(value, str | list | tuple) else ""
    if not (found := _CELL.fullmatch(" ".join(text.split()))):
        raise ValueError(f'{name} must be a cell, such as "1,-2", not {value!r:.60}')
    return int(found[1]), int(found[2])
