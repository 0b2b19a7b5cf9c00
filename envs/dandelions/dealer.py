"""Dandelions with real dice: each is asked for in turn."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..engine.events import Event, reported
from ..engine.game import Game
from ..engine.states import States
from ..live.dealer import Ask, Chance
from .events import Puffed
from .recorded_chance import give_roll
from .state import DICE, FACES

OUTCOMES = [str(pips) for pips in range(1, FACES + 1)]
_FAIR = dict.fromkeys(OUTCOMES, 1 / FACES)


def _roll(ask: Ask, seat: int, dice: int, events: Sequence[Event] = ()) -> list[int]:
    lead = f"This is Seat {seat}'s {'new roll, after a Puff' if events else 'first roll'}."
    texts = (f"{lead} What does die {number} of {dice} show?" for number in range(1, dice + 1))
    return [int(ask(Chance("die", seat, text, _FAIR), events)) for text in texts]


def set_up(game: Game, ask: Ask) -> dict[str, Any]:
    return {"rolls": [sorted(_roll(ask, seat, DICE)) for seat in range(game.players)]}


def play(before: States, action: int, ask: Ask) -> tuple[States, list[Event]]:
    after, events = reported(before, action)
    if isinstance(puff := events[-1], Puffed):
        seat = int(before.seats[0])
        give_roll(after._records, seat, _roll(ask, seat, puff.dice, events))
    return after, events


def draws(game: Game, record: Mapping[str, Any]) -> dict[str, list[str]]:
    return {"die": [str(pips) for roll in record["rolls"] for pips in roll]}


def longest_game(game: Game) -> int:
    """There are most questions if every move is a Puff."""
    return game.players * sum(range(DICE + 1))


def why_not(game: Game, chance: Chance, answer: str) -> str:
    return f"a die shows 1 to {FACES}"
