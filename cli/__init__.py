"""The command line. Each command is a thin module with a click command named `command`."""

import importlib
import os
import sys

import click

from .. import __version__
from ..envs.extras import MissingExtraError

__all__ = ["main"]

_COMMANDS = ("train", "eval", "arena", "hint", "replay", "play", "deck", "bench", "study", "soak")
DEBUG_VARIABLE = "MEADOWGYM_DEBUG"


class _Commands(click.Group):
    """Imports only the command that is run, and turns bad input into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f".{cmd_name}", __name__).command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (ValueError, OSError, MissingExtraError) as error:
            if isinstance(error, BrokenPipeError) or os.environ.get(DEBUG_VARIABLE):
                raise
            named = isinstance(error, OSError) and error.filename and error.strerror
            message = f"{error.filename}: {error.strerror}" if named and isinstance(error, OSError) else error
            raise click.ClickException(str(message)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def meadowgym() -> None:
    """Train, rank and play agents for Dandelions, Dreadful Meadows and Sour Solo."""


def main() -> None:
    meadowgym(sys.argv[1:], prog_name="meadowgym")
