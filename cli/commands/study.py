"""meadowgym study"""

from pathlib import Path
from typing import Any

import click

from ... import envs
from .. import tuning
from ..tournaments import PATH, with_seed_and_cores

_TUNED = "tuned"  # the training run's folder, inside the study's


@click.command("study")
@click.option("--out", required=True, type=PATH, metavar="DIR", help="Run again to resume.")
@click.option("--quick", is_flag=True, help="A rough study in a few minutes.")
@click.option(
    "--size", type=float, metavar="X", help="Scale the games: 1, the default, is under an hour on two cores."
)
@click.option(
    "--cards", default="standard", metavar="DECK", help="A built-in deck, or a file of your own cards."
)
@click.option("--decks", type=int, metavar="N", help="Random decks on which to repeat it (100; 4 if quick).")
@click.option("--tune", type=float, metavar="MINUTES", help="First tune the value agent to the cards.")
@click.option("--weights", type=PATH, metavar="RUN", help="Use a td run that is tuned already.")
@with_seed_and_cores
def command(out: Path, tune: float | None, weights: Path | None, **values: Any) -> None:
    """Measure how hard Sour Solo is, and write report.html and tidy CSV."""
    from ...benchmarks.study import run_study
    from ...benchmarks.study.run import claim_folder, plan_for

    if tune is not None:
        if weights is not None:
            raise ValueError("choose one of --tune and --weights")
        plan_for(values["size"], values["quick"], values["decks"])  # refuse a wrong one before the training
        game, choices = (
            envs.game("sour_solo", cards=values["cards"]),
            {n: values[n] for n in ("seed", "threads")},
        )
        weights = tuning.tune(game, "value", "shipped", claim_folder(out) / _TUNED, tune, **choices)
    study = run_study(out, weights=weights, progress=True, **values)
    click.echo("\n".join([*study.summary, "", f"The report is {study.report}"]))
