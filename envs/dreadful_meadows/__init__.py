"""Dreadful Meadows, for 2 to 4 players, and its Sour Solo mode."""

from ..registry import PLAYERS, REWARD, Option
from .state import DECK_NAMES, NINA_READINGS, RANDOM_DECK, ROLE_NAMES

_SHARED = [
    Option("cards", "deck", "The Concoction cards (standard by default).", (*DECK_NAMES, RANDOM_DECK)),
    Option("max_rounds", "number", "Turns each before a game is truncated (200 by default)."),
    REWARD,
    Option("harvesters", "number", "Harvesters available at the start (by player count by default)."),
]
TABLE_OPTIONS = [
    PLAYERS,
    Option("confectioners", "choice_a_seat", "One for each seat (drawn by default).", ROLE_NAMES),
    *_SHARED,
]
SOLO_OPTIONS = [
    Option("confectioner", "choice", "Yours (drawn by default).", ROLE_NAMES),
    Option("sour", "choice", "The opponent (drawn by default).", ROLE_NAMES),
    *_SHARED,
    Option("target", "number", "The score that wins (Bronze by default)."),
    Option("sour_nina_harvesters", "choice", "Whose Harvesters give Sour Nina a turn.", NINA_READINGS),
    Option("sour_leaf_penalty", "number", "A flat charge for an open card, in place of its VP."),
    Option("sour_set", "number", "How many alike the opponent returns with a Harvester (4 by default)."),
    Option("awards", "numbers", "The scores for Bronze, Silver and Gold (40,50,60 by default)."),
]
