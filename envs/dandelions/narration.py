"""Dandelions in words."""

from collections.abc import Sequence
from typing import NamedTuple

from ..drawing.parts import Event, Names, counted
from ..engine.states import States
from .public import PublicState, public_state
from .state import DICE, GARDENS

ENDINGS = {"dice": "every die is planted"}
SOURCES = {"sprout": "Sprout", "seed": "Seed"}

_GUST_STEPS = {"cw": 1, "ccw": -1}


class Flight(NamedTuple):
    """What one move did. Gardens are numbered from 0."""

    pips: int
    space: int
    garden: int
    floated: bool
    gusted: int  # how many dice
    gusted_to: int
    puffed: bool


def flight(before: PublicState, move: str, after: PublicState) -> Flight:
    assert before.mover is not None
    seat, (die, _, way) = before.mover, move.partition(" ")
    pips, old, new = int(die), before.seats[seat], after.seats[seat]
    garden = before.garden_at(new.pawn)
    rivals = [dice for owner, dice in enumerate(before.gardens[garden].dice) if owner != seat]
    return Flight(
        pips,
        new.pawn,
        garden,
        floated=(old.pawn + pips) % before.length != new.pawn,
        gusted=sum(dice.count(pips) for dice in rivals),
        gusted_to=(garden + _GUST_STEPS.get(way, 0)) % GARDENS,
        puffed=new.rolls != old.rolls,
    )


def _dice(dice: list[int]) -> str:
    return " ".join(map(str, dice)) or "-"


def describe(position: States, names: Names) -> list[str]:
    table = public_state(position)
    rows = [["Garden", "Spaces", *names]]
    for garden in table.gardens:
        first, last = garden.spaces[0], garden.spaces[-1]
        dice = [_dice(dice) + " *" * (seat in garden.seeds) for seat, dice in enumerate(garden.dice)]
        rows.append([str(garden.points), f"{first}-{last}" if last > first else str(first), *dice])
    rows += [
        ["Pawn", "", *(f"space {seat.pawn}" for seat in table.seats)],
        ["Hand", "", *(_dice(seat.hand) for seat in table.seats)],
        ["Score", "", *(f"{seat.score} ({seat.sprout} + {seat.seed})" for seat in table.seats)],
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    title = f"Dandelions, round {table.round} of {DICE}"
    return [title, *lines, "A score is Sprout + Seed; * marks who takes a garden's Seed score."]


def status(position: States, names: Names) -> str:
    return f"{names[position.seats[0]]} to choose a die."


def tell(before: States, move: str, after: States, names: Names) -> list[Event]:
    old, new, seat = public_state(before), public_state(after), int(before.seats[0])
    path = flight(old, move, new)
    floated = ", floated on," if path.floated else ""
    garden = old.gardens[path.garden].points
    lines = [f"{names[seat]} moved {path.pips}{floated} and planted the die in garden {garden}."]
    if path.gusted:
        dice = counted(path.gusted, f"rival {path.pips}")
        lines.append(f"A Gust blew {dice} to garden {old.gardens[path.gusted_to].points}.")
    if path.puffed:
        lines.append(f"A Puff rerolled the hand: {_dice(new.seats[seat].hand)}.")
    return [Event(line, seat) for line in lines]


def summary(before: States, moves: Sequence[str], after: States, names: Names) -> str:
    return " ".join(event.text for event in tell(before, moves[0], after, names))
