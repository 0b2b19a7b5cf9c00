"""The guide to Dandelions."""

from collections.abc import Sequence

from ...envs import States
from ...envs.dandelions.events import Floated, Gusted, Planted, Puffed
from ...envs.dandelions.picture import badge, die_spot, garden_spot, space_spot
from ...envs.dandelions.public import public_state
from ...envs.dandelions.state import GARDEN_POINTS
from ...envs.drawing.parts import counted, joined
from ...envs.drawing.vector import to_svg
from ...envs.engine.events import Event
from . import Choice, Cover, Prompt, tried

COVERS = {"dandelions": Cover("Plant eleven dice around five gardens.", (2, 3), to_svg(badge()))}


def _choice(before: States, move: str, after: States, events: Sequence[Event]) -> Choice:
    seat, gains = int(before.seats[0]), [f"{gain:+}" for gain in (after.scores - before.scores)[0]]
    own = gains.pop(seat)
    choice = Choice(move, "", f"You {own}, {'rival' if len(gains) == 1 else 'rivals'} {joined(gains)}.")
    for event in events:
        match event:
            case Floated():
                choice.detail += " You Float past a pawn."
            case Planted(pips, space, garden):
                choice.label = f"Plant the {pips} in garden {GARDEN_POINTS[garden]}"
                choice.spots = {die_spot(seat, pips): own, space_spot(space): str(pips)}
                choice.preview = [space_spot(space), *touched(before, events)]
            case Gusted(_, dice, garden):
                choice.label += f", Gust {counted(dice, 'die', 'dice')} to garden {GARDEN_POINTS[garden]}"
            case Puffed():
                choice.detail += " Puff: you reroll your hand."
    return choice


def prompt(position: States) -> Prompt:
    return Prompt(
        "Choose a die",
        "Each die shows the points that it gains now. Its number is lit on the space where it lands.",
        [_choice(position, *trial) for trial in tried(position)],
    )


def touched(before: States, events: Sequence[Event]) -> list[str]:
    return [garden_spot(event.garden) for event in events if isinstance(event, Planted | Gusted)]


def revealed(position: States) -> int:
    return sum(seat.rolls for seat in public_state(position).seats)
