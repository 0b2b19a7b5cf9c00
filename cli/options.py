"""The arguments that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from .. import envs
from ..envs.registry import Option, options_of
from ..envs.util.checks import listing
from ..games import TITLES


def _names(text: str) -> list[str]:
    return [name.strip().lower() for name in text.split(",")]


def _counts(text: str) -> list[int]:
    if not all(name.isdecimal() for name in _names(text)):
        raise ValueError(f"expected whole numbers with commas between them, not {text!r}")
    return [int(name) for name in _names(text)]


_KINDS: dict[str, tuple[Any, str]] = {  # how each kind of option is read, and shown in the help
    "number": (int, "N"),
    "numbers": (_counts, "A,B,..."),
    "choice": (str.lower, "NAME"),
    "choice_a_seat": (_names, "A,B,..."),
    "deck": (str, "DECK"),
}


def _flag(option: Option) -> Callable[[Callable[..., None]], Callable[..., None]]:
    titles = [title for game, title in TITLES.items() if option in options_of(game)]
    owners = f"{listing(titles)}: " if len(titles) < len(TITLES) else ""
    choices = [*option.choices, "or a spreadsheet's file"] if option.kind == "deck" else option.choices
    text = owners + option.help + (f" From {listing(choices)}." if choices else "")
    kind, metavar = _KINDS[option.kind]
    return click.option(f"--{option.name.replace('_', '-')}", type=kind, metavar=metavar, help=text)


def with_game(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the argument GAME and every game option, and pass it the result as `game`."""
    options = {option.name: option for game in TITLES for option in options_of(game)}

    @functools.wraps(function)
    def command(game: str, **values: Any) -> None:
        given = {name: values.pop(name) for name in options}
        function(game=envs.game(game, **given), **values)

    decorated: Callable[..., None] = command
    for option in reversed(options.values()):
        decorated = _flag(option)(decorated)
    return click.argument("game", type=click.Choice(list(TITLES)), metavar="GAME")(decorated)
