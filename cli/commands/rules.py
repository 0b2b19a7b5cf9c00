"""meadowgym rules"""

import click

from ...envs import Game
from ...envs.words.rules import rules_text
from ..options import with_game


@click.command("rules")
@with_game
def command(game: Game) -> None:
    """Print a game's rules, for the options given, as Markdown."""
    click.echo(rules_text(game))
