"""The arguments that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from .. import envs
from ..envs.registry import READERS, Option, options_of
from ..envs.util.checks import listing
from ..envs.util.files import PathLike, check_writable_file, refuse_overwriting
from ..games import TITLES

_METAVARS = {
    "number": "N",
    "numbers": "A,B,...",
    "choice": "NAME",
    "choice_a_seat": "A,B,...",
    "deck": "DECK",
}


def _flag(option: Option) -> Callable[[Callable[..., None]], Callable[..., None]]:
    titles = [title for game, title in TITLES.items() if option in options_of(game)]
    owners = f"{listing(titles)}: " if len(titles) < len(TITLES) else ""
    choices = [*option.choices, "or a spreadsheet's file"] if option.kind == "deck" else option.choices
    text = owners + option.help + (f" From {listing(choices)}." if choices else "")
    kind, metavar = READERS[option.kind], _METAVARS[option.kind]
    return click.option(f"--{option.name.replace('_', '-')}", type=kind, metavar=metavar, help=text)


def _game_options() -> dict[str, Option]:
    return {option.name: option for game in TITLES for option in options_of(game)}


def with_game(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the argument GAME and every game option, and pass it the result as `game`.

    Positions have options of their own, so a command that takes them gets the name and the options as typed.
    """
    options = _game_options()

    @functools.wraps(function)
    def command(game: str, **values: Any) -> None:
        given = {name: values.pop(name) for name in options}
        if values.get("positions") is None:
            function(game=envs.game(game, **given), **values)
        else:
            function(game=game, **given, **values)

    command.__doc__ = f"{inspect.getdoc(function)}\n\nGAME is one of {listing(TITLES)}."
    decorated: Callable[..., None] = command
    for option in reversed(options.values()):
        decorated = _flag(option)(decorated)
    return click.argument("game", type=click.Choice(list(TITLES)), metavar="GAME")(decorated)


POSITIONS = click.option(
    "--positions",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Begin the games at these positions, equally often at each.",
)


def check_outputs(
    *outputs: PathLike | None, reads: Iterable[PathLike | None] = (), agents: Iterable[str | None] = ()
) -> None:
    """Before a command's work: each output can be written, and is none of its inputs.

    Those are the files that it `reads`, the files in the specs of `agents`, and any deck or positions.
    """
    from ..benchmarks.tournament.participants import files_of

    paths, typed = [Path(path) for path in outputs if path], click.get_current_context().params
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("the outputs must name different files")
    decks = [typed.get(name) for name, option in _game_options().items() if option.kind == "deck"]
    inputs = [
        *reads,
        *decks,
        typed.get("positions"),
        *(file for spec in agents if spec for file in files_of(spec)),
    ]
    refuse_overwriting(paths, (path for path in inputs if isinstance(path, str | Path)))
    for path in paths:
        check_writable_file(path)
