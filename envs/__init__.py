"""The games, the batch engine and game records."""

if __name__ != "meadowgym.envs":
    # A second copy of these modules would compile kernels against the wrong types.
    raise ImportError("this folder is part of a package: write `from meadowgym import envs`")

from typing import TYPE_CHECKING, Any

from ..games import TITLES
from .adapters.tokens import Tokens
from .engine.batch import Batch, StepResult
from .engine.deals import Deal
from .engine.game import Game, IllegalMoveError
from .engine.states import States
from .engine.view import View
from .factories import batch
from .live.game import LiveGame
from .positions.files import read_positions, write_positions
from .positions.format import parse_positions, write_position
from .records.files import read_records, write_records
from .records.format import make_record, replay
from .registry import game
from .util.extras import require

if TYPE_CHECKING:
    from .adapters.aec import MeadowAECEnv
    from .words.env import TextEnv

__all__ = [
    "GAMES",
    "Batch",
    "Deal",
    "Game",
    "IllegalMoveError",
    "LiveGame",
    "States",
    "StepResult",
    "Tokens",
    "View",
    "aec",
    "batch",
    "game",
    "make_record",
    "read_positions",
    "read_records",
    "register_openspiel",
    "replay",
    "text",
    "write_positions",
    "write_records",
]

GAMES = tuple(TITLES)


def aec(game: str | Game, /, **options: Any) -> "MeadowAECEnv":
    """The PettingZoo env, with any version of PettingZoo. Keywords are its own, and the game's options."""
    from .adapters.aec import MeadowAECEnv

    return MeadowAECEnv(game, **options)


def text(game: str | Game, /, **options: Any) -> "TextEnv":
    """The text env, for a language model. Keywords are its own, and the game's options."""
    from .words.env import TextEnv

    return TextEnv(game, **options)


def register_openspiel() -> None:
    """Give OpenSpiel each game, as `meadowgym_NAME`."""
    require("openspiel")
    from .adapters.openspiel import register

    register()


def _svg(states: States) -> str:
    from .drawing import svg

    return svg(states)


States._svg = _svg
States._write_position, States._parse_positions = write_position, parse_positions
