"""Dandelions for Python: options, notation and records."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..engine.core import Array, State
from ..engine.game import Game, RecordedChance
from ..util.checks import sequence, whole_number
from . import observation
from .recorded_chance import Rolls, chance_keys
from .state import GARDEN_POINTS, GARDENS, NUM_ACTIONS, OFF_TRACK, SEATS, STATE, WAYS

DEFAULT_TRACK = (5, 4, 3, 2, 1)
_WAY_TEXT = ("", " cw", " ccw")
_POINTS = np.array(GARDEN_POINTS)


def _checked_track(track: object) -> list[int]:
    most = observation.MAX_SPACES
    counts = [whole_number("a garden's spaces", n, 1, most) for n in sequence("track", track, "five counts")]
    if len(counts) != GARDENS or sum(counts) > most:
        raise ValueError(f"track must be {GARDENS} counts that add up to at most {most}, not {counts!r:.60}")
    return counts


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

    def option_fields(self) -> dict[str, Any]:
        return {"track": self.options["track"]}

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

    def record_keys(self, history: Array) -> dict[str, Any]:
        return {"players": self.players, "track": self.options["track"], **chance_keys(history)}

    @classmethod
    def record_options(cls, record: Mapping[str, Any]) -> dict[str, Any]:
        return {"players": record.get("players"), "track": record.get("track")}

    def recorded_chance(self, record: Mapping[str, Any]) -> RecordedChance:
        return Rolls(self.template, record)
