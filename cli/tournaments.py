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

from ..agents.llm.answers import kept_until_done
from ..benchmarks import ForfeitWarning
from ..benchmarks.statistics.plots import check_plot_path
from ..benchmarks.statistics.tables import table_suffix
from ..benchmarks.tournament.participants import unlabelled
from ..benchmarks.tournament.results import refuse_replacing_records, transcripts_beside
from ..envs.engine.deals import SPLITS
from .options import check_outputs

PATH = click.Path(path_type=Path)
PIECES = click.option(
    "--pieces", type=PATH, metavar="DIR", help="Save games here as they finish, and resume."
)
_RUN = (
    click.option("--seed", default=0, metavar="S", help="Fixes the deals and the agents' random choices."),
    click.option("--threads", type=int, metavar="N", help="Cores to use (all by default)."),
    click.option("--ray", metavar="local|ADDRESS", help="Play on Ray: a private one, or a cluster."),
)
_CONTEST = (
    click.option("--split", type=click.Choice(SPLITS), default="test", help="Where the deals come from."),
    click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table."),
    PIECES,
    *_RUN,
)
# Each flag for a file: the method of the results that writes it, and its help.
_OUTPUTS = {
    "csv": ("save_csv", "Write the figures as CSV."),
    "scores": ("save_scores", "Write each game's raw scores as CSV."),
    "table": ("save_table", "Write the standings as Markdown (.md) or LaTeX (.tex)."),
    "record": (
        "save_records",
        "Write every game as a record, with any language model's transcripts beside it.",
    ),
    "plot": ("save_plot", "Draw the results: .png, .svg or .pdf."),
}


def _decorated(function: Callable[..., None], options: tuple[Any, ...]) -> Callable[..., None]:
    return functools.reduce(lambda done, option: option(done), reversed(options), function)


def with_seed_and_cores(function: Callable[..., None]) -> Callable[..., None]:
    return _decorated(function, _RUN)


def with_results(kind: type[Any]) -> Callable[[Callable[..., Any]], Callable[..., None]]:
    """Give a command the options of a contest, and print and save the results that it returns."""
    flags = [flag for flag, (method, _) in _OUTPUTS.items() if hasattr(kind, method)]
    options = [click.option(f"--{flag}", type=PATH, metavar="FILE", help=_OUTPUTS[flag][1]) for flag in flags]
    if "record" in flags:
        options.append(click.option("--overwrite", is_flag=True, help="Let --record replace a file."))

    def decorate(function: Callable[..., Any]) -> Callable[..., None]:
        @functools.wraps(function)
        @kept_until_done()
        def command(as_json: bool, overwrite: bool = False, **values: Any) -> None:
            paths = {flag: path for flag in flags if (path := values.pop(flag))}
            specs = [values.get("agent"), values.get("opponent"), *values.get("agents", ())]
            if values.get("weights"):
                specs.append(f"value:weights={values['weights']}")
            # Whatever an agent prints must not spoil the JSON. Forfeits are reported below.
            with (
                redirect_stdout(sys.stderr),
                warnings.catch_warnings(action="ignore", category=ForfeitWarning),
            ):
                check_outputs(*paths.values(), agents=specs)
                games = [paths["record"]] if "record" in paths else []
                if any(str(unlabelled(spec)[1]).startswith("llm:") for spec in specs):
                    games += [transcripts_beside(path) for path in games]
                if overwrite and "record" not in paths:
                    raise ValueError("--overwrite is for --record, which was not given")
                for path in () if overwrite else games:
                    refuse_replacing_records(path)
                if "plot" in paths:
                    check_plot_path(paths["plot"])
                if "table" in paths:
                    table_suffix(paths["table"])
                results = function(progress=True, **values)
            click.echo(json.dumps(results.to_dict()) if as_json else str(results))
            for line in results._forfeit_lines() if as_json else ():
                click.echo(line, err=True)
            for flag, path in paths.items():
                permission = {"overwrite": overwrite} if flag == "record" else {}
                getattr(results, _OUTPUTS[flag][0])(path, **permission)

        return _decorated(command, (*options, *_CONTEST))

    return decorate
