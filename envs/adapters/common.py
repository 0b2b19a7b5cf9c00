"""What all the envs share."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ..engine.core import NOBODY
from ..engine.game import Game
from ..util.checks import MAX_SEED

Info = dict[str, Any]
NO_GAME = "no game is waiting for a move: call reset() first"


def observation_box(game: Game) -> Box:
    return Box(game.layout.low, game.layout.high, dtype=np.int8)


def fresh_seed(generator: np.random.Generator | None = None) -> int:
    """A seed for an env that was given none."""
    return int(np.random.default_rng(generator).integers(MAX_SEED))


def final_info(outcome: dict[str, Any], seat: int) -> Info:
    """A finished game's outcome, as one seat is told it.

    Libraries stack infos into arrays, so nothing in one is None and no list varies in length.
    """
    info = outcome.copy()
    info["points"] = outcome["points"][seat]
    info["seat"] = seat
    info["score"] = outcome["scores"][seat]
    info["is_success"] = seat in info.pop("winners")
    info["forfeit"] = info.pop("forfeiter", NOBODY) == seat
    if "award" in info:
        info["award"] = info["award"] or ""
    return info
