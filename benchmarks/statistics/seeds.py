"""Intervals that include the spread between training seeds.

Of N seeds, number d mod N plays deal d, so each seed is a cluster of deals. A figure's variance comes from
the jackknife, which leaves out one cluster at a time. For a mean over equal clusters, that gives Student's t
interval over the seeds' own means.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from ...envs.engine.core import Array
from .intervals import Estimate, share_gap_of, share_of, t_quantile

_LEAST = {share_of: 0.0, share_gap_of: -1.0}  # lower bounds; the upper one is 1


def totals_without_each_seed(values: Array, seeds: int) -> Array:
    """(seeds,): the sum of a value for each deal, over the deals that the other seeds played."""
    totals = np.bincount(np.arange(len(values)) % seeds, values, seeds)
    return np.asarray(totals.sum() - totals)


def _wilson(mean: float, reach: float, least: float) -> tuple[float, float]:
    """Wilson's interval, at the effective sample size for which the symmetric one has this half-width.

    Near a bound the seeds' shares are skewed, and a symmetric interval would miss too often.
    """
    added = reach**2 / ((mean - least) * (1 - mean))  # t squared, over the effective sample size
    centre = (mean + added * (1 + least) / 2) / (1 + added)
    reach = math.hypot(reach, added * (1 - least) / 2) / (1 + added)
    return max(centre - reach, least), min(centre + reach, 1.0)


def widened(plain: Estimate, jackknives: Iterable[Array], least: float | None = None) -> Estimate:
    """Widen an interval over deals to the jackknife's, wherever that reaches further.

    A jackknife holds the figure without each seed in turn. Agents with the same number of seeds have the same
    clusters, and share one. The half-widths of several add in quadrature, each with its own t.
    `least` is given for a figure that lies between that and 1.
    """
    reach = math.hypot(
        *(t_quantile(len(each) - 1) * math.sqrt((len(each) - 1) * np.var(each)) for each in jackknives)
    )
    if not reach:
        return plain
    mean = plain.mean
    low, high = (mean - reach, mean + reach) if least is None else _wilson(mean, reach, least)
    return Estimate(mean, min(plain.low, low), max(plain.high, high))


def over_seeds(interval: Callable[..., Estimate], values: Array, seed_counts: Iterable[int]) -> Estimate:
    """`mean_of`, `share_of` or `share_gap_of` the values of deals 0, 1, 2..., widened for training seeds.

    `seed_counts` has each distinct number of seeds, from 2 up, among the agents that played.
    """
    jackknives = [
        totals_without_each_seed(values, seeds) / totals_without_each_seed(np.ones(len(values)), seeds)
        for seeds in seed_counts
    ]
    return widened(interval(values), jackknives, _LEAST.get(interval))
