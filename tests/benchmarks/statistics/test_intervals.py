import math

import numpy as np
import pytest

from meadowgym.benchmarks.statistics.intervals import gap_between, mean_of, share_gap_of, share_of, t_quantile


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
