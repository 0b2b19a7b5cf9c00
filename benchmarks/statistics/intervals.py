"""Means with confidence intervals. Each value given is one independent unit, such as a deal."""

import functools
import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

ALPHA = 0.05  # intervals are 95% ones
_GRID = 20_000
_REACH = 12  # standard deviations, beyond which a density is nothing


class Estimate(NamedTuple):
    """A measured statistic with its 95% confidence interval. It is a named tuple of three floats.

    A format applies to all three numbers, so `f"{estimate:.1%}"` gives text of the form
    `52.0% [48.9%, 55.1%]`.

    Attributes:
        mean: The measured value.
        low: The lower end of the interval. For a mean score over a single deal, it is `-inf`.
        high: The upper end of the interval. For a mean score over a single deal, it is `inf`.
    """

    mean: float
    low: float
    high: float

    def excludes(self, value: float) -> bool:
        return not self.low <= value <= self.high

    def __format__(self, spec: str) -> str:
        spec = spec or ".4g"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


@functools.cache
def t_quantile(freedom: int, alpha: float = ALPHA) -> float:
    """Student's t for a two-sided interval, which spares the core install a dependency on scipy."""
    # With t = sqrt(freedom) * tan(angle), the angle's density is a power of its cosine.
    edges = np.linspace(0, min(math.pi / 2, _REACH / math.sqrt(freedom)), _GRID + 1)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp((1 - alpha) * mass[-1], mass, edges[1:]))


def around(mean: float, variance: float, freedom: int, alpha: float = ALPHA) -> Estimate:
    """The t interval of an estimate that has this variance. With no freedom, it is unbounded."""
    reach = t_quantile(freedom, alpha) * math.sqrt(variance) if freedom > 0 else math.inf
    return Estimate(float(mean), float(mean - reach), float(mean + reach))


def _variance_of_mean(values: Any) -> float:
    return float(np.var(values, ddof=1) / len(values)) if len(values) > 1 else math.inf


def mean_of(values: Any, alpha: float = ALPHA) -> Estimate:
    return around(np.mean(values), _variance_of_mean(values), len(values) - 1, alpha)


def gap_between(first: Any, second: Any, alpha: float = ALPHA) -> Estimate:
    """The difference between the means of two independent samples."""
    variance = _variance_of_mean(first) + _variance_of_mean(second)
    return around(np.mean(first) - np.mean(second), variance, min(len(first), len(second)) - 1, alpha)


def share_of(values: Any, alpha: float = ALPHA) -> Estimate:
    """The mean of values from 0 to 1.

    This is Agresti and Coull's interval, with the values' own variance. It adds about two wins and two
    losses, so it keeps a width after a clean sweep.
    """
    values = np.asarray(values, float)
    z = NormalDist().inv_cdf(1 - alpha / 2)
    count, added = len(values) + z * z, z * z / 2
    centre = (values.sum() + added) / count
    reach = z * math.sqrt(((np.square(values).sum() + added) / count - centre**2) / count)
    mean = float(values.mean())
    return Estimate(mean, float(np.clip(centre - reach, 0, mean)), float(np.clip(centre + reach, mean, 1)))


def share_gap_of(differences: Any, alpha: float = ALPHA) -> Estimate:
    """The mean of paired differences between shares, which lie from -1 to 1."""
    return Estimate(*(2 * end - 1 for end in share_of((np.asarray(differences) + 1) / 2, alpha)))
