"""Decks of Concoction cards."""

import csv
import functools
import os
from collections import Counter
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ...engine.core import Array, State
from ...util.checks import listing, sequence, whole_number
from ...util.formats import at
from ..state import CARDS, DECK_NAMES, GUMMY, KIND_NAMES, LARGE, MAX_PIECES, RANDOM_DECK, TREE, WORTHS
from .files import COLUMNS, Rows, read_deck

DeckSpec: TypeAlias = str | os.PathLike[str] | Sequence[Sequence[int]]

_BLANK = [[vp] + [0] * len(KIND_NAMES) for vp in WORTHS for _ in range(CARDS // len(WORTHS))]


@functools.cache
def _built_in(name: str) -> Rows:
    if name == "blank":
        return _BLANK
    text = (resources.files(__package__) / "recipes" / f"{name}.csv").read_text(encoding="utf-8")
    return [[int(card[column]) for column in COLUMNS] for card in csv.DictReader(text.splitlines())]


def _checked_card(number: int, card: object) -> list[int]:
    values = sequence(f"card {number}", card, listing(COLUMNS))
    if len(values) != len(COLUMNS):
        raise ValueError(f"card {number} must have {len(COLUMNS)} numbers ({listing(COLUMNS)})")
    row = [
        whole_number(f"card {number}'s {c}", n, 0, MAX_PIECES) for c, n in zip(COLUMNS, values, strict=True)
    ]
    if row[0] not in WORTHS:
        raise ValueError(f"card {number}'s vp must be one of {listing(WORTHS)}, not {row[0]}")
    return row


def _checked(cards: object) -> Rows:
    given = sequence("cards", cards, "rows, or a deck's name or file")
    if len(given) != CARDS:
        raise ValueError(f"a deck must have {CARDS} cards, not {len(given)}")
    rows = [_checked_card(number, card) for number, card in enumerate(given, 1)]
    if rows == _BLANK:
        return rows
    for number, row in enumerate(rows, 1):
        if not 1 <= sum(row[1:]) <= MAX_PIECES:
            raise ValueError(f"card {number} must ask for 1 to {MAX_PIECES} Candy, not {sum(row[1:])}")
    copies = Counter(row[0] for row in rows)
    for vp in WORTHS:
        if copies[vp] < LARGE.seats:
            raise ValueError(f"a deck needs at least {LARGE.seats} cards of {vp} VP, not {copies[vp]}")
    return rows


def load_deck(cards: DeckSpec) -> Rows:
    """The rows of a deck, from a built-in deck's name, a text file or a workbook, or rows."""
    if not isinstance(cards, str | os.PathLike):
        return _checked(cards)
    if cards in DECK_NAMES:
        return [row.copy() for row in _built_in(str(cards))]
    if not Path(cards).exists() or Path(cards).is_dir():
        if cards == RANDOM_DECK:
            raise ValueError("this needs one deck, but random gives each deal its own")
        raise ValueError(
            f"cards must be one of {listing(DECK_NAMES)}, random, or a file, not {os.fspath(cards)!r:.200}"
        )
    with at(cards):
        return _checked(read_deck(cards))


def deck_option(rows: Rows) -> str | Rows:
    """What stands for a deck in stored options: a built-in deck's name, or else the rows themselves."""
    return next((name for name in DECK_NAMES if _built_in(name) == rows), rows)


def _card_set(flags: Array) -> int:
    return sum(1 << int(card) for card in np.flatnonzero(flags))


def lay_out_cards(state: State, deck: Rows) -> None:
    columns = np.transpose(deck)
    state["card_vp"], state["card_lacks"][GUMMY:] = columns[0], columns[1:]
    state["card_left"] = columns[1:].sum(axis=0)
    state["takers"] = [_card_set(lacks) for lacks in state["card_lacks"]]
    state["takers"][TREE] = _card_set(state["card_left"])
