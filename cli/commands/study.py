"""meadowgym study"""

import itertools
from pathlib import Path
from typing import Any

import click

from ... import envs
from ...envs.util.checks import seed_number
from ...training.run.folder import RunFolder
from .. import tuning
from ..tournaments import PATH, with_seed_and_cores


def _tuning_run(first: Path, game: envs.Game, minutes: float) -> RunFolder:
    """The run for these cards and minutes, or a free folder for it. A run for any others is left alone."""
    for number in itertools.count(1):
        run = RunFolder(first if number == 1 else first.with_name(f"{first.name}-{number}"))
        if not run.files():
            break
        config = run.read_config()
        if (config.options.get("cards"), config.minutes) == (game.options["cards"], minutes):
            break
    return run


def _tuned_weights(out: Path, minutes: float, values: dict[str, Any]) -> Path:
    """Tune the value agent to the cards. Whatever the study would refuse is refused before the training."""
    from ...benchmarks.study.folder import TUNED, Request, StudyFolder
    from ...benchmarks.study.run import plan_for

    plan, seed = plan_for(values["size"], values["quick"], values["decks"]), seed_number(values["seed"])
    game, folder = envs.game("sour_solo", cards=values["cards"]), StudyFolder(out)
    folder.refuse_holding(values["cards"])
    run = _tuning_run(out / TUNED, game, minutes)
    if not values["overwrite"]:
        folder.refuse_replacing(Request(game, plan, seed, str(run.path)), new_weights=not run.agent.exists())
    return tuning.tune(game, "value", "shipped", run.path, minutes, seed=seed, threads=values["threads"])


@click.command("study")
@click.option("--out", required=True, type=PATH, metavar="DIR", help="Run again to resume.")
@click.option("--quick", is_flag=True, help="A rough study in a few minutes.")
@click.option(
    "--size", type=float, metavar="X", help="Scale the games: 1, the default, takes about 2 hours on 2 cores."
)
@click.option(
    "--cards", default="standard", metavar="DECK", help="A built-in deck, or a file of your own cards."
)
@click.option("--decks", type=int, metavar="N", help="Random decks on which to repeat it (100; 4 if quick).")
@click.option("--tune", type=float, metavar="MINUTES", help="First tune the value agent to the cards.")
@click.option("--weights", type=PATH, metavar="RUN", help="Use a td run that is tuned already.")
@click.option("--overwrite", is_flag=True, help="Replace a finished study that is larger or different.")
@with_seed_and_cores
def command(out: Path, tune: float | None, weights: Path | None, **values: Any) -> None:
    """Measure how hard Sour Solo is, and write report.html and tidy CSV."""
    from ...benchmarks.study import run_study

    if tune is not None:
        if weights is not None:
            raise ValueError("choose one of --tune and --weights")
        weights = _tuned_weights(out, tune, values)
    study = run_study(out, weights=weights, progress=True, **values)
    click.echo("\n".join([*study.summary, "", f"The report is {study.report}"]))
