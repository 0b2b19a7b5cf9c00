"""The arguments that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from .. import envs
from ..envs.base import REWARDS


def _names(text: str) -> list[str]:
    return [name.strip().lower() for name in text.split(",")]


def _counts(text: str) -> list[int]:
    if not all(name.isdecimal() for name in _names(text)):
        raise ValueError(f"expected whole numbers with commas between them, not {text!r}")
    return [int(name) for name in _names(text)]


_GAME_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "players": (int, "N", "Players at the table (2 by default)."),
    "track": (_counts, "A,B,C,D,E", "Dandelions: spaces in each garden."),
    "confectioners": (_names, "A,B,...", "Dreadful Meadows: one for each seat (drawn by default)."),
    "confectioner": (str.lower, "NAME", "Sour Solo: yours (drawn by default)."),
    "sour": (str.lower, "NAME", "Sour Solo: the opponent (drawn by default)."),
    "cards": (str, "DECK", "Meadows: standard, cheap, dear, blank, or a CSV, TSV or xlsx file."),
    "max_rounds": (int, "N", "Meadows: turns each before a game is truncated (200 by default)."),
    "reward": (click.Choice(REWARDS), "win|score", "What is paid."),
    "target": (int, "N", "Sour Solo: the score that wins (40 by default)."),
    "sour_nina_harvesters": (str, "any|yours", "Sour Solo: whose Harvesters give Sour Nina a turn."),
    "sour_leaf_penalty": (int, "N", "Sour Solo: a flat charge for an open card, in place of its VP."),
}


def with_game(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the argument GAME and every game option, and pass it the result as `game`."""

    @functools.wraps(function)
    def command(game: str, **values: Any) -> None:
        options = {name: values.pop(name) for name in _GAME_OPTIONS}
        function(game=envs.game(game, **options), **values)

    decorated: Callable[..., None] = command
    for name, (kind, metavar, text) in reversed(_GAME_OPTIONS.items()):
        decorated = click.option(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=text)(
            decorated
        )
    return click.argument("game", type=click.Choice(envs.GAMES), metavar="GAME")(decorated)
