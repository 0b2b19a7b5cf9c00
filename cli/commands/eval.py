"""meadowgym eval"""

from typing import TYPE_CHECKING, Any

import click

from ..options import with_game
from ..tournaments import with_results

if TYPE_CHECKING:
    from ...benchmarks import Results


@click.command("eval")
@click.option(
    "--agent", required=True, metavar="SPEC", help="A built-in agent, a run's folder or file.py:Class."
)
@click.option("--opponent", metavar="SPEC", help="Holds every other seat (greedy by default).")
@click.option("--games", default=1000, metavar="N", help="Rounded up to whole deals.")
@with_game
@with_results
def command(**values: Any) -> "Results":
    """Measure one agent, in every seat of the same deals.

    GAME is dandelions, dreadful_meadows or sour_solo. In Sour Solo, an opponent plays the same deals
    for comparison.
    """
    from ...benchmarks import evaluate

    return evaluate(**values)
