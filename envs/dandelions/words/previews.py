"""The legal moves of Dandelions, each with what it gains and what it sets off."""

from collections.abc import Sequence

from ...drawing.parts import counted, joined
from ...engine.events import Event
from ...engine.states import States
from ...words.parts import Preview, tried
from ..events import Floated, Gusted, Planted, Puffed
from ..state import GARDEN_POINTS


def _preview(before: States, move: str, after: States, events: Sequence[Event]) -> Preview:
    gains = [f"{gain:+}" for gain in (after.scores - before.scores)[0].tolist()]
    own = gains.pop(int(before.seats[0]))
    label, detail = "", f"You {own}, {'rival' if len(gains) == 1 else 'rivals'} {joined(gains)}."
    if floats := sum(isinstance(event, Floated) for event in events):
        detail += f" You Float past {counted(floats, 'pawn')}."
    for event in events:
        match event:
            case Planted(pips, _, garden):
                label = f"Plant the {pips} in garden {GARDEN_POINTS[garden]}"
            case Gusted(pips, dice, target):
                label += f", Gust {counted(dice, f'rival {pips}')} to garden {GARDEN_POINTS[target]}"
            case Puffed():
                detail += " Puff: you reroll your hand."
    return Preview(move, label, detail + " This ends the game." * bool(after.done[0]), own, after, events)


def previews(position: States) -> list[Preview]:
    return [_preview(position, *trial) for trial in tried(position)]
