"""The keys of a Meadows record that fix its chance: `hands`, `deck` and `bag`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..engine.core import Array, State
from ..engine.game import RecordedChance
from ..util.checks import listing, one_of, sequence, whole_number
from .rules.dealing import set_up_as_stacked
from .state import CARDS, GUMMY, KIND_NAMES, MARKET_SPACES, WORTHS

_DEAL_FIELDS = ("chance", "tag", "split", "seed", "lane", "episode")


def chance_keys(state: State) -> dict[str, Any]:
    """Any state will do, as what was drawn stays in its place. A live game knows most at its last."""
    cards, hand = (state["pile"] + 1).tolist(), len(WORTHS)
    dealt = hand * int(state["players"])
    return {
        "hands": [cards[top : top + hand] for top in range(0, dealt, hand)],
        "deck": cards[dealt:],
        "bag": [KIND_NAMES[kind - GUMMY] for kind in state["bag"][: state["bag_end"]]],
    }


def rest_keys(start: State, later: State) -> dict[str, Any]:
    """The pile and the Bag from a position on, in the order that a `later` state of its game has."""
    return {
        "deck": (later["pile"][start["pile_next"] :] + 1).tolist(),
        "bag": [KIND_NAMES[kind - GUMMY] for kind in later["bag"][start["bag_next"] : start["bag_end"]]],
    }


def _cards(name: str, value: object) -> list[int]:
    numbers = sequence(name, value, "card numbers")
    if len(numbers) > CARDS:
        raise ValueError(f"{name} has {len(numbers):,} cards, but there are only {CARDS}")
    return [whole_number(f"a card in {name}", number, 1, CARDS) - 1 for number in numbers]


def _pile(template: State, record: Mapping[str, Any]) -> list[int]:
    given = sequence("hands", record.get("hands"), "hands")
    if len(given) != template["players"]:
        raise ValueError(f"hands must have {template['players']} hands, one for each seat, not {len(given)}")
    hands = [_cards("a hand", hand) for hand in given]
    for seat, hand in enumerate(hands):
        if sorted(template["card_vp"][hand].tolist()) != list(WORTHS):
            raise ValueError(f"seat {seat}'s hand must be one card each of {listing(WORTHS)} VP")
    pile = [card for hand in hands for card in hand] + _cards("deck", record.get("deck"))
    copies = Counter(pile)
    for card in range(CARDS):
        if copies[card] != 1:
            raise ValueError(f"hands and deck must hold card {card + 1} once, not {copies[card]} times")
    return pile


def _bag(start: State, record: Mapping[str, Any]) -> list[int]:
    names = [
        one_of("a Patch in bag", name, KIND_NAMES) for name in sequence("bag", record.get("bag"), "kinds")
    ]
    for name, needed in zip(KIND_NAMES, start["bag_counts"][GUMMY:], strict=True):
        if names.count(name) != needed:
            raise ValueError(f"bag must hold {needed} {name} Patches, not {names.count(name)}")
    return [KIND_NAMES.index(name) + GUMMY for name in names]


class StackedTable(RecordedChance):
    """Starts the game from a record's hands, pile and Bag. The template has its Confectioners."""

    def __init__(self, template: Array, record: Mapping[str, Any]) -> None:
        self._stacked = template.copy()
        bag = _bag(template[0], record)
        self._stacked["pile"] = _pile(template[0], record)
        self._stacked["bag"][0, : len(bag)] = bag
        hands = chance_keys(self._stacked[0])["hands"]
        confectioners = template["meadows"]["confectioner"][0].tolist()
        self.in_sight = [
            list(map(sorted, hands)),
            bag[:MARKET_SPACES],
            confectioners,
            int(template["sour"][0]),
        ]

    def begin(self, states: Array) -> None:
        for field in _DEAL_FIELDS:
            self._stacked[field] = states[field]
        states[:] = self._stacked
        set_up_as_stacked(states)


class StackedRest(RecordedChance):
    """Gives a position the order of its pile and its Bag that a record kept."""

    def __init__(self, start: State, record: Mapping[str, Any]) -> None:
        self._pile, self._bag = _cards("deck", record.get("deck")), _bag(start, record)
        unseen = sorted(start["pile"][start["pile_next"] :].tolist())
        if sorted(self._pile) != unseen:
            cards = listing(card + 1 for card in unseen) or "none"
            raise ValueError(f"deck must hold each card of the position's pile once: {cards}")

    def begin(self, states: Array) -> None:
        state = states[0]
        state["pile"][state["pile_next"] :] = self._pile
        state["bag"][state["bag_next"] : state["bag_end"]] = self._bag
