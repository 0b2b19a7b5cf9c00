import math

import numpy as np
import pytest

from meadowgym.benchmarks.statistics.intervals import gap_between, mean_of, share_gap_of, share_of, t_quantile
from meadowgym.benchmarks.statistics.ratings import Duel, estimate_of, games_to_tell, resampled


def ratings(duels, agents, anchor=None):
    samples = resampled(duels, agents).T
    return [estimate_of(each - (0 if anchor is None else samples[anchor])) for each in samples]


@pytest.mark.parametrize(
    ("freedom", "alpha", "published"),
    [(1, 0.05, 12.706), (2, 0.05, 4.303), (10, 0.05, 2.228), (30, 0.001, 3.646), (10**6, 0.05, 1.960)],
)
def test_t_quantiles_match_the_tables(freedom, alpha, published):
    assert t_quantile(freedom, alpha) == pytest.approx(published, abs=1e-3)


@pytest.mark.parametrize(
    ("interval", "truth"),
    [
        (lambda rng: mean_of(rng.normal(3, 10, 5)), 3),
        (lambda rng: mean_of(rng.gamma(4, 1, 100)), 4),
        (lambda rng: gap_between(rng.normal(2, 1, 30), rng.normal(0, 5, 30)), 2),
        (lambda rng: share_of(rng.random(100) < 0.5), 0.5),
        (lambda rng: share_of(rng.random(200) < 0.95), 0.95),
        (lambda rng: share_of(rng.binomial(4, 0.25, 200) / 4), 0.25),
        (lambda rng: share_gap_of(rng.binomial(2, 0.6, 100) - 1), 0.2),
    ],
)
def test_intervals_cover_the_truth_95_times_in_100(interval, truth):
    rng = np.random.default_rng(0)
    assert 0.93 < np.mean([not interval(rng).excludes(truth) for _ in range(2000)]) < 0.975


def test_a_sweep_and_a_single_deal_claim_no_certainty():
    sweep = share_of(np.ones(20))
    assert (sweep.mean, sweep.high) == (1, 1)
    assert 0.75 < sweep.low < 0.85
    assert mean_of([7]) == (7, -math.inf, math.inf)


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
