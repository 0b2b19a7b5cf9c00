"""The cards in a position: who has each, and the Candy on it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...engine.core import Array, State
from ...positions.values import Keys, items, known_keys, needed, number
from ...util.checks import sequence
from ...util.formats import at
from ..decks.loading import lay_out_cards, load_deck
from ..game import Meadows, deck_in
from ..public import members_of
from ..state import CARDS, GUMMY, KIND_SLOTS, KINDS, LEAF, MAX_PIECES, TREE, UNSET, WORTHS
from .names import counts_by_kind, counts_by_name, kind_name


class _Drawn(NamedTuple):
    owner: int  # a seat, or UNSET for the Sour opponent
    finished: bool = False
    holds: Array | None = None  # by kind, if the position says


def candy_on(state: State, card: int, asks: Array) -> Array:
    """What lies on a card that `asks` for so much. Both are indexed by kind."""
    lacks = state["card_lacks"][:, card]
    holds: Array = asks - lacks
    holds[TREE] += lacks.sum() - state["card_left"][card]  # wild Candy
    return holds


def _write_card(game: Meadows, state: State, card: int, finished: bool) -> int | Keys:
    asks = np.array([0, *game.deck[card][1:]]) if game.deck else state["card_lacks"][:, card].astype(np.int64)
    holds = candy_on(state, card, asks)
    usual = (holds == asks).all() if finished else not holds.any()
    return card + 1 if usual else {"card": card + 1, "holds": counts_by_name(holds)}


def write_hand(game: Meadows, state: State, meadow: State) -> Keys:
    return {
        "cards": [_write_card(game, state, card, False) for card in members_of(meadow["open_cards"])],
        "finished": [_write_card(game, state, card, True) for card in members_of(meadow["done_cards"])],
    }


def write_recipes(game: Meadows, state: State) -> Keys:
    """A deck that the deal drew is known only by what its cards still ask for."""
    return {} if game.deck else {"recipes": deck_in(state)}


def _note(drawn: dict[int, _Drawn], name: str, value: object, owner: int, finished: bool = False) -> None:
    for entry in items(name, value, "cards", CARDS):
        is_described = isinstance(entry, dict) and owner != UNSET
        keys = known_keys(f"a card in {name}", entry, ("card", "holds")) if is_described else {"card": entry}
        card = number(f"a card in {name}", needed(keys, "card"), 1, CARDS) - 1
        if card in drawn:
            raise ValueError(f"card {card + 1} is listed twice in the position")
        with at(f"card {card + 1}"):
            holds = counts_by_kind("holds", keys["holds"], MAX_PIECES) if "holds" in keys else None
        drawn[card] = _Drawn(owner, finished, holds)


def _lay_out_recipes(state: State, recipes: Any, drawn: dict[int, _Drawn]) -> None:
    if recipes is None:
        raise ValueError('the key "recipes" is missing, which cards="random" needs')
    rows = items("recipes", recipes, "rows", CARDS)
    for card, row in enumerate(rows):
        rows[card] = row = sequence(f"card {card + 1} in recipes", row, "numbers")
        if card in drawn and drawn[card].finished and np.array_equal(row[1:], [0] * KINDS):
            row[1] = 1  # it asks for nothing more. Any recipe would have left it so
    with at("recipes"):
        lay_out_cards(state, load_deck(rows))


def _checked_candy(state: State, card: int, entry: _Drawn) -> Array:
    asks, pieces = state["card_lacks"][:, card], int(state["card_left"][card])
    holds = asks * entry.finished if entry.holds is None else entry.holds
    for kind in range(GUMMY, TREE):
        if holds[kind] > asks[kind]:
            raise ValueError(f"it asks for {asks[kind]} {kind_name(kind)}, so it cannot hold {holds[kind]}")
    if holds[TREE] and state["sour"] == LEAF:
        raise ValueError("Sour Leaf allows no Tree Candy on a card")
    if not pieces and (entry.finished or holds.any()):
        raise ValueError("a blank card takes no Candy, and is never finished")
    if entry.finished and holds.sum() != pieces:
        raise ValueError(f"it is finished by {pieces} Candy, not by {holds.sum()}")
    if not entry.finished and holds.sum() >= pieces > 0:
        raise ValueError(f'{pieces} Candy finish it, so with {holds.sum()} it is not open: see "finished"')
    return holds


def read(
    game: Meadows, state: State, seats: Sequence[Keys], sour_cards: object, recipes: object
) -> tuple[Array, Array]:
    """Put the drawn cards on top of the pile. Return the owner of each, and the Candy on it by kind."""
    drawn: dict[int, _Drawn] = {}
    for seat, keys in enumerate(seats):
        with at(f"seat {seat}"):
            _note(drawn, "cards", keys.get("cards", []), seat)
            _note(drawn, "finished", keys.get("finished", []), seat, finished=True)
    with at("sour"):
        _note(drawn, "cards", sour_cards, UNSET)
    if not game.deck:
        _lay_out_recipes(state, recipes, drawn)
    elif recipes is not None:
        raise ValueError('recipes is only for cards="random": a deck of your own goes in options, as cards')
    for seat in range(len(seats)):
        worths = {state["card_vp"][card] for card, entry in drawn.items() if entry.owner == seat}
        for worth in sorted(set(WORTHS) - worths):
            raise ValueError(f"seat {seat} was dealt a card of {worth} VP, but has none, open or complete")
    held = np.zeros((len(drawn), KIND_SLOTS), np.int64)
    for place, (card, entry) in enumerate(drawn.items()):
        with at(f"seat {entry.owner}: card {card + 1}"):
            held[place] = _checked_candy(state, card, entry)
    state["pile"][: len(drawn)] = list(drawn)
    return np.array([entry.owner for entry in drawn.values()], np.int64), held
