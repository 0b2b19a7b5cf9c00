"""What the commands that play many games share: where they run, and where their results go."""

import functools
import json
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from ..benchmarks import ForfeitWarning, Results
from ..benchmarks.statistics.plots import check_plot_path
from ..envs.engine.deals import SPLITS
from .options import check_outputs

PATH = click.Path(path_type=Path)
PIECES = click.option(
    "--pieces", type=PATH, metavar="DIR", help="Save games here as they finish, and resume."
)
_RUN = (
    click.option("--seed", default=0, metavar="S", help="Fixes the deals and the agents' own chance."),
    click.option("--threads", type=int, metavar="N", help="Cores to use (all by default)."),
    click.option("--ray", metavar="local|ADDRESS", help="Play on Ray: a private one, or a cluster."),
)
_CONTEST = (
    click.option("--split", type=click.Choice(SPLITS), default="test", help="Where the deals come from."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table."),
    click.option("--csv", type=PATH, metavar="FILE", help="Write a row an agent."),
    click.option("--plot", type=PATH, metavar="FILE", help="Draw the results: .png, .svg or .pdf."),
    click.option("--record", type=PATH, metavar="FILE", help="Write every game as a record."),
    PIECES,
    *_RUN,
)


def _decorated(function: Callable[..., None], options: tuple[Any, ...]) -> Callable[..., None]:
    return functools.reduce(lambda done, option: option(done), reversed(options), function)


def with_seed_and_cores(function: Callable[..., None]) -> Callable[..., None]:
    return _decorated(function, _RUN)


def with_results(function: Callable[..., Results]) -> Callable[..., None]:
    """Give a command the options of a contest, and print and save the results that it returns."""

    @functools.wraps(function)
    def command(
        as_json: bool, csv: Path | None, plot: Path | None, record: Path | None, **values: Any
    ) -> None:
        specs = [values.get("agent"), values.get("opponent"), *values.get("agents", ())]
        # Whatever an agent prints must not spoil the JSON. Forfeits are reported below.
        with redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore", category=ForfeitWarning):
            check_outputs(csv, plot, record, agents=specs)
            if plot:
                check_plot_path(plot)
            results = function(progress=True, **values)
        click.echo(json.dumps(results.to_dict()) if as_json else str(results))
        for line in results._forfeit_lines() if as_json else ():
            click.echo(line, err=True)
        for path, save in {
            csv: results.save_csv,
            record: results.save_records,
            plot: results.save_plot,
        }.items():
            if path:
                save(path)

    return _decorated(command, _CONTEST)
