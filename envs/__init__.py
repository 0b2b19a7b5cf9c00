"""The games, the batch engine and game records."""

if __name__ != "meadowgym.envs":
    # A second copy of these modules would compile kernels against the wrong types.
    raise ImportError("this folder is part of a package: write `from meadowgym import envs`")

from .base import Game, IllegalMoveError
from .batches import Batch, StepResult, batch
from .deals import Deal
from .record_files import read_records, write_records
from .records import make_record, replay
from .registry import GAMES, game
from .states import States
from .view import View

__all__ = [
    "GAMES",
    "Batch",
    "Deal",
    "Game",
    "IllegalMoveError",
    "States",
    "StepResult",
    "View",
    "batch",
    "game",
    "make_record",
    "read_records",
    "replay",
    "write_records",
]
