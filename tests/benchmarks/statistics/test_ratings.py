import itertools
import math
import os

import numpy as np
import pytest

from meadowgym.benchmarks.statistics.intervals import share_of
from meadowgym.benchmarks.statistics.ratings import Duel, estimate_of, games_to_tell, resampled


def ratings(duels, agents, anchor=None):
    samples = resampled(duels, agents).T
    return [estimate_of(each - (0 if anchor is None else samples[anchor])) for each in samples]


def test_ratings_are_on_the_elo_scale_at_any_table():
    ten_to_one = np.resize([0] + [1] * 10, 110_000)
    first, second = ratings([Duel(0, 1, 1, ten_to_one)], 2)
    assert (first.mean, second.mean) == pytest.approx((200, -200), abs=0.1)
    ten_against_three = np.resize([0] * 3 + [1] * 10, 130_000)
    assert ratings([Duel(0, 1, 3, ten_against_three)], 2, anchor=1)[0].mean == pytest.approx(400, abs=0.1)


def test_ratings_stay_finite_and_ordered_after_clean_sweeps():
    fitted = ratings([Duel(one, other, 1, np.ones(5000)) for one, other in ((0, 1), (1, 2), (0, 2))], 3)
    assert np.isfinite(fitted).all()
    assert fitted[0].mean > fitted[1].mean > fitted[2].mean
    assert all(each.low < each.mean < each.high for each in fitted)


def test_rating_intervals_treat_a_deal_as_one_unit():
    """Each deal is counted in two duels here, which would be too sure if games were the unit."""
    rng, covered = np.random.default_rng(1), 0
    for _ in range(200):
        shares = 1.0 * (rng.random(80) < 2 / 3)
        rating = ratings([Duel(0, 1, 1, shares), Duel(1, 0, 1, 1 - shares)], 2, anchor=1)[0]
        covered += not rating.excludes(400 * math.log10(2))
    assert 182 <= covered <= 197


@pytest.mark.parametrize("rivals", [1, 3])
def test_the_games_to_tell_a_gap_resolve_it_four_times_in_five(rivals):
    rng, games, strength = np.random.default_rng(2), games_to_tell(30, rivals), 10 ** (30 / 400)
    trials = rng.random((1000, games)) < strength / (strength + rivals)
    assert 0.76 < np.mean([share_of(wins).excludes(1 / (1 + rivals)) for wins in trials]) < 0.86


def simulated_duels(elos, deals, rivals, rng):
    """With no rivals, as in Sour Solo, each agent has one score a deal for all its duels."""
    strengths, pairs = np.array(elos) * math.log(10) / 400, itertools.combinations(range(len(elos)), 2)
    if not rivals:
        scores = strengths + rng.gumbel(size=(deals, len(elos)))
        return [Duel(one, other, 1, 1.0 * (scores[:, one] > scores[:, other])) for one, other in pairs]
    chances = 1 / (1 + rivals * np.exp(strengths - strengths[:, None]))
    return [
        Duel(one, other, rivals, rng.binomial(rivals + 1, chances[one, other], deals) / (rivals + 1))
        for one, other in pairs
    ]


def coverage(elos, deals, rivals, trials):
    """How often the intervals hold the truth: for each rating, and for each lead over the next agent."""
    rng, truth = np.random.default_rng(3), np.array(elos) - np.mean(elos)
    truth, covered = np.concatenate([truth, -np.diff(truth)]), []
    for _ in range(trials):
        samples = resampled(simulated_duels(elos, deals, rivals, rng), len(elos))
        figures = np.hstack([samples, -np.diff(samples)]).T
        covered.append(
            [not estimate_of(each).excludes(true) for each, true in zip(figures, truth, strict=True)]
        )
    return np.mean(covered, axis=0)


CLOSE = [550, 400, 340, 250, 0, -200]
ONE_SIDED = [1400, 1250, 600, 0, -300, -1300]  # most pairs end in a clean sweep


@pytest.mark.parametrize(
    ("elos", "deals", "rivals"), [(CLOSE, 50, 1), (CLOSE, 25, 3), (ONE_SIDED, 100, 1), (ONE_SIDED, 200, 0)]
)
def test_intervals_cover_the_truth_also_with_one_sided_pairs(elos, deals, rivals):
    """RATING_TRIALS=1000 gives the figures in docs/arena.md, which `pytest -s` prints."""
    covered = coverage(elos, deals, rivals, int(os.environ.get("RATING_TRIALS", "100")))
    print(f"{covered.mean():.1%} in all, and from {covered.min():.1%} to {covered.max():.1%}")
    assert 0.93 <= covered.mean() < 0.99
