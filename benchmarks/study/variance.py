"""Split the variance of scores that cross agents, the agents' seeds and deals."""

from collections.abc import Callable

import numpy as np

from ...envs.engine.core import Array
from ..statistics.intervals import Estimate, around

_MOST_GROUPS = 50  # of rounds, that the jackknife leaves out in turn

# Each function takes (agents, seeds, rounds, pairings), and gives the parts of the variance by source.
Split = Callable[[Array], dict[str, float]]


def within_agent(scores: Array) -> dict[str, float]:
    (games,) = scores
    seeds, rounds, _ = games.shape
    own = games.var(axis=0, ddof=1).mean()
    deals = games.mean(axis=0)
    among_deals = deals.var(axis=0, ddof=1).mean()
    # A mean of few games is itself noisy, and that noise belongs to the level below.
    return {
        "pairing": deals.mean(axis=0).var() - among_deals / rounds,
        "rest of the deal": among_deals - own / seeds,
        "agent's seed": own,
    }


def across_agents(scores: Array) -> dict[str, float]:
    agents, seeds, *_ = scores.shape
    own = scores.var(axis=1, ddof=1).mean()
    deals = scores.mean(axis=1).reshape(agents, -1)
    covariances = np.cov(deals)
    shared = covariances[~np.eye(agents, dtype=bool)].mean()  # what a deal does to every agent alike
    return {
        "agent": deals.mean(axis=1).var(),
        "deal": shared,
        "agent and deal together": covariances.diagonal().mean() - own / seeds - shared,
        "agent's seed": own,
    }


def shares(split: Split, scores: Array) -> dict[str, Estimate]:
    """Each source's share of the variance, with a jackknife interval over rounds.

    In a small sample a part can come out below zero. It then counts as zero, and the shares still sum to 1.
    """

    def measured(some: Array) -> Array:
        parts = np.array(list(split(some).values()))
        return np.asarray(parts / parts.sum())

    rounds = np.arange(scores.shape[2])
    groups = min(len(rounds), _MOST_GROUPS)
    variances = (groups - 1) * np.var(
        [measured(scores[:, :, rounds % groups != out]) for out in range(groups)], axis=0
    )
    positive = np.maximum(raw := measured(scores), 0)
    means = positive / positive.sum()
    ends = np.clip([around(*each, groups - 1)[1:] for each in zip(raw, variances, strict=True)], 0, 1)
    return {
        source: Estimate(mean, min(low, mean), max(high, mean))
        for source, mean, (low, high) in zip(split(scores), means.tolist(), ends.tolist(), strict=True)
    }
