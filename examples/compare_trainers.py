"""Plot each trainer's strength against the clock, from nothing and with its default settings.

Needs the train extra. Run: python examples/compare_trainers.py GAME [PICTURE]
"""

import sys
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

from meadowgym import envs, training

TRAINERS = ("td", "selfplay", "ppo", "az")


def main(name="dandelions", picture="trainers.png", minutes=1.0, games=None):
    alone = envs.game(name).players == 1
    games = games or (2000 if name == "dandelions" else 300)
    column, scale = ("eval/score", 1) if alone else ("eval/win_share_against_greedy", 100)
    figure = Figure(figsize=(4.4, 3.4), dpi=130, layout="constrained")
    axes, results = figure.subplots(), {}
    with tempfile.TemporaryDirectory() as folder:
        for algo in TRAINERS:
            watch = {"evaluations": 8, "eval_games": games}
            run = training.train(name, algo=algo, minutes=minutes, threads=1, out=Path(folder, algo), **watch)
            points = [(60 * row["minutes"], scale * row[column]) for row in run.history if column in row]
            axes.plot(*zip(*points[1:], strict=True), marker=".", label=algo)
            results[algo] = points[-1][1]
            print(f"{algo}: {results[algo]:.1f} after {run.steps:,} moves")
    axes.set(title=name, xlabel="seconds of learning, on one core", xlim=0)
    axes.set_ylabel("mean score" if alone else "win share against greedy (%)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside lower center", ncols=len(TRAINERS), columnspacing=1)
    figure.savefig(picture)
    return results


if __name__ == "__main__":
    main(*sys.argv[1:])
