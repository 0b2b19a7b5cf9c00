"""The legal moves of Dandelions, each with its pieces in the picture."""

from collections.abc import Sequence

from ....envs import States
from ....envs.dandelions.events import Gusted, Planted
from ....envs.dandelions.picture import die_spot, garden_spot, planted_spot, space_spot
from ....envs.dandelions.public import public_state
from ....envs.dandelions.words import previews
from ....envs.engine.events import Event
from ....envs.words.parts import Preview
from .. import Arrow, Choice, Prompt


def _blown(before: States, after: States, garden: int) -> list[str]:
    """The spots of the dice that leave a garden."""
    old, new = (public_state(position).gardens[garden].dice for position in (before, after))
    return [
        planted_spot(garden, seat, place)
        for seat, dice in enumerate(old)
        for place, pips in enumerate(dice)
        if pips not in new[seat]
    ]


def _choice(before: States, preview: Preview) -> Choice:
    choice = Choice(preview.move, preview.label, preview.detail)
    for event in preview.events:
        match event:
            case Planted(pips, space, garden):
                die = die_spot(int(before.seats[0]), pips)
                choice.spots = {die: preview.badge, space_spot(space): str(pips)}
                choice.preview = [space_spot(space), garden_spot(garden)]
            case Gusted(_, _, target):
                choice.arrows = [Arrow(_blown(before, preview.after, garden), garden_spot(target))]
    return choice


def prompt(position: States) -> Prompt:
    return Prompt(
        "Choose a die",
        "Pick a die, or the lit space where it lands.",
        [_choice(position, preview) for preview in previews(position)],
        legend="Each die shows the points that it gains now.",
    )


def touched(before: States, events: Sequence[Event]) -> list[str]:
    return [garden_spot(event.garden) for event in events if isinstance(event, Planted | Gusted)]
