"""Learned agents on disk: plain arrays in an .npz file, with a JSON header. Nothing is unpickled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ...envs.engine.core import MAX_SEATS, Array
from ...envs.engine.game import Game
from ...envs.util.checks import sequence, whole_number
from ...envs.util.files import PathLike
from ...envs.util.formats import at, json_object
from .archives import demand_array, read_archive, write_archive

FORMAT = 1
FILE_NAME = "agent.npz"  # in a run's folder
_NAMES = ("kind", "env")
_OBJECTS = ("options", "network", "training")


@dataclass(frozen=True)
class Weights:
    kind: str  # the built-in agent that runs them: "ppo" or "value"
    env: str  # the env id, with its version
    players: list[int]  # the player counts that they can play
    options: dict[str, Any]  # the game's options in training, the deck among them
    arrays: dict[str, Array]
    network: dict[str, Any] = field(default_factory=dict)  # what the agent needs to read the arrays
    training: dict[str, Any] = field(default_factory=dict)  # command, cpu_seconds, steps
    source: str = ""  # where they were read from, for messages

    def check(self, kind: str, game: Game) -> None:
        """Refuse weights that were made for something else."""
        if self.kind != kind:
            raise ValueError(f"{self.source} holds {self.kind} weights, not {kind} weights")
        if self.env != game.env_id or game.players not in self.players:
            counts = " or ".join(map(str, self.players))
            raise ValueError(
                f"{self.source} was trained on {self.env} for {counts} players, "
                f"and cannot play {game.env_id} for {game.players}"
            )

    def array(self, name: str, shape: Sequence[int | None], dtype: DTypeLike = np.float32) -> Array:
        """An array that a kernel may trust. None in `shape` is any length above 0."""
        with at(self.source):
            return demand_array(self.arrays, name, shape, dtype)


def save_weights(weights: Weights, path: PathLike) -> None:
    header = {name: getattr(weights, name) for name in (*_NAMES, "players", *_OBJECTS)}
    write_archive(path, {"format": FORMAT} | header, weights.arrays)


def _fields(header: dict[str, Any]) -> dict[str, Any]:
    for name in _NAMES:
        if not isinstance(header.get(name), str) or not header[name].isprintable():
            raise ValueError(f"{name} must be a name, not {header.get(name)!r:.60}")
    counts = sequence("players", header.get("players"), "player counts")
    return {
        **{name: header[name] for name in _NAMES},
        "players": sorted({whole_number("a player count", count, 1, MAX_SEATS) for count in counts}),
        **{name: json_object(name, header.get(name)) for name in _OBJECTS},
    }


def load_weights(path: PathLike) -> Weights:
    """Read a weights file, or the one in a run's folder."""
    path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    header, arrays = read_archive(path, "weights file", FORMAT)
    with at(f"{path}: not the header of a weights file"):
        return Weights(arrays=arrays, source=str(path), **_fields(header))
