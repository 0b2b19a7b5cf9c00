"""How strong `selfplay` gets in T: the time that PPO in JAX takes over 50 million moves on this machine.

Needs the bench extra, and an idle machine for 12 T. Run: python examples/strength_after_t.py
"""

import statistics
import tempfile
from pathlib import Path

from meadowgym import benchmarks, training
from meadowgym.benchmarks.throughput.selfplay import jax_ppo

# The game, its time in T, the opponent, and the test games of each seed.
CASES = (
    ("sour_solo", 1, None, 2000),
    ("dandelions", 1, "greedy", 10_000),
    ("dreadful_meadows", 2, "ppo:weights=v0", 1000),
)


def measure_t(moves=50e6, laps=50):
    loop = jax_ppo()
    loop.lap()  # it compiles
    return moves / statistics.median(lap.amount / lap.seconds for lap in (loop.lap() for _ in range(laps)))


def strength(game, seconds, seed, opponent, games):
    with tempfile.TemporaryDirectory() as folder:
        length = {"minutes": seconds / 60, "evaluations": 0, "progress_bar": False}
        run = training.train(game, seed=seed, out=Path(folder, "run"), **length)
        result = benchmarks.evaluate(game, run.folder, opponent, games=games)
    shown = f"wins {result.win_share:.1%} against {opponent}" if opponent else f"scores {result.score:.1f}"
    print(f"{game}, seed {seed}: {shown} after {run.steps:,} moves in {seconds:.0f} s", flush=True)
    return (result.win_share if opponent else result.score).mean


def main(t=None, seeds=3, cases=CASES):
    """A shared machine's speed drifts, so T is measured again before each run."""
    means = {}
    for game, periods, opponent, games in cases:
        means[game] = statistics.fmean(
            strength(game, periods * (t or measure_t()), seed, opponent, games) for seed in range(seeds)
        )
        print(f"{game}: {means[game]:.3g} on average", flush=True)
    return means


if __name__ == "__main__":
    main()
