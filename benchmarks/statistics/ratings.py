"""Bradley-Terry ratings on the Elo scale, with bootstrap intervals.

An agent of strength a, among r rivals of strength b, wins with chance a / (a + r * b). With one rival
this is Elo's own model, where 400 points are odds of ten to one.

Ratings must stay finite after a clean sweep. Jeffreys's prior does that with one drawn game for each agent
but the first, which the duels share by their leverage (Firth, 1993). A drawn game in every duel would
squeeze the ratings, and more so with each agent that joins the field.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ...envs.engine.core import Array
from .intervals import ALPHA, Estimate, t_quantile
from .seeds import totals_without_each_seed

_ELO = 400 / math.log(10)
_POWER = 0.8
_RESAMPLES = 1000
_MOST_BLOCKS = 2000  # beyond this many deals, they are resampled in blocks
_MOST_STEPS, _TOLERANCE = 200, 1e-7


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


class _Model:
    """Each method takes many cases at once: counts are (cases, duels), and log strengths (cases, agents)."""

    def __init__(self, duels: Sequence[Duel], agents: int) -> None:
        self._sides = np.zeros((len(duels), agents))
        for row, duel in enumerate(duels):
            self._sides[row, [duel.agent, duel.opponent]] = 1, -1
        self._handicaps = np.log([duel.rivals for duel in duels])

    def _chances(self, strengths: Array) -> tuple[Array, Array]:
        """Of a win and of a loss. Each is worked out itself, as 1 less the other would round to 0."""
        odds = np.exp(strengths @ self._sides.T - self._handicaps)
        return odds / (1 + odds), 1 / (1 + odds)

    def _information(self, variances: Array) -> Array:
        # Only differences matter. Adding 1 to every entry holds the strengths' sum at zero.
        ridge = _TOLERANCE**2 * np.eye(self._sides.shape[1])
        return np.asarray((self._sides.T * variances[:, None, :]) @ self._sides + 1 + ridge)

    def fit(self, wins: Array, losses: Array, start: Array) -> Array:
        """The likeliest log strengths, by Newton's method."""
        strengths, going = np.repeat(start, len(wins), axis=0), np.arange(len(wins))
        for _ in range(_MOST_STEPS):
            won, lost, (winning, losing) = wins[going], losses[going], self._chances(strengths[going])
            gradient = (won * losing - lost * winning) @ self._sides
            information = self._information((won + lost) * winning * losing)
            step = np.linalg.solve(information, gradient[..., None])[..., 0]
            longest = np.abs(step).max(axis=1)
            strengths[going] += step / np.maximum(longest, 1)[:, None]
            if not len(going := going[longest >= _TOLERANCE]):
                break
        return strengths

    def with_prior(self, wins: Array, losses: Array) -> tuple[Array, Array]:
        """For one case: the log strengths, and the wins that the prior gives each side of each duel."""
        strengths, prior = np.zeros((1, self._sides.shape[1])), np.full(wins.shape, 0.5)
        for _ in range(_MOST_STEPS):
            strengths = self.fit(wins + prior, losses + prior, strengths)
            variances = (wins + losses) * np.multiply(*self._chances(strengths))
            covariance = np.linalg.inv(self._information(variances)[0])
            leverages = variances * ((self._sides @ covariance) * self._sides).sum(axis=1)
            if np.abs(leverages / 2 - prior).max() < _TOLERANCE:
                break
            prior = leverages / 2
        return strengths, prior


def _estimate(duels: Sequence[Duel], agents: int) -> tuple[_Model, Array, Array]:
    model = _Model(duels, agents)
    wins, games = np.array([[[duel.shares.sum(), len(duel.shares)] for duel in duels]]).transpose(2, 0, 1)
    return model, *model.with_prior(wins, games - wins)


def _small_sample_factor(deals: int) -> float:
    """The bootstrap's variance is too small by about n / (n + 2), and its tails are not Student's."""
    return math.sqrt((deals + 2) / deals) * t_quantile(deals) / NormalDist().inv_cdf(1 - ALPHA / 2)


def resampled(duels: Sequence[Duel], agents: int) -> Array:
    """Ratings that average 0, (1 + resamples, agents). The first row is the estimate itself.

    The others come from a Bayesian bootstrap, which gives each deal one random weight in all duels.
    """
    model, strengths, prior = _estimate(duels, agents)
    blocks = min(max(len(duel.shares) for duel in duels), _MOST_BLOCKS)
    rng = np.random.default_rng(0)
    weights = rng.exponential(size=(_RESAMPLES, blocks))
    priors = rng.gamma(prior, size=(2, _RESAMPLES, len(duels)))

    def totals(values: Array) -> Array:
        return np.asarray(weights @ np.bincount(np.arange(len(values)) % blocks, values, blocks))

    wins = priors[0] + np.transpose([totals(duel.shares) for duel in duels])
    losses = priors[1] + np.transpose([totals(1 - duel.shares) for duel in duels])
    deviations = (model.fit(wins, losses, strengths) - strengths) * _small_sample_factor(blocks)
    return np.asarray(_ELO * np.concatenate([strengths, strengths + deviations]))


def without_each_seed(duels: Sequence[Duel], agents: int, seeds: int) -> Array:
    """(seeds, agents): the ratings when the deals of one training seed are left out of all duels."""
    model, strengths, prior = _estimate(duels, agents)
    wins = np.transpose([totals_without_each_seed(duel.shares, seeds) for duel in duels])
    losses = np.transpose([totals_without_each_seed(1 - duel.shares, seeds) for duel in duels])
    return _ELO * model.fit(prior + wins, prior + losses, strengths)


def estimate_of(samples: Array) -> Estimate:
    """From a column of `resampled`, or the difference of two."""
    mean, (low, high) = float(samples[0]), np.quantile(samples[1:], [ALPHA / 2, 1 - ALPHA / 2]).tolist()
    return Estimate(mean, min(low, mean), max(high, mean))  # after many clean sweeps, resamples lean outwards
