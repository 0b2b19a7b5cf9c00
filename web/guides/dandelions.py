"""The guide to Dandelions."""

from ...envs import States
from ...envs.dandelions.narration import flight
from ...envs.dandelions.picture import badge, die_spot, garden_spot, space_spot
from ...envs.dandelions.public import PublicState, public_state
from ...envs.drawing.parts import counted, joined
from ...envs.drawing.vector import to_svg
from . import Choice, Cover, Prompt, tried

COVERS = {"dandelions": Cover("Plant eleven dice around five gardens.", (2, 3), to_svg(badge()))}


def _choice(old: PublicState, seat: int, move: str, new: PublicState) -> Choice:
    path = flight(old, move, new)
    gains = [after.score - before.score for before, after in zip(old.seats, new.seats, strict=True)]
    own = gains.pop(seat)
    label = f"Plant the {path.pips} in garden {old.gardens[path.garden].points}"
    preview = [space_spot(path.space), garden_spot(path.garden)]
    if path.gusted:
        label += (
            f", Gust {counted(path.gusted, 'die', 'dice')} to garden {old.gardens[path.gusted_to].points}"
        )
        preview.append(garden_spot(path.gusted_to))
    notes = [f"You {own:+}, {'rival' if len(gains) == 1 else 'rivals'} {joined([f'{n:+}' for n in gains])}."]
    notes += ["You Float past a pawn."] * path.floated + ["Puff: you reroll your hand."] * path.puffed
    spots = {die_spot(seat, path.pips): f"{own:+}", space_spot(path.space): str(path.pips)}
    return Choice(move, label, " ".join(notes), spots, preview)


def prompt(position: States) -> Prompt:
    table, seat = public_state(position), int(position.seats[0])
    trials = tried(position, list(position.legal_moves()))
    return Prompt(
        "Choose a die",
        "Each die shows the points that it gains now. Its number is lit on the space where it lands.",
        [_choice(table, seat, move, public_state(after)) for move, after in trials.items()],
    )


def touched(before: States, move: str, after: States) -> list[str]:
    path = flight(public_state(before), move, public_state(after))
    return [garden_spot(path.garden), garden_spot(path.gusted_to)]


def revealed(position: States) -> int:
    return sum(seat.rolls for seat in public_state(position).seats)
