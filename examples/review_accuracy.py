"""Do the mistakes that a review finds in Sour Solo add up to the points that the player actually lost?

It takes a few minutes. Run: python examples/review_accuracy.py
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from meadowgym import benchmarks


def reviews(player, adviser, games):
    """The output of `meadowgym review --json` for each of the player's games."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.jsonl")
        benchmarks.evaluate("sour_solo", player, games=games).save_records(path)
        command = [sys.executable, "-m", "meadowgym", "review", path, "--agent", adviser, "--json"]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def two_standard_errors(values):
    return 2 * np.std(values, ddof=1) / np.sqrt(len(values))


def main(players=("medium", "easy", "greedy"), adviser="champion", games=20):
    means = {}
    for player in players:
        found = reviews(player, adviser, games)
        mistakes = np.array([review["seats"][0]["mistakes"] for review in found])
        lost = mistakes - [review["seats"][0]["unexplained"] for review in found]
        charges = np.array([sum(move["charge"] for move in review["moves"]) for review in found])
        ratio, errors = mistakes.mean() / lost.mean(), abs(mistakes - lost)
        ratio_margin = two_standard_errors(mistakes - ratio * lost) / lost.mean()  # by the delta method
        print(
            f"{player}: mistakes {mistakes.mean():.1f}, actually lost {lost.mean():.1f}, "
            f"ratio {ratio:.2f} ±{ratio_margin:.2f}, "
            f"absolute error {errors.mean():.1f} ±{two_standard_errors(errors):.1f}, "
            f"charges {charges.mean():.1f}",
            flush=True,
        )
        means[player] = {"mistakes": mistakes.mean(), "lost": lost.mean(), "charges": charges.mean()}
    return means


if __name__ == "__main__":
    main()
