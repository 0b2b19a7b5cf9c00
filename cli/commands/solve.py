"""meadowgym solve"""

from pathlib import Path
from typing import Any

import click

from ...agents.value.planner import DEFAULT_WIDTH
from ...benchmarks import Solutions, solve
from ...benchmarks.solving.search import DEFAULT_GAMES
from ...envs import read_positions
from ..options import POSITIONS, with_game
from ..tournaments import PATH, with_results


@click.command("solve")
@click.option("--games", default=DEFAULT_GAMES, metavar="N", help="How many deals to search.")
@click.option(
    "--width",
    default=DEFAULT_WIDTH,
    metavar="N",
    help="The budget: positions tried in each turn. The default takes a few seconds of one core a deal.",
)
@click.option("--weights", type=PATH, metavar="RUN", help="A td run whose network guides the search.")
@POSITIONS
@with_game
@with_results(Solutions)
def command(positions: Path | None, **values: Any) -> Solutions:
    """Find the best known play for deals of a single-player game, with the future in sight.

    Each score is a lower bound, which --record proves. With --target, a deal's search stops at its first win.
    """
    values["target"] = click.get_current_context().params["target"]  # `with_game` has taken it as an option
    return solve(positions=read_positions(positions) if positions else None, **values)
