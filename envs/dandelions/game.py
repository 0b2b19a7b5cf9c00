"""Dandelions for Python: options, notation and records."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..base import Game, Script
from ..checks import sequence, whole_number
from ..core import Array, State
from . import observation, rules
from .state import FACES, GARDEN_POINTS, GARDENS, NUM_ACTIONS, OFF_TRACK, SEATS, STATE, WAYS

DEFAULT_TRACK = (5, 4, 3, 2, 1)
_WAY_TEXT = ("", " cw", " ccw")
_POINTS = np.array(GARDEN_POINTS)


def _checked_track(track: object) -> list[int]:
    most = observation.MAX_SPACES
    counts = [whole_number("a garden's spaces", n, 1, most) for n in sequence("track", track, "five counts")]
    if len(counts) != GARDENS or sum(counts) > most:
        raise ValueError(f"track must be {GARDENS} counts that add up to at most {most}, not {counts!r:.60}")
    return counts


def hand_pips(state: State, seat: int) -> list[int]:
    """The dice in a seat's hand, lowest first."""
    pips: list[int] = np.repeat(np.arange(1, FACES + 1), state["hands"][seat]).tolist()
    return pips


class Dandelions(Game):
    name = "dandelions"
    grain = 2048

    def __init__(self, players: int = 2, track: Sequence[int] = DEFAULT_TRACK, reward: str = "win") -> None:
        self.players = whole_number("players", players, 2, SEATS)
        track = _checked_track(track)
        self.template = self._new_template(STATE, reward)
        self.template["track"], self.template["ends"] = track, np.cumsum(track)
        self.template["pawns"] = OFF_TRACK
        self.options = {"players": self.players, "track": track, "reward": reward}
        self.layout = observation.layout(self.players)
        self.num_actions = NUM_ACTIONS
        self.forfeit_score = -1

    def move_text(self, state: State, action: int) -> str:
        face, way = divmod(action, WAYS)
        return f"{face + 1}{_WAY_TEXT[way]}"

    def details(self, states: Array) -> list[dict[str, Any]]:
        seats, all_sprouts = range(self.players), (states["dice"] @ _POINTS).tolist()
        return [
            {
                "points": [{"sprout": sprouts[seat], "seed": scores[seat] - sprouts[seat]} for seat in seats],
                "ended_by": "dice",
            }
            for sprouts, scores in zip(all_sprouts, states["scores"].tolist(), strict=True)
        ]

    def record_keys(self, history: Sequence[State]) -> dict[str, Any]:
        rolls = [hand_pips(history[0], seat) for seat in range(self.players)]
        for before, after in itertools.pairwise(history):
            rolls += [
                hand_pips(after, int(seat)) for seat in np.flatnonzero(after["rolls"] != before["rolls"])
            ]
        return {"players": self.players, "track": self.options["track"], "rolls": rolls}

    @classmethod
    def record_options(cls, record: Mapping[str, Any]) -> dict[str, Any]:
        return {"players": record.get("players"), "track": record.get("track")}

    def script(self, record: Mapping[str, Any]) -> Script:
        return _Rolls(sequence("rolls", record.get("rolls"), "rolls"))


class _Rolls(Script):
    """Gives each seat that has just rolled the record's next roll."""

    def __init__(self, rolls: list[Any]) -> None:
        self._rolls = rolls
        self._given = np.zeros(SEATS, int)

    def begin(self, states: Array) -> None:
        self.after_move(states)

    def after_move(self, states: Array) -> None:
        state = states[0]
        for seat in np.flatnonzero(state["rolls"] != self._given):
            state["hands"][seat] = self._next_hand(int(state["hands"][seat].sum()))
            self._given[seat] += 1
            rules.hands_changed(states)

    def _next_hand(self, dice: int) -> Array:
        number = int(self._given.sum()) + 1
        if number > len(self._rolls):
            raise ValueError(f"rolls has {len(self._rolls)} rolls, but the game needs another")
        roll = sequence(f"roll {number}", self._rolls[number - 1], "dice")
        if len(roll) != dice:
            raise ValueError(f"roll {number} must have {dice} dice, not {len(roll)}")
        faces = [whole_number(f"a die in roll {number}", pips, 1, FACES) - 1 for pips in roll]
        return np.bincount(faces, minlength=FACES)
