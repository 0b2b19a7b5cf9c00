import math

import numpy as np
import pytest

from meadowgym.benchmarks.statistics.intervals import mean_of, share_gap_of, share_of
from meadowgym.benchmarks.statistics.ratings import Duel, without_each_seed
from meadowgym.benchmarks.statistics.seeds import over_seeds, widened


def effects(rng, deals, counts, spread):
    """For each deal, the sum of the effects of the seeds that play it."""
    return sum(rng.normal(0, spread, seeds)[np.arange(deals) % seeds] for seeds in counts)


def test_equal_clusters_give_the_t_interval_over_the_seeds_means():
    scores = np.resize([10, 20, 60], 300) + np.random.default_rng(0).normal(size=300)
    assert over_seeds(mean_of, scores, [3]) == pytest.approx(mean_of(scores.reshape(-1, 3).mean(axis=0)))


def test_an_interval_is_never_narrower_than_over_deals_and_stays_in_bounds():
    alike = np.repeat([0.0, 1.0], 30)
    for interval in (mean_of, share_of, share_gap_of):
        assert over_seeds(interval, alike, [3]) == over_seeds(interval, alike, []) == interval(alike)
    assert over_seeds(share_of, np.ones(60), [3]) == share_of(np.ones(60))
    wins = np.resize([0, 1, 1], 60)
    share = over_seeds(share_of, wins, [3])
    assert 0 < share.low < 0.1 < 0.9 < share.high < 1
    assert over_seeds(share_gap_of, 2 * wins - 1, [3]) == pytest.approx([2 * end - 1 for end in share])


def test_a_share_near_a_bound_is_covered_though_its_seeds_are_skewed():
    rng = np.random.default_rng(0)
    chances = rng.beta(12, 1.5, (1000, 3))
    found = [over_seeds(share_of, 1.0 * (rng.random(600) < np.resize(each, 600)), [3]) for each in chances]
    assert 0.93 <= np.mean([not each.excludes(12 / 13.5) for each in found]) < 0.98


@pytest.mark.parametrize(
    ("deals", "counts", "most"),
    [
        (300, [2], 0.985),
        (300, [3], 0.975),
        (200, [10], 0.975),
        (7, [5], 0.985),  # unequal clusters
        (300, [3, 3], 0.975),  # two folders
        (300, [3, 5], 0.995),
        (300, [3, 6], 1),
    ],
)
def test_intervals_cover_the_mean_over_seeds_that_differ(deals, counts, most):
    rng, covered = np.random.default_rng(0), []
    for _ in range(500):
        scores = 70 + effects(rng, deals, counts, 5) + rng.normal(0, 10, deals)
        wins = 1.0 * (rng.random(deals) < 0.6 + effects(rng, deals, counts, 0.1))
        found = over_seeds(mean_of, scores, set(counts)), over_seeds(share_of, wins, set(counts))
        covered.append([not found[0].excludes(70), not found[1].excludes(0.6)])
    of_scores, of_shares = np.mean(covered, axis=0)
    assert 0.93 <= of_scores <= most
    assert of_shares >= 0.93


@pytest.mark.parametrize("counts", [[3], [3, 5]])
def test_the_jackknife_alone_covers_the_gap_between_two_ratings(counts):
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        duels = [Duel(0, 1, 1, 1.0 * (rng.random(600) < 2 / 3 + effects(rng, 600, counts, 0.08)))]
        share = duels[0].shares.mean()
        lead = mean_of([400 * math.log10(share / (1 - share))] * 2)  # of no width
        found = widened(lead, [without_each_seed(duels, 2, seeds) @ [1, -1] for seeds in counts])
        covered.append(not found.excludes(400 * math.log10(2)))
    assert 0.93 <= np.mean(covered) < 0.995
