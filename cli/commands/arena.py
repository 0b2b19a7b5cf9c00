"""meadowgym arena"""

from typing import TYPE_CHECKING, Any

import click

from ..options import with_game
from ..tournaments import with_results

if TYPE_CHECKING:
    from ...benchmarks import Results


@click.command("arena")
@with_game
@click.argument("agents", nargs=-1, required=True, metavar="AGENT AGENT...")
@click.option(
    "--games", default=1000, metavar="N", help="For each pair of agents; in Sour Solo, for each agent."
)
@with_results
def command(**values: Any) -> "Results":
    """Rank agents: every pair meets on the same deals, in every seat.

    GAME is dandelions, dreadful_meadows or sour_solo. An AGENT is a built-in agent such as greedy or
    mcts:simulations=2000, a run's folder, or file.py:Class.
    """
    from ...benchmarks import arena

    return arena(**values)
