"""The Confectioners' abilities and the Sour opponent's, each as a whole rule."""

from collections.abc import Mapping
from typing import Any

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
    "plain": "A Plain Confectioner has no ability. This is a house rule.",
}


def sour_abilities(options: Mapping[str, Any]) -> dict[str, str]:
    own_sets = options["sour_nina_harvesters"] == "any"
    penalty = options["sour_leaf_penalty"]
    return {
        "jack": "Sour Jack lets you buy only 1 Patch a turn.",
        "nina": "Sour Nina takes an extra turn after each turn in which you bought a Harvester"
        + (
            ", and after each turn in which she returned a set. Extra turns add up."
            if own_sets
            else ". Her own sets give her none."
        ),
        "igor": "Sour Igor takes 1 of the new Candy whenever placing a Sprite grows any, by a Bonus too. "
        "You choose which piece.",
        "luna": "Sour Luna cancels the Bonus of the first Sprite that you retrieve in each turn. She does "
        "not touch the Bonus that Nina earns by buying.",
        "leaf": "Sour Leaf allows no Tree Candy on any card, by a Bonus either, so a card that asks for some "
        "can never be completed. "
        + (
            "Unfinished cards cost nothing."
            if penalty == 0
            else f"Each of your unfinished cards costs you {'its own' if penalty is None else penalty} VP "
            "at the end. The score that you are shown already includes that."
        ),
        "plain": "Sour Plain has no ability. This is a house rule.",
    }
