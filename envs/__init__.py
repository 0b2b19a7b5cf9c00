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
    """Make a PettingZoo AEC env, in which the caller plays every seat.

    Args:
        game: A game's name, or a game from `envs.game`.
        split: `"train"`, `"validation"` or `"test"`.
        observation: `"int8"` or `"raw"` for unscaled values as int8 or as float32, or `"float32"` for values
            multiplied by `layout.scale`.
        infos: `"full"`, or `"numeric"` for the same numeric keys on every step.
        max_cycles: Truncate a game after `max_cycles * players` moves. None means no limit.
        record: The path of a file to which each finished game's record is appended, or None.
        render_mode: `"ansi"`, `"rgb_array"`, `"human"` or None.
        **options: The game's options, as in `envs.game`.

    Returns:
        The env. Call its `reset` first.

    Raises:
        ValueError: An argument or an option is invalid.
        OSError: The `record` file cannot be written.
    """
    from .adapters.aec import MeadowAECEnv

    return MeadowAECEnv(game, **options)


def text(game: str | Game, /, **options: Any) -> "TextEnv":
    """Make a text env, in which a language model plays by replying to prompts.

    Args:
        game: A game's name, or a game from `envs.game`.
        opponent: Who plays the other seats: an agent, an agent spec such as `"greedy"`, or a function from
            chat messages to text. None means random play.
        seat: The model's seat as an integer, or `"all"` to reply for every seat. With None, the seat rotates
            from game to game.
        adviser: An agent that has `values`, or its spec, or None. Each move is then charged the value of the
            adviser's best move minus the value of the move played.
        penalty: The reward that one unit of charge costs, from 0 to 1,000,000. None means 1. It needs an
            `adviser`.
        tool: If True, the prompts tell the model to call the tool `play`. If False, they tell it to end its
            reply with a move.
        split: `"train"`, `"validation"` or `"test"`.
        **options: The game's options, as in `envs.game`.

    Returns:
        The env. Call its `reset` first.

    Raises:
        ValueError: An argument or an option is invalid, there is no seat for `opponent`, or the adviser is
            clairvoyant or gives no values.
        TypeError: `opponent` is not an agent, a spec or a function.
    """
    from .words.env import TextEnv

    return TextEnv(game, **options)


def register_openspiel() -> None:
    """Register the games with OpenSpiel, for `pyspiel.load_game`. Calling it again does nothing.

    Their names are `meadowgym_dandelions`, `meadowgym_dreadful_meadows` and `meadowgym_sour_solo`.

    Raises:
        ImportError: The `openspiel` extra is not installed.
    """
    require("openspiel")
    from .adapters.openspiel import register

    register()


def _svg(states: States) -> str:
    from .drawing import svg

    return svg(states)


States._svg = _svg
States._write_position, States._parse_positions = write_position, parse_positions
