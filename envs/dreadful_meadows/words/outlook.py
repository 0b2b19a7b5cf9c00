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
_AT_THE_TABLE = ev.Picked, ev.BonusPatch, ev.BonusCard, ev.Slid, ev.Refilled, ev.SourTook, ev.SourExtraTurn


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


class Outlooks:
    """For the moves of one position."""

    def __init__(self, position: States) -> None:
        self._position, self._turn = position, turn_of(position)
        self._possible: dict[tuple[object, ...], list[Event]] = {}

    def _after_other_draws(self, move: str) -> list[Event]:
        futures, action = View(self._position).sample(1, _FUTURES), self._position.parse_move(move)
        possible = []
        for row in range(_FUTURES):
            after, events = reported(futures[row : row + 1], action)
            whole = [*events, *_play_out(after, self._turn)[1]]
            possible += whole[_sure_part(whole) :]
        return possible

    def of(self, move: str, after: States, events: Sequence[Event]) -> Outlook:
        """For the turn's action, or a move that follows it. `after` and `events` come from imagined draws."""
        end, later, may_grow = _play_out(after, self._turn)
        whole, possible = [*events, *later], []
        if (sure := _sure_part(whole)) is not None:
            # Moves that differ only within the Meadow, such as a Harvester's sites, share their futures.
            alike = tuple((type(event), event) for event in whole if isinstance(event, _AT_THE_TABLE))
            if alike not in self._possible:
                self._possible[alike] = self._after_other_draws(move)
            possible = self._possible[alike]
        return Outlook(whole[:sure], possible, bool(end.done[0]), may_grow)
