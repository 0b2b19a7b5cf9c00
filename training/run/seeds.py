"""One run for each of several seeds, and their results together."""

import dataclasses
import re
import shlex
from pathlib import Path
from typing import Any

from ... import envs
from ...agents.loading import spec_text, split_options
from ...benchmarks.statistics.intervals import Estimate, mean_of
from ...benchmarks.statistics.tables import aligned
from ...envs.registry import flags_for
from ...envs.util.checks import listing, whole_number
from ...envs.util.files import PathLike
from . import ladder
from .curves import plot_curves
from .folder import RunFolder
from .runs import Run, train


def seed_folders(out: PathLike) -> dict[int, RunFolder]:
    """The runs in a folder of seeds, in the order of their seeds."""
    named = {path: re.fullmatch(r"seed-([0-9]+)", path.name) for path in Path(out).glob("seed-*")}
    folders = {int(found[1]): RunFolder(path) for path, found in named.items() if found}
    return {seed: folders[seed] for seed in sorted(folders) if folders[seed].config.exists()}


def _refuse_other_experiments(folders: list[RunFolder], new_length: bool) -> None:
    """An `--overwrite` that was stopped leaves the later seeds of the earlier experiment."""
    shared = ["game", "options", "algo", "settings", "init", "module_arguments"]
    shared += [] if new_length else ["minutes", "steps"]
    first, *others = (folder for folder in folders if folder.config.exists())
    expected = first.read_config()
    for other in others:
        found = other.read_config()
        if differing := [name for name in shared if getattr(found, name) != getattr(expected, name)]:
            raise ValueError(
                f"{other.path} differs from {first.path} in its {listing(differing)}: "
                "move it away, and --resume will train that seed as it did the first"
            )


def train_seeds(
    game: str, count: int, /, *, out: PathLike, seed: int | None, resume: bool, **asked: Any
) -> dict[int, Run]:
    """Train `count` seeds, each in its own folder under `out`, and plot their curves together there."""
    first = seed or 0
    seeds = range(first, first + whole_number("seeds", count, 1, 1000))
    folders = {number: RunFolder(Path(out, f"seed-{number}")) for number in seeds}
    if not resume and not asked.get("overwrite"):
        for folder in folders.values():
            folder.refuse_existing()
    if resume and folders[first].config.exists():
        _refuse_other_experiments(list(folders.values()), bool(asked.get("minutes") or asked.get("steps")))
    runs = {}
    for number, folder in folders.items():
        if resume and number != first and not folder.files():  # it starts as the first did
            folder.path.mkdir(exist_ok=True)
            folder.write_config(dataclasses.replace(folders[first].read_config(), seed=number))
        runs[number] = train(game, out=folder.path, seed=number, resume=resume, **asked)
    config = folders[first].read_config()
    rules = envs.game(config.game, **config.options)
    if all(ladder.evaluated(run.history, rules.players) for run in runs.values()):
        plot_curves(Path(out, "curves.png"), rules, config.algo, [run.history for run in runs.values()])
    return runs


def _table(runs: dict[int, Run], players: int, evaluated: bool) -> str:
    rows = [
        {"seed": str(seed), "steps": f"{run.steps:,}", "minutes": f"{run.minutes:.2f}"}
        for seed, run in runs.items()
    ]
    if not evaluated:
        return aligned(rows)
    mean = {"seed": "mean", "steps": "", "minutes": ""}
    titles = {"score": "greedy"} if players == 1 else {f"wins v {rung}": rung for rung in ladder.RUNGS}
    spec = ".1f" if players == 1 else ".1%"
    for title, rung in titles.items():
        results = [run.history[-1][ladder.result_column(players, rung)] for run in runs.values()]
        for row, result in zip(rows, results, strict=True):
            row[title] = format(result, spec)
        estimate = mean_of(results)
        if players > 1:  # with few seeds, a t interval may reach past what a share can be
            estimate = Estimate(estimate.mean, max(estimate.low, 0), min(estimate.high, 1))
        mean[title] = format(estimate, spec)
    return aligned([*rows, mean] if len(runs) > 1 else rows)


def seeds_report(out: PathLike, runs: dict[int, Run]) -> str:
    """A table of each seed's last evaluation with their mean, and the command that tests them together."""
    config = RunFolder(next(iter(runs.values())).folder).read_config()
    game = envs.game(config.game, **config.options)
    evaluated = all(ladder.evaluated(run.history[-1:], game.players) for run in runs.values())
    if not evaluated:
        note = "There are no results to average, as not every seed ended with an evaluation (--evaluations)."
    elif len(runs) == 1:
        note = "The last evaluation, on the validation split. An interval needs two or more seeds."
    else:
        note = (
            "Each seed's last evaluation, on the validation split. Brackets hold a 95% t interval over seeds."
        )
    agent = spec_text(Path(out)) + (f":module={split_options(config.module)[0]}" if config.module else "")
    command = shlex.join(["meadowgym", "eval", game.name, *flags_for(game), "--agent", agent])
    lines = [_table(runs, game.players, evaluated), note, f"To measure them on the test split: {command}"]
    if (single := RunFolder(out).agent).exists():
        lines.append(f"First move {single} and its run away, or that command plays it in place of the seeds.")
    if others := [folder.path.name for seed, folder in seed_folders(out).items() if seed not in runs]:
        lines.append(f"{out} also holds {listing(others)}, which that takes in if they were trained alike.")
    return "\n".join(lines)
