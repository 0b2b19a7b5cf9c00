"""The Confectioners' abilities and the Sour opponent's, each as a whole rule."""

from collections.abc import Mapping
from typing import Any

from ..decks.files import Rows
from ..state import TREE

CONFECTIONERS = {
    "jack": "Jack pays no surcharge in the Market. A Patch costs him only its value.",
    "nina": "Nina earns a Bonus with each purchase of Patches. When she has placed the first of them, she at "
    "once takes the Bonus of its kind, as if she had retrieved a Sprite from it. A Patch that this Bonus "
    "draws is placed next.",
    "igor": "Igor grows more. When he places a Sprite, the Patch under it gains 1 Candy too, after any Candy "
    "there is discarded. So does the Patch under each activated Harvester, if it holds none.",
    "luna": "Luna chooses any of the five Bonuses for each Sprite that she retrieves, whatever its Patch. "
    "Her Phantom Bonus gives 2 Candy of that Patch's own kind.",
    "leaf": "Leaf may place a Sprite on a Patch that already has Sprites. Each one grows Candy when it is "
    "placed, and earns its own Bonus when it is retrieved.",
    "plain": "Plain has no ability. This is a house rule.",
}


def leafs_charge(options: Mapping[str, Any]) -> str:
    """For each unfinished card."""
    penalty = options["sour_leaf_penalty"]
    return "its own VP" if penalty is None else f"{penalty} VP" if penalty else "nothing"


def sour_abilities(options: Mapping[str, Any], deck: Rows | None) -> dict[str, str]:
    own_sets = options["sour_nina_harvesters"] == "any"
    asks_for_tree = deck is None or any(card[TREE] for card in deck)
    return {
        "jack": "Sour Jack lets you buy only 1 Patch a turn.",
        "nina": "Sour Nina takes 1 extra turn when you buy a Harvester"
        + (", and 1 each time that she returns a set. They add up." if own_sets else ", but none for a set."),
        "igor": "Sour Igor taxes your Sprites. Whenever one that you place grows Candy, even one placed by "
        "the Pumpkin Bonus, you lose 1 of the new pieces, of your choice.",
        "luna": "Sour Luna cancels the Bonus of the first Sprite that you retrieve in each turn. She does "
        "not touch the Bonus that Nina earns by buying.",
        "leaf": "Sour Leaf allows no Tree Candy on any card, not even by the Gummy Bonus."
        + " So a card that asks for Tree Candy can never be completed." * asks_for_tree
        + f" Each unfinished card costs you {leafs_charge(options)}, which your score already shows.",
        "plain": "Sour Plain has no ability. This is a house rule.",
    }
