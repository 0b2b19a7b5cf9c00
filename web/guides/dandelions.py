"""The guide to Dandelions."""

from collections.abc import Sequence
from functools import partial

from ...envs import Game, States
from ...envs.dandelions.events import Floated, Gusted, Planted, Puffed
from ...envs.dandelions.picture import badge, die, die_spot, garden_spot, planted_spot, space_spot
from ...envs.dandelions.public import public_state
from ...envs.dandelions.state import GARDEN_POINTS
from ...envs.drawing.parts import counted, joined
from ...envs.drawing.vector import to_svg
from ...envs.engine.events import Event
from ...envs.live.dealer import Chance
from . import Answer, Arrow, Choice, Cover, Errand, Prompt, icon, tried

COVERS = {"dandelions": Cover("Plant eleven dice around five gardens.", (2, 3), to_svg(badge()))}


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
    for event in events:
        match event:
            case Floated():
                choice.detail += " You Float past a pawn."
            case Planted(pips, space, garden):
                choice.label = f"Plant the {pips} in garden {GARDEN_POINTS[garden]}"
                choice.spots = {die_spot(seat, pips): own, space_spot(space): str(pips)}
                choice.preview = [space_spot(space), garden_spot(garden)]
            case Gusted(pips, dice, target):
                choice.label += f", Gust {counted(dice, f'rival {pips}')} to garden {GARDEN_POINTS[target]}"
                choice.arrows = [Arrow(_blown(before, after, garden), garden_spot(target))]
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


def answer(game: Game, chance: Chance, outcome: str) -> Answer:
    pips = int(outcome)
    return Answer(
        outcome, f"a {pips}", icon(partial(die, seat=chance.seat or 0, pips=pips), 23), order=(pips,)
    )


def _errand(event: Event, floated: bool) -> str | None:
    match event:
        case Planted(pips, _, garden):
            pawn = f"Move its pawn {counted(pips, 'space')}" + ", and Float on from the pawn there" * floated
            return f"{pawn}. Plant its {pips} in garden {GARDEN_POINTS[garden]}."
        case Gusted(pips, dice, garden):
            return (
                f"Gust: move {counted(dice, f'rival {pips}')} from there to garden {GARDEN_POINTS[garden]}."
            )
        case Puffed(dice):
            return f"Puff: roll its {counted(dice, 'die', 'dice')} again."
    return None


def errands(before: States, move: str, events: Sequence[Event], agent: str | None) -> list[list[Errand]]:
    floated = any(isinstance(event, Floated) for event in events)
    return [[Errand(f"For {agent}", text) for event in events if agent and (text := _errand(event, floated))]]
