"""The legal moves of Dandelions, each with what it gains and what it sets off."""

from collections.abc import Sequence

from ....envs import States
from ....envs.dandelions.events import Floated, Gusted, Planted, Puffed
from ....envs.dandelions.picture import die_spot, garden_spot, planted_spot, space_spot
from ....envs.dandelions.public import public_state
from ....envs.dandelions.state import GARDEN_POINTS
from ....envs.drawing.parts import counted, joined
from ....envs.engine.events import Event
from .. import Arrow, Choice, Prompt, tried


def _blown(before: States, after: States, garden: int) -> list[str]:
    """The spots of the dice that leave a garden."""
    old, new = (public_state(position).gardens[garden].dice for position in (before, after))
    return [
        planted_spot(garden, seat, place)
        for seat, dice in enumerate(old)
        for place, pips in enumerate(dice)
        if pips not in new[seat]
    ]


def _choice(before: States, move: str, after: States, events: Sequence[Event]) -> Choice:
    seat, gains = int(before.seats[0]), [f"{gain:+}" for gain in (after.scores - before.scores)[0]]
    own = gains.pop(seat)
    choice = Choice(move, "", f"You {own}, {'rival' if len(gains) == 1 else 'rivals'} {joined(gains)}.")
    if floats := sum(isinstance(event, Floated) for event in events):
        choice.detail += f" You Float past {counted(floats, 'pawn')}."
    for event in events:
        match event:
            case Planted(pips, space, garden):
                choice.label = f"Plant the {pips} in garden {GARDEN_POINTS[garden]}"
                choice.spots = {die_spot(seat, pips): own, space_spot(space): str(pips)}
                choice.preview = [space_spot(space), garden_spot(garden)]
            case Gusted(pips, dice, target):
                choice.label += f", Gust {counted(dice, f'rival {pips}')} to garden {GARDEN_POINTS[target]}"
                choice.arrows = [Arrow(_blown(before, after, garden), garden_spot(target))]
            case Puffed():
                choice.detail += " Puff: you reroll your hand."
    choice.detail += " This ends the game." * bool(after.done[0])
    return choice


def prompt(position: States) -> Prompt:
    return Prompt(
        "Choose a die",
        "Pick a die, or the lit space where it lands.",
        [_choice(position, *trial) for trial in tried(position)],
        legend="Each die shows the points that it gains now.",
    )


def touched(before: States, events: Sequence[Event]) -> list[str]:
    return [garden_spot(event.garden) for event in events if isinstance(event, Planted | Gusted)]
