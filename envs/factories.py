"""Start games by name."""

import os
import warnings
from collections.abc import Iterable
from typing import Any

from . import registry
from .engine.batch import Batch
from .engine.deals import Deal
from .engine.game import Game
from .engine.states import States, check_room_to_step
from .records.recorder import Recorder


def batch(
    game: str | Game,
    games: int | Iterable[Deal],
    /,
    *,
    seed: int = 0,
    split: str = "train",
    autoreset: bool = True,
    copy: bool = True,
    in_place: bool = False,
    threads: int | None = None,
    record: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Batch:
    """Start a number of games, or one for each of a list of deals.

    Without `autoreset`, a finished game stays as it is and ignores its actions. With `copy=False`,
    each step overwrites the arrays of the last; `in_place` then writes only what has changed in each
    observation, and makes them read-only. `record` names a file to which each finished game is added.
    Other keywords are the game's options.
    """
    rules = registry.game(game, **options)
    if isinstance(games, Iterable) and not isinstance(games, str):
        if (seed, split) != (0, "train"):
            warnings.warn(
                "seed and split have no effect on a list of deals, which name their own", stacklevel=2
            )
        check_room_to_step(rules, len(deals := list(games)))
        states = States(rules, deals, threads)
    else:
        states = States.lanes(rules, games, seed, split, threads)
    recorder = None if record is None else Recorder(record, len(states))
    return Batch(states, bool(autoreset), bool(copy), recorder, bool(in_place))
