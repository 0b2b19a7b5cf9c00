"""What is drawn at a real table of Dreadful Meadows, where a card is known by its recipe alone."""

from collections.abc import Mapping, Sequence

from ....envs import Game
from ....envs.drawing.parts import joined
from ....envs.dreadful_meadows.game import Meadows
from ....envs.dreadful_meadows.public import KIND_OF
from ....envs.dreadful_meadows.state import GUMMY
from ....envs.dreadful_meadows.text import TITLES
from ....envs.live.dealer import Chance
from .. import Answer
from . import icons


def deck_of(game: Game) -> list[list[int]]:
    assert isinstance(game, Meadows) and game.deck, "a live game's cards are never drawn by chance"
    return game.deck


def pieces_text(counts: Mapping[int, int]) -> str:
    """From the number of each kind."""
    return joined([f"{pieces} {TITLES[kind]}" for kind, pieces in counts.items() if pieces])


def recipe_text(counts: Sequence[int]) -> str:
    return pieces_text(dict(enumerate(counts, GUMMY))) or "nothing"


def card_order(row: Sequence[int]) -> tuple[int, ...]:
    """By worth. Recipes that start with the same Candy stand together."""
    vp, *counts = row
    return vp, *(not pieces for pieces in counts), *counts


def answer(game: Game, chance: Chance, outcome: str) -> Answer:
    if chance.kind == "card":
        vp, *counts = row = deck_of(game)[int(outcome) - 1]
        label = f"{vp} VP for {recipe_text(counts)}"
        return Answer(outcome, label, icons.recipe(tuple(counts)), "", f"{vp} VP", card_order(row))
    if chance.kind == "patch":
        kind = KIND_OF[outcome]
        return Answer(outcome, f"{TITLES[kind]} Patch", icons.PATCHES[kind], TITLES[kind], order=(kind,))
    name = "Sour " * (chance.kind == "sour") + outcome.title()
    return Answer(outcome, name, icons.portrait(outcome, chance.kind == "sour"), name)


def put_back(chance: Chance) -> str:
    if chance.kind == "card":
        return "If you have drawn the card, put it back on top of its pile."
    return "If you have drawn the Patch, put it back in the Bag." * (chance.kind == "patch")
