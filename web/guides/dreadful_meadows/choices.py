"""The legal moves of Dreadful Meadows, each with its pieces in the picture."""

from collections.abc import Sequence

from ....envs import States
from ....envs.dreadful_meadows import events as ev
from ....envs.dreadful_meadows.picture import card_spot, market_spot, patch_spot
from ....envs.dreadful_meadows.public import KIND_OF, Cell, parse_cell, public_state
from ....envs.engine.events import Event
from ....envs.words.parts import Preview
from .. import Choice
from . import icons

_OBVIOUS = ("pay", "feed", "card", "withhold")  # small steps, of which the badge tells enough


def choice_of(preview: Preview, seat: int, cells: Sequence[Cell]) -> Choice:
    """`cells` are those of the mover's Patches, in the order placed."""
    move, events = preview.move, preview.events
    verb, _, target = move.partition(" ")
    spots = [market_spot(int(target))] if verb == "buy" else _spots(seat, cells, events[:1])
    if verb == "pay":
        spots = [patch_spot(seat, parse_cell(target))]
    grown = [patch_spot(seat, cells[event.patch]) for event in events if isinstance(event, ev.Grew)]
    icon = icons.CANDY[KIND_OF[target]] if target in KIND_OF else ""
    badges = dict.fromkeys(spots, preview.badge)
    return Choice(move, preview.label, preview.detail, badges, grown, verb, icon, verb in _OBVIOUS)


def _spots(seat: int, cells: Sequence[Cell], events: Sequence[Event]) -> list[str]:
    """The pieces that these events name."""
    spots = []
    for event in events:
        match event:
            case ev.Placed(x, y, _):
                spots.append(patch_spot(seat, (x, y)))
            case ev.Filled(card, _, _):
                spots.append(card_spot(card))
            case _ if hasattr(event, "patch"):
                spots.append(patch_spot(seat, cells[event.patch]))
    return spots


def touched(before: States, events: Sequence[Event]) -> list[str]:
    seat = int(before.seats[0])
    return _spots(seat, list(public_state(before).seats[seat].patches), events[:1])
