"""meadowgym eval"""

from pathlib import Path
from typing import Any

import click

from ...benchmarks import Results, evaluate
from ...envs import read_positions
from ..options import POSITIONS, with_game
from ..tournaments import with_results


@click.command("eval")
@click.option(
    "--agent",
    required=True,
    metavar="SPEC",
    help="A built-in agent, a run's folder, a folder from train --seeds, file.py:Class, "
    "or llm:model=NAME,url=URL.",
)
@click.option(
    "--opponent",
    metavar="SPEC",
    help="In a multiplayer game, it plays all the other seats (greedy by default). "
    "In a single-player game, it plays the same deals separately, for comparison.",
)
@click.option("--games", default=1000, metavar="N", help="Rounded up to whole deals.")
@POSITIONS
@with_game
@with_results(Results)
def command(positions: Path | None, **values: Any) -> Results:
    """Measure one agent, in every seat of the same deals."""
    return evaluate(positions=read_positions(positions) if positions else None, **values)
