"""The key of a Dandelions record that fixes its chance: `rolls`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..engine.core import RUNNING, Array
from ..engine.game import RecordedChance
from ..util.checks import sequence, whole_number
from . import rules
from .public import pips_of
from .state import DICE, FACES


def chance_keys(history: Array, earlier: Array | int = 0) -> dict[str, Any]:
    """`earlier` is how often each seat had rolled before the record begins."""
    moves, seats = np.nonzero(np.diff(history["rolls"], axis=0, prepend=earlier))
    return {"rolls": list(map(pips_of, history["hands"][moves, seats]))}


def give_roll(states: Array, seat: int, roll: list[int]) -> None:
    """Put these pips in place of what the engine has just rolled for a seat."""
    states["hands"][0, seat] = np.bincount(roll, minlength=FACES + 1)[1:]
    rules.hands_changed(states)


def _roll(number: int, dice: object) -> list[int]:
    name = f"roll {number}"
    return sorted(whole_number(f"a die in {name}", pips, 1, FACES) for pips in sequence(name, dice, "dice"))


class Rolls(RecordedChance):
    """Gives each seat that has just rolled the record's next roll.

    A record that stops early may keep the rolls of later moves, so that cutting `moves` is enough to rewind.
    """

    def __init__(self, start: Array, record: Mapping[str, Any]) -> None:
        """`start` is the template, or the position that the record begins at, whose hands are rolled."""
        players, rolls = int(start["players"][0]), sequence("rolls", record.get("rolls"), "rolls")
        least = 0 if start["from_position"][0] else players
        if not least <= len(rolls) <= players * DICE:
            raise ValueError(
                f"rolls must have {least} to {players * DICE} rolls for {players} players, not {len(rolls)}"
            )
        self._rolls = [_roll(number, dice) for number, dice in enumerate(rolls, 1)]
        self._rolled, self._used = start["rolls"][0].copy(), 0
        self.in_sight = self._rolls[:players]

    def begin(self, states: Array) -> None:
        self.after_move(states)

    def after_move(self, states: Array) -> None:
        state = states[0]
        for seat in np.flatnonzero(state["rolls"] != self._rolled).tolist():
            give_roll(states, seat, self._next_roll(int(state["hands"][seat].sum())))
            self._rolled[seat] += 1
            self._used += 1
        if state["status"] != RUNNING and self._used < len(self._rolls):
            raise ValueError(f"the game ends after {self._used} rolls, but rolls has {len(self._rolls)}")

    def _next_roll(self, dice: int) -> list[int]:
        number = self._used + 1
        if number > len(self._rolls):
            raise ValueError(f"this Puff needs roll {number}, but rolls has only {len(self._rolls)}")
        roll = self._rolls[number - 1]
        if len(roll) != dice:
            raise ValueError(f"roll {number} must have {dice} dice, not {len(roll)}")
        return roll
