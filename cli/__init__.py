"""The command line. Each command is a thin module with a click command named `command`."""

if __name__ != "meadowgym.cli":
    raise ImportError("this folder is part of a package: write `from meadowgym import cli`")

import difflib
import importlib
import os
import pkgutil
import sys

import click

from .. import __version__
from ..envs.util.extras import MissingExtraError
from . import commands

__all__ = ["main"]

_COMMANDS = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))
DEBUG_VARIABLE = "MEADOWGYM_DEBUG"


def _one_line(error: Exception) -> str:
    """Messages quote files, so they may hold line ends and a terminal's control codes."""
    text = str(error)
    if isinstance(error, MemoryError):
        text = f"out of memory: ask for fewer games or a smaller budget ({text or 'no details'})"
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in " ".join(text.splitlines()))


class _Commands(click.Group):
    """Imports only the command that is run, and turns bad input into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            command: click.Command = importlib.import_module(f".commands.{cmd_name}", __name__).command
            return command
        if not ctx.resilient_parsing and (close := difflib.get_close_matches(cmd_name, _COMMANDS, 1)):
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {close[0]!r}?")
        return None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (ValueError, OSError, MemoryError, MissingExtraError) as error:
            if isinstance(error, BrokenPipeError) or os.environ.get(DEBUG_VARIABLE):
                raise
            raise click.ClickException(_one_line(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def meadowgym() -> None:
    """Train, rank and play agents for Dandelions, Dreadful Meadows and Sour Solo."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a name that the terminal cannot show must not stop a command
            stream.reconfigure(errors="backslashreplace")
    meadowgym(sys.argv[1:], prog_name="meadowgym")
