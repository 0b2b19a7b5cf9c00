"""Dandelions in words, for a player: its rules, and its legal moves with what each does."""

from ...drawing.parts import Names, joined
from ...engine.states import States
from .previews import previews
from .rules import notation, rules

__all__ = ["END_OF_TURN", "MOVE", "notation", "previews", "rules", "situation"]

MOVE = r"\d+(?: ?c?cw)?"
END_OF_TURN = None


def situation(position: States, names: Names) -> list[str]:
    return [
        f"In each round, the order of play is {joined(names, 'then')}.",
        "Choose a die. Each move shows how it changes the scores as they stand.",
    ]
