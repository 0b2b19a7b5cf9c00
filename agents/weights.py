"""Learned agents on disk: plain arrays in an .npz file, with a JSON header. Nothing is unpickled."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..envs.base import Game
from ..envs.core import Array
from ..envs.files import PathLike, replacing

FORMAT = 1
FILE_NAME = "agent.npz"  # in a run's folder
SHIPPED = Path(__file__).parent / "shipped"
_HEADER = "header"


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


def save_weights(weights: Weights, path: PathLike) -> None:
    names = ("kind", "env", "players", "options", "network", "training")
    header = {"format": FORMAT} | {name: getattr(weights, name) for name in names}
    arrays: dict[str, Any] = {_HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8), **weights.arrays}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays)


def load_weights(path: PathLike) -> Weights:
    """Read a weights file, or the one in a run's folder."""
    path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    header = json.loads(arrays.pop(_HEADER).tobytes())
    if header.pop("format") != FORMAT:
        raise ValueError(f"{path}: not weights of format {FORMAT}")
    return Weights(arrays=arrays, source=str(path), **header)


def shipped_weights(kind: str, game: Game) -> Weights:
    """The package's weights for a game: those for its player count, or else those for all counts."""
    path = SHIPPED / f"{kind}-{game.name}-{game.players}.npz"
    return load_weights(path if path.exists() else SHIPPED / f"{kind}-{game.name}.npz")
