"""The guide to Dandelions."""

from ...envs import States
from ...envs.dandelions.events import Floated, Gusted, Planted, Puffed
from ...envs.dandelions.picture import badge, die_spot, garden_spot, space_spot
from ...envs.dandelions.public import public_state
from ...envs.dandelions.state import GARDEN_POINTS
from ...envs.drawing.parts import counted, joined
from ...envs.drawing.vector import to_svg
from . import Choice, Cover, Prompt, tried

COVERS = {"dandelions": Cover("Plant eleven dice around five gardens.", (2, 3), to_svg(badge()))}


def _choice(position: States, move: str) -> Choice:
    seat, (after, events) = int(position.seats[0]), tried(position, move)
    gains, did = (after.scores - position.scores)[0].tolist(), {type(event): event for event in events}
    own, (pips, space, garden) = gains.pop(seat), did[Planted]
    label = f"Plant the {pips} in garden {GARDEN_POINTS[garden]}"
    preview = [space_spot(space), garden_spot(garden)]
    if gust := did.get(Gusted):
        label += f", Gust {counted(gust.dice, 'die', 'dice')} to garden {GARDEN_POINTS[gust.garden]}"
        preview.append(garden_spot(gust.garden))
    notes = [f"You {own:+}, {'rival' if len(gains) == 1 else 'rivals'} {joined([f'{n:+}' for n in gains])}."]
    notes += ["You Float past a pawn."] * (Floated in did) + ["Puff: you reroll your hand."] * (Puffed in did)
    spots = {die_spot(seat, pips): f"{own:+}", space_spot(space): str(pips)}
    return Choice(move, label, " ".join(notes), spots, preview)


def prompt(position: States) -> Prompt:
    return Prompt(
        "Choose a die",
        "Each die shows the points that it gains now. Its number is lit on the space where it lands.",
        [_choice(position, move) for move in position.legal_moves()],
    )


def touched(before: States, move: str, after: States) -> list[str]:
    return [
        garden_spot(event.garden) for event in tried(before, move)[1] if isinstance(event, Planted | Gusted)
    ]


def revealed(position: States) -> int:
    return sum(seat.rolls for seat in public_state(position).seats)
