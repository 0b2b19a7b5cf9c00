"""Learning curves: of one run, or of several seeds with their spread."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...benchmarks.statistics.plots import new_figure, save_figure, tidy
from ...envs.engine.game import Game
from ...envs.util.extras import MissingExtraError
from ...envs.util.files import PathLike
from . import ladder

History = list[dict[str, float]]
_COLOURS = {"random": "#8a8a8a", "greedy": "#d55e00", "learner": "#0072b2"}


def _draw(axes: Any, runs: Sequence[History], column: str, label: str, colour: str) -> None:
    """The mean of the runs, in a band from the lowest to the highest."""
    minutes = [row["cpu_minutes"] for row in min(runs, key=lambda rows: rows[-1]["cpu_minutes"])]
    results = np.array(
        [
            np.interp(minutes, [row["cpu_minutes"] for row in rows], [row[column] for row in rows])
            for rows in runs
        ]
    )
    axes.plot(minutes, results.mean(axis=0), color=colour, marker=".", label=label)
    axes.fill_between(minutes, results.min(axis=0), results.max(axis=0), color=colour, alpha=0.2, linewidth=0)


def plot_curves(path: PathLike, game: Game, algo: str, histories: Sequence[History]) -> None:
    """Draw the picture if the `plots` extra is installed. A run needs none."""
    try:
        figure = new_figure(6.4, 3.8)
    except MissingExtraError:
        return
    from matplotlib.ticker import PercentFormatter

    runs = [ladder.evaluated(history, game.players) for history in histories]
    axes = figure.subplots()
    if game.players == 1:
        _draw(axes, runs, ladder.result_column(1, "greedy"), algo, _COLOURS["learner"])
        for rung in ladder.RUNGS:
            axes.axhline(ladder.par(1, rung, runs[0][0]), color=_COLOURS[rung], linestyle="--", label=rung)
        axes.set_ylabel("mean score, validation split")
    else:
        for rung in ladder.RUNGS:
            _draw(axes, runs, ladder.result_column(game.players, rung), f"against {rung}", _COLOURS[rung])
        axes.axhline(1 / game.players, color="black", linestyle=":", linewidth=1, label="a fair share")
        axes.set(ylabel="win share, validation split", ylim=(0, 1.02))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    table = f", {game.players} players" if game.players > 1 else ""
    spread = f": mean and range of {len(runs)} seeds" if len(runs) > 1 else ""
    axes.set(title=f"{algo} on {game.name}{table}{spread}", xlabel="CPU minutes of learning")
    tidy(axes)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    save_figure(figure, path)
