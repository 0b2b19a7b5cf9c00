"""Dreadful Meadows, for 2 to 4 players, and its Sour Solo mode."""

from ..registry import PLAYERS, REWARD, Option
from .state import CONFECTIONER_NAMES, DECK_NAMES, NINA_READINGS

_SHARED = [
    Option("cards", "deck", "The Concoction cards (standard by default).", DECK_NAMES),
    Option("max_rounds", "number", "Turns each before a game is truncated (200 by default)."),
    REWARD,
]
TABLE_OPTIONS = [
    PLAYERS,
    Option("confectioners", "choice_a_seat", "One for each seat (drawn by default).", CONFECTIONER_NAMES),
    *_SHARED,
]
SOLO_OPTIONS = [
    Option("confectioner", "choice", "Yours (drawn by default).", CONFECTIONER_NAMES),
    Option("sour", "choice", "The opponent (drawn by default).", CONFECTIONER_NAMES),
    *_SHARED,
    Option("target", "number", "The score that wins (40 by default)."),
    Option("sour_nina_harvesters", "choice", "Whose Harvesters give Sour Nina a turn.", NINA_READINGS),
    Option("sour_leaf_penalty", "number", "A flat charge for an open card, in place of its VP."),
]
