"""meadowgym puzzles"""

import json
import sys
import warnings
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ...agents.llm.answers import kept_until_done
from ...benchmarks import puzzles
from ...benchmarks.puzzles.files import file_of
from ...benchmarks.puzzles.making import DEFAULT_COUNT, DEFAULT_SEED
from ...envs import Game
from ...envs.engine.deals import SPLITS
from ..options import check_outputs, with_game

_PATH = click.Path(path_type=Path)
_FOR_SCORING, _FOR_MAKING = ("agent", "source", "first", "as_json", "csv"), ("count", "split", "overwrite")


def _refuse_given(names: tuple[str, ...], reason: str) -> None:
    context = click.get_current_context()
    for parameter in context.command.params:
        if (
            parameter.name in names
            and context.get_parameter_source(parameter.name) != ParameterSource.DEFAULT
        ):
            raise click.UsageError(f"{parameter.opts[0]} {reason}")


def _make(game: Game, path: Path, overwrite: bool, **settings: Any) -> None:
    check_outputs(path)
    if path.is_file() and path.stat().st_size and not overwrite:
        raise FileExistsError(f"{path} already exists: choose another name, or replace it with --overwrite")
    made = puzzles.make(game, progress=True, **settings)
    made.save(path)
    kinds = ", ".join(
        f"{count:,} {kind}" for kind, count in Counter(each.kind for each in made.puzzles).items()
    )
    click.echo(f"Wrote {len(made):,} puzzles ({kinds}) to {path}, with the digest {made.digest}.")


@kept_until_done()
def _score(
    game: Game, agent: str, source: str | None, as_json: bool, csv: Path | None, **settings: Any
) -> None:
    typed = click.get_current_context().params  # the options that were not typed are the set's
    options = {name: value for name, value in game.options.items() if typed.get(name) is not None}
    # Whatever an agent prints must not spoil the JSON. Illegal answers are reported below.
    with (
        redirect_stdout(sys.stderr),
        warnings.catch_warnings(action="ignore", category=puzzles.IllegalAnswerWarning),
    ):
        check_outputs(csv, reads=[source and file_of(source)], agents=[agent])
        results = puzzles.score(game.name, agent, set=source, progress=True, **settings, **options)
    click.echo(json.dumps(results.to_dict()) if as_json else str(results))
    if as_json and results.illegal:
        click.echo(results._illegal_line(), err=True)
    if csv:
        results.save_csv(csv)


@click.command("puzzles")
@click.option("--agent", metavar="SPEC", help="The agent to score: any that eval takes.")
@click.option("--set", "source", metavar="NAME|FILE", help="The puzzles (the newest shipped set by default).")
@click.option("--first", type=int, metavar="N", help="Ask only N puzzles, with the themes evenly mixed.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every answer, in place of the table.")
@click.option("--csv", type=_PATH, metavar="FILE", help="Write the figures as CSV.")
@click.option("--make", type=_PATH, metavar="FILE", help="Make a set for these options, and write it here.")
@click.option("--count", default=DEFAULT_COUNT, metavar="N", help="The puzzles to make.")
@click.option("--split", type=click.Choice(SPLITS), default="test", help="Where --make takes its deals from.")
@click.option("--overwrite", is_flag=True, help="Let --make replace a file.")
@click.option(
    "--seed",
    type=int,
    metavar="S",
    help=f"Fixes the agent's random choices (0 by default), or the deals of --make ({DEFAULT_SEED}).",
)
@click.option("--threads", type=int, metavar="N", help="Cores to use (all by default).")
@with_game
def command(game: Game, make: Path | None, seed: int | None, threads: int | None, **values: Any) -> None:
    """Score an agent on positions whose answers are known, or make a set of them."""
    shared: dict[str, Any] = {"threads": threads} | ({} if seed is None else {"seed": seed})
    if make is not None:
        _refuse_given(_FOR_SCORING, "is for scoring an agent, so it does not go with --make")
        _make(game, make, **{name: values[name] for name in _FOR_MAKING}, **shared)
    elif values["agent"] is None:
        raise click.UsageError("give --agent SPEC to score an agent, or --make FILE to make a set")
    else:
        _refuse_given(_FOR_MAKING, "is for --make, which was not given")
        _score(game, **{name: values[name] for name in _FOR_SCORING}, **shared)
