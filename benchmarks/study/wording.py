"""Put estimates into words, so that every verdict can be read off the interval that is printed with it."""

from collections.abc import Iterable, Sequence

from ..statistics.intervals import Estimate

UNRESOLVED = "not resolved by this sample"
TOO_CLOSE = "too close to call"
HOW_OFTEN = {0.5: "more often than not", 0.9: "nine times in ten"}  # what the rate of an award is tested for

_MOST_DECIMALS = 6


def is_resolved(estimate: Estimate, other_than: float = 0) -> bool:
    """Whether the whole interval lies on one side of a value. This is the study's only test.

    Unlike `Estimate.excludes`, it is false for an unknown interval.
    """
    return estimate.low > other_than or estimate.high < other_than


def _formatted(estimate: Estimate, sign: str, kind: str, thresholds: Sequence[float]) -> str:
    """One decimal, or more where rounding would hide on which side of a threshold the interval ends."""
    pairs = [(end, threshold) for end in estimate[1:] for threshold in thresholds if end != threshold]
    for decimals in range(1, _MOST_DECIMALS + 1):
        spec = f"{sign}z.{decimals}{kind}"
        if all(format(end, spec) != format(threshold, spec) for end, threshold in pairs):
            break
    return format(estimate, spec)


def signed(difference: Estimate) -> str:
    return _formatted(difference, "+", "f", [0])


def percent(share: Estimate, *thresholds: float) -> str:
    """A share that is compared with these thresholds."""
    return _formatted(share, "", "%", thresholds)


def award_rate(rate: Estimate) -> str:
    """With enough decimals that a rare loss does not read as 100%, nor a rare award as 0%."""
    return percent(rate, 0, *HOW_OFTEN, 1)


def points_and_verdict(difference: Estimate) -> str:
    return f"{signed(difference)} points{'' if is_resolved(difference) else f', which is {UNRESOLVED}'}"


def in_words(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last
