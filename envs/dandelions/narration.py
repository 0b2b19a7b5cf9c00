"""Dandelions in words."""

from collections.abc import Sequence

from ..drawing.parts import Names, Sentence, aligned, counted
from ..engine.events import Event
from ..engine.states import States
from .events import Floated, Gusted, Planted, Puffed
from .public import public_state
from .state import DICE, GARDEN_POINTS

ENDINGS = {"dice": "every die is planted"}
SOURCES = {"sprout": "Sprout", "seed": "Seed"}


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
    title = f"Dandelions, round {table.round} of {DICE}"
    return [title, *aligned(rows), "A score is Sprout + Seed; * marks who takes a garden's Seed score."]


def status(position: States, names: Names) -> str:
    return f"{names[position.seats[0]]} to choose a die."


def tell(before: States, events: Sequence[Event], after: States | None, names: Names) -> list[Sentence]:
    seat, lines, floated = int(before.seats[0]), [], ""
    for event in events:
        match event:
            case Floated():
                floated = ", floated on twice," if floated else ", floated on,"
            case Planted(pips, _, garden):
                planted = f"planted the die in garden {GARDEN_POINTS[garden]}"
                lines.append(f"{names[seat]} moved {pips}{floated} and {planted}.")
            case Gusted(pips, dice, garden):
                lines.append(
                    f"A Gust blew {counted(dice, f'rival {pips}')} to garden {GARDEN_POINTS[garden]}."
                )
            case Puffed() if after is not None:  # only it has the roll that a record kept
                lines.append(f"A Puff rerolled the hand: {_dice(public_state(after).seats[seat].hand)}.")
    return [Sentence(line, seat) for line in lines]
