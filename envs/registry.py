"""Make a declared game by its name and options."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ..games import TITLES
from .engine.game import REWARDS, Game
from .engine.parts import Part
from .util.checks import listing, one_of


class Option(NamedTuple):
    """A parameter of a game's class, as the command line and the table offer it."""

    name: str
    kind: Literal["number", "numbers", "choice", "choice_a_seat", "deck"]
    help: str
    choices: Sequence[str] = ()  # a deck may also be a file, or rows


def _names(text: str) -> list[str]:
    return [name.strip().lower() for name in text.split(",")]


def _counts(text: str) -> list[int]:
    if not all(name.isdecimal() for name in _names(text)):
        raise ValueError(f"expected whole numbers with commas between them, not {text!r}")
    return [int(name) for name in _names(text)]


READERS: dict[str, Callable[[str], Any]] = {  # from text to a value, for each kind of option
    "number": int,
    "numbers": _counts,
    "choice": str.lower,
    "choice_a_seat": _names,
    "deck": str,
}
PLAYERS = Option("players", "number", "Players at the table (2 by default).")
REWARD = Option("reward", "choice", "What is paid.", REWARDS)

_RULES = Part[type[Game]]("rules")
_OPTIONS = Part[Sequence[Option]]("options")


def game_class(name: str) -> type[Game]:
    return _RULES.of(one_of("game", name, TITLES))


def options_of(name: str) -> Sequence[Option]:
    return _OPTIONS.of(name) if _OPTIONS.is_in(one_of("game", name, TITLES)) else ()


def game(name: str | Game, /, **options: Any) -> Game:
    """Make a game: the rules with a fixed set of options.

    Args:
        name: `"dandelions"`, `"dreadful_meadows"` or `"sour_solo"`. Given a game instead, `options` override
            that game's options.
        **options: The game's options, such as `players` or `cards`. Each game's page lists them. An option
            whose value is None counts as not given.

    Returns:
        The game. `envs.batch`, `envs.aec` and the other ways to start games accept it in place of a name.

    Raises:
        ValueError: The name, an option, an option's value or a deck file is invalid.
    """
    options = {option: value for option, value in options.items() if value is not None}
    if isinstance(name, Game):
        return game(name.name, **name.revised(options)) if options else name
    kind = game_class(name)
    valid = inspect.signature(kind).parameters
    for option in options:
        if option not in valid:
            raise ValueError(f"{name} has no option {option!r:.60}; its options are {listing(valid)}")
    return kind(**options).sealed()


def refuse_files(name: str, options: Mapping[str, object]) -> None:
    """Call this on options that came from a file or a request, which must never make us open another file."""
    for option in options_of(name):
        value = options.get(option.name)
        if option.kind == "deck" and isinstance(value, str) and value not in option.choices:
            raise ValueError(
                f"{option.name} must be one of {listing(option.choices)}, or rows, not {value!r:.60}"
            )


def flag_text(value: Any) -> str:
    if isinstance(value, list):
        return "YOUR_DECK" if any(isinstance(item, list) for item in value) else ",".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) and float(f"{value:g}") == value else str(value)


def flags_for(game: Game) -> list[str]:
    """The command line's words for those of a game's options that are not its defaults."""
    usual = type(game)().options
    changed = {name: value for name, value in game.options.items() if value != usual[name]}
    return [
        word for name, value in changed.items() for word in (f"--{name.replace('_', '-')}", flag_text(value))
    ]
