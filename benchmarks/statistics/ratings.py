"""Bradley-Terry ratings on the Elo scale, with bootstrap intervals.

An agent of strength a, among r rivals of strength b, wins with chance a / (a + r * b). With one rival
this is Elo's own model, where 400 points are odds of ten to one.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ...envs.engine.core import Array
from .intervals import ALPHA, Estimate
from .seeds import totals_without_each_seed

_ELO = 400 / math.log(10)
_POWER = 0.8
_RESAMPLES = 1000
_MOST_BLOCKS = 2000  # beyond this many deals, they are resampled in blocks
_PRIOR = 0.5  # of a win for each side of a duel, which keeps ratings finite after a clean sweep
_NEWTON_STEPS, _TOLERANCE = 200, 1e-7


class Duel(NamedTuple):
    agent: int
    opponent: int
    rivals: int  # the seats that the opponent held
    shares: Array  # the agent's win share on deal 0, 1, 2...


def games_to_tell(gap: float, rivals: int) -> int:
    """The games in which a small gap, in Elo, is resolved four times in five."""
    normal, fair = NormalDist(), 1 / (1 + rivals)
    errors = normal.inv_cdf(1 - ALPHA / 2) + normal.inv_cdf(_POWER)
    return math.ceil((errors * _ELO / gap) ** 2 / (fair * (1 - fair)))


def _fit(duels: Sequence[Duel], agents: int, wins: Array, losses: Array) -> Array:
    """The likeliest log strengths for each row of wins and losses, by Newton's method."""
    sides = np.zeros((len(duels), agents))
    for row, duel in enumerate(duels):
        sides[row, [duel.agent, duel.opponent]] = 1, -1
    handicaps = np.log([duel.rivals for duel in duels])
    strengths = np.zeros((len(wins), agents))
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(handicaps - strengths @ sides.T))
        slope = (wins - (wins + losses) * chances) @ sides
        spread = (wins + losses) * chances * (1 - chances)
        # Only differences matter. Adding 1 to every entry holds the strengths' sum at zero.
        curvature = (sides.T * spread[:, None, :]) @ sides + 1 + _TOLERANCE**2 * np.eye(agents)
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(longest, 1)
        if longest.max() < _TOLERANCE:
            break
    return strengths


def resampled(duels: Sequence[Duel], agents: int) -> Array:
    """Ratings that average 0, (1 + resamples, agents). The first row is the estimate itself.

    The others come from a Bayesian bootstrap, which gives each deal one random weight in all duels.
    """
    blocks = min(max(len(duel.shares) for duel in duels), _MOST_BLOCKS)
    rng = np.random.default_rng(0)
    weights = rng.exponential(size=(1 + _RESAMPLES, blocks))
    priors = rng.gamma(_PRIOR, size=(2, 1 + _RESAMPLES, len(duels)))
    weights[0], priors[:, 0] = 1, _PRIOR

    def totals(values: Array) -> Array:
        return np.asarray(weights @ np.bincount(np.arange(len(values)) % blocks, values, blocks))

    wins = priors[0] + np.transpose([totals(duel.shares) for duel in duels])
    losses = priors[1] + np.transpose([totals(1 - duel.shares) for duel in duels])
    return _ELO * _fit(duels, agents, wins, losses)


def without_each_seed(duels: Sequence[Duel], agents: int, seeds: int) -> Array:
    """(seeds, agents): the ratings when the deals of one training seed are left out of all duels."""
    wins = np.transpose([totals_without_each_seed(duel.shares, seeds) for duel in duels])
    losses = np.transpose([totals_without_each_seed(1 - duel.shares, seeds) for duel in duels])
    return _ELO * _fit(duels, agents, _PRIOR + wins, _PRIOR + losses)


def estimate_of(samples: Array) -> Estimate:
    """From a column of `resampled`, or the difference of two."""
    return Estimate(*map(float, (samples[0], *np.quantile(samples[1:], [ALPHA / 2, 1 - ALPHA / 2]))))
