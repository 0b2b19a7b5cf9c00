"""The Market and the Sour opponent in a position. The Bag and the Harvesters left follow from them."""

from collections.abc import Sequence

import numpy as np

from ...drawing.parts import counted
from ...engine.core import Array, State
from ...positions.values import Keys, items, known_keys, needed, plain_word
from ...util.formats import at
from ..game import Meadows
from ..public import members_of
from ..state import CARDS, EMPTY, GUMMY, KIND_SLOTS, MARKET_SPACES, MAX_HARVESTERS, ROLE_NAMES, TREE
from .meadow import Patches
from .names import counts_by_kind, counts_by_name, kind_name, kind_number

_OPENING_PATCHES = 2
_MOST_PATCHES_A_TURN = MARKET_SPACES + 1  # with Nina's Bonus


def _in_the_box(game: Meadows) -> Array:
    """The Patches of a game, by kind."""
    first = [TREE] * game.players + [GUMMY + seat for seat in range(game.players)]
    counts: Array = game.template["bag_counts"][0] + np.bincount(first)
    return counts


def _on_the_table(state: State, placed: Sequence[int] | Array) -> Array:
    kinds = np.concatenate([placed, state["market"], state["waiting"]])
    counts: Array = np.bincount(kinds[kinds != EMPTY], minlength=KIND_SLOTS) + state["sour_stacks"]
    return counts


def _write_sour(game: Meadows, state: State) -> Keys:
    meadow = state["meadows"][0]
    gone = _in_the_box(game) - _on_the_table(state, meadow["kind"]) - state["bag_counts"]
    elsewhere = members_of(state["unseen_cards"] | meadow["open_cards"] | meadow["done_cards"])
    return {
        "name": ROLE_NAMES[state["sour"]],
        "patches": counts_by_name(state["sour_stacks"]),
        "sets": counts_by_name(gone // state["sour_set"]),
        "cards": [card + 1 for card in range(CARDS) if card not in elsewhere],
    }


def write(game: Meadows, state: State) -> Keys:
    keys: Keys = {"market": [None if kind == EMPTY else kind_name(kind) for kind in state["market"].tolist()]}
    return keys | ({"sour": _write_sour(game, state)} if game.players == 1 else {})


def sour_keys(keys: Keys) -> Keys:
    """Her name alone will do before her first turn."""
    sour = keys.get("sour", {})
    return known_keys(
        "sour", {"name": sour} if isinstance(sour, str) else sour, ("name", "patches", "sets", "cards")
    )


def _read_market(value: object) -> list[int]:
    spaces = items("market", value, "spaces", MARKET_SPACES)
    if len(spaces) != MARKET_SPACES:
        raise ValueError(f"market must list {MARKET_SPACES} spaces from the left, with null for an empty one")
    return [
        EMPTY
        if space is None or (isinstance(space, str) and plain_word(space) in ("", "empty"))
        else kind_number("a Patch in market", space)
        for space in spaces
    ]


def _read_sour(state: State, keys: Keys, cards: int) -> Array:
    """Return the sets that she has returned, by kind."""
    a_set = int(state["sour_set"])
    stacks = state["sour_stacks"] = counts_by_kind("patches", keys.get("patches", {}), a_set)
    if (stacks == a_set).sum() > 1:
        raise ValueError("a set is returned on the next Sour turn, so two are never held")
    sets = counts_by_kind("sets", keys.get("sets", {}), MAX_HARVESTERS)
    if (taken := stacks.sum() + a_set * sets.sum()) != cards:
        raise ValueError(
            f"the stacks and the returned sets make {counted(taken, 'Patch', 'Patches')}, and a card was "
            f"turned up for each, but the position has {counted(cards, 'such card')}"
        )
    return sets


def read(game: Meadows, state: State, keys: Keys, meadows: Sequence[Patches], sour_cards: int) -> int:
    """Return how many turns the Sour opponent has taken."""
    state["market"] = _read_market(needed(keys, "market"))
    with at("sour"):
        sets = _read_sour(state, sour_keys(keys), sour_cards)
    patches = [patch for meadow in meadows for patch in meadow.values()]
    used = _on_the_table(state, [patch.kind for patch in patches]) + int(state["sour_set"]) * sets
    box = _in_the_box(game)
    for kind in np.flatnonzero(used > box).tolist():
        name = kind_name(kind).title()
        raise ValueError(f"the position has {used[kind]} {name} Patches, but the game has only {box[kind]}")
    state["bag_counts"], state["bag_next"] = box - used, state["bag_end"] - (box - used).sum()

    harvesters = sum(patch.harvester for patch in patches) + sets.sum()
    if harvesters > state["harvesters_left"]:
        raise ValueError(
            f"the position has {harvesters} Harvesters{', counting the returned sets' * bool(sets.any())}, "
            f"but the game has only {state['harvesters_left']}"
        )
    state["harvesters_left"] -= harvesters

    # A state has room for a Meadow only because she takes her share of the Patches.
    sour_turns, gained = sour_cards + int(sets.sum()), len(patches) + np.count_nonzero(state["waiting"])
    most = _OPENING_PATCHES + _MOST_PATCHES_A_TURN * (sour_turns + 1)
    if game.players == 1 and gained > most:
        raise ValueError(
            f"the Sour opponent has had {sour_turns} turns, "
            f"so the player has at most {most} Patches, not {gained}"
        )
    return sour_turns


def check_market(state: State) -> None:
    """Outside a purchase, the Market is refilled as far as the Bag allows."""
    market = state["market"].tolist()
    if state["purchased"] or EMPTY not in market:
        return
    if state["bag_next"] < state["bag_end"]:
        raise ValueError("the Market has an empty space, though the Bag is not empty and nobody is buying")
    if market != sorted(market, key=bool):
        raise ValueError("the Market's Patches slide to the right, so its empty spaces must be on the left")
