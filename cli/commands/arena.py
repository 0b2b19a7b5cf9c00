"""meadowgym arena"""

from pathlib import Path
from typing import Any

import click

from ...benchmarks import Results, arena
from ...envs import read_positions
from ..options import POSITIONS, with_game
from ..tournaments import with_results


@click.command("arena")
@POSITIONS
@with_game
@click.argument("agents", nargs=-1, required=True, metavar="AGENT AGENT...")
@click.option(
    "--games", default=1000, metavar="N", help="For each pair of agents; in Sour Solo, for each agent."
)
@with_results(Results)
def command(positions: Path | None, **values: Any) -> Results:
    """Rank agents: every pair meets on the same deals, in every seat.

    An AGENT is a built-in agent such as greedy or mcts:simulations=2000, a run's folder, a folder from
    train --seeds, file.py:Class, or llm:model=NAME,url=URL. It may have a label: mine=runs/a.
    """
    return arena(positions=read_positions(positions) if positions else None, **values)
