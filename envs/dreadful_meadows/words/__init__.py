"""Dreadful Meadows and Sour Solo in words: the rules, and the legal moves with what each does."""

from ..state import KIND_NAMES
from .previews import previews
from .rules import notation, rules
from .situation import situation

__all__ = ["END_OF_TURN", "MOVE", "notation", "previews", "rules", "situation"]

MOVE = (
    rf"end|skip|(?:buy|card) ?\d+|(?:bonus|candy) (?:{'|'.join(KIND_NAMES)})"
    r"|(?:feed|harvester|pay|sprite|withhold|retrieve|place) ?-?\d+ ?, ?-?\d+"
)
END_OF_TURN = "end"
