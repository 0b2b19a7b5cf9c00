"""What the rest of a turn will bring after a move. The rules play it out on imagined draws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...drawing.parts import turn_of
from ...engine.events import Event, reported
from ...engine.states import States
from ...engine.view import View
from .. import events as ev
from ..game import Meadows

_FUTURES = 24  # that are imagined, where the draws matter


class Outlook(NamedTuple):
    """It takes the turn to end as soon as it can. It covers the Sour opponent's turns that follow."""

    sure: list[Event]  # they come whatever is drawn, though their kinds and cards may differ
    possible: list[Event]  # they come after some draws
    ends_game: bool
    may_grow: bool  # the player can still add a Patch or a Bonus, and so end the game first


def _play_out(position: States, turn: object) -> tuple[States, list[Event], bool]:
    assert isinstance(position.game, Meadows)
    runs, events, may_grow = position.game.actions, [], False
    while not position.done[0] and turn_of(position) == turn:
        legal = position.masks[0].copy()
        may_grow |= any(legal[runs[verb]].any() for verb in ("buy", "retrieve", "bonus"))
        legal[runs["buy"]] = False
        # The first action is `end` if that is legal, and Luna's first Bonus draws nothing.
        position, more = reported(position, int(np.argmax(legal)))
        events += more
    return position, events, may_grow


def _sure_part(events: Sequence[Event]) -> int | None:
    """A draw steers the game only if it fills a Sour stack, and her next turn comes before the player's."""
    taken = False
    for place, event in enumerate(events):
        taken |= isinstance(event, ev.SourTook)
        if taken and isinstance(event, ev.SourExtraTurn):
            return place + 1
    return None


def outlook(before: States, move: str, after: States, events: Sequence[Event]) -> Outlook:
    """For a move that is the turn's action, or follows it. `after` and `events` come from imagined draws."""
    turn = turn_of(before)
    end, later, may_grow = _play_out(after, turn)
    whole, possible = [*events, *later], []
    if (sure := _sure_part(whole)) is not None:
        futures = View(before).sample(1, _FUTURES)
        action = before.parse_move(move)
        for row in range(_FUTURES):
            after, events = reported(futures[row : row + 1], action)
            other = [*events, *_play_out(after, turn)[1]]
            possible += other[_sure_part(other) :]
    return Outlook(whole[:sure], possible, bool(end.done[0]), may_grow)
