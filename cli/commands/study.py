"""meadowgym study"""

from pathlib import Path
from typing import Any

import click

from ... import envs
from ..tournaments import PATH, with_seed_and_cores

_TUNED = "tuned"  # the training run's folder, inside the study's
_GENTLE = {"learning_rate": 0.002, "building_bonus": 0.0}  # the defaults would undo what the network knows


def _tune(out: Path, cards: str, minutes: float, seed: int, threads: int | None) -> Path:
    """Train the shipped value agent further on these cards, or go on with a run that was cut short."""
    from ...benchmarks.study.run import claim_folder
    from ...training import train
    from ...training.run.folder import RunFolder

    game = envs.game("sour_solo", cards=cards)
    folder = claim_folder(out) / _TUNED
    start: dict[str, Any] = {"algo": "td", "seed": seed, "init": "shipped", "settings": _GENTLE}
    if RunFolder(folder).files():
        start = {"resume": True}
    return train(game, out=folder, minutes=minutes, threads=threads, **start).folder


@click.command("study")
@click.option("--out", required=True, type=PATH, metavar="DIR", help="Run again to resume.")
@click.option("--quick", is_flag=True, help="A rough study in about a minute.")
@click.option(
    "--size", type=float, metavar="X", help="Scale the games: 1, the default, is half an hour on two cores."
)
@click.option(
    "--cards", default="standard", metavar="DECK", help="A built-in deck, or a file of your own cards."
)
@click.option("--tune", type=float, metavar="MINUTES", help="First tune the value agent to the cards.")
@click.option("--weights", type=PATH, metavar="RUN", help="Use a td run that is tuned already.")
@with_seed_and_cores
def command(out: Path, tune: float | None, weights: Path | None, **values: Any) -> None:
    """Measure how hard Sour Solo is, and write report.html and tidy CSV."""
    from ...benchmarks.study import run_study
    from ...benchmarks.study.run import plan_for

    if tune is not None:
        if weights is not None:
            raise ValueError("choose one of --tune and --weights")
        plan_for(values["size"], values["quick"])  # refuse a wrong size before the training
        weights = _tune(out, values["cards"], tune, values["seed"], values["threads"])
    study = run_study(out, weights=weights, progress=True, **values)
    click.echo(f"{study}\n\nThe report is {study.report}")
