"""The guide to a deck of Concoction cards."""

from ....envs.dreadful_meadows.decks.loading import load_deck as load
from ....envs.dreadful_meadows.state import DECK_NAMES, RANDOM_DECK
from ....envs.dreadful_meadows.text import TITLES
from . import icons

__all__ = ["BUILT_IN", "COLUMNS", "DRAWN", "EMPTY_SHEET", "load"]

DRAWN = (RANDOM_DECK,)
BUILT_IN = (*DECK_NAMES, *DRAWN)
COLUMNS = {"VP": "", **{title: icons.CANDY[kind] for kind, title in TITLES.items()}}
EMPTY_SHEET = load("blank")
