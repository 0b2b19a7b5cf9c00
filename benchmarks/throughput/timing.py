"""Take samples so that rivals meet the same machine: warm, and in turn."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Effort(NamedTuple):
    rounds: int  # samples of each figure
    seconds: float  # the shortest sample
    most_games: int  # in a batch


FULL = Effort(rounds=11, seconds=0.25, most_games=262_144)
QUICK = Effort(rounds=3, seconds=0.05, most_games=4096)
_TRIAL_ROUNDS = 7  # to choose a batch size


class Lap(NamedTuple):
    """A piece of work: how much was done, and the wall-clock time that counts for it."""

    amount: float
    seconds: float


@dataclass(frozen=True)
class Workload:
    name: str
    unit: str
    lap: Callable[[], Lap]
    details: Mapping[str, Any] = field(default_factory=dict)


def timed(work: Callable[[], float]) -> Callable[[], Lap]:
    """Laps of a function that returns how much it did."""

    def lap() -> Lap:
        start = time.perf_counter()
        return Lap(work(), time.perf_counter() - start)

    return lap


@dataclass
class Figure:
    name: str
    unit: str
    samples: list[float]
    details: Mapping[str, Any] = field(default_factory=dict)
    baseline: "Figure | None" = None  # what it is compared with

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def ratio(self) -> float | None:
        """The median over the rounds, so that a slow spell of the machine weighs on both sides alike."""
        if self.baseline is None:
            return None
        return statistics.median(
            own / other for own, other in zip(self.samples, self.baseline.samples, strict=True)
        )

    def plain(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "unit": self.unit,
            "median": self.median,
            "low": min(self.samples),
            "high": max(self.samples),
            "samples": self.samples,
            "baseline": self.baseline and self.baseline.name,
            "ratio": self.ratio,
            "details": dict(self.details),
        }


def _rate(workload: Workload, at_least: float) -> float:
    amount, seconds = workload.lap()
    while seconds < at_least:
        lap = workload.lap()
        amount, seconds = amount + lap.amount, seconds + lap.seconds
    return amount / seconds


def interleave(workloads: Sequence[Workload], effort: Effort) -> list[Figure]:
    """Warm each workload with a lap, then take its rate once in each round."""
    for workload in workloads:
        workload.lap()
    rounds = [[_rate(workload, effort.seconds) for workload in workloads] for _ in range(effort.rounds)]
    return [
        Figure(workload.name, workload.unit, list(samples), workload.details)
        for workload, samples in zip(workloads, zip(*rounds, strict=True), strict=True)
    ]


def at_best_size(make: Callable[[int], Workload], sizes: Iterable[int], effort: Effort) -> Workload:
    """The fastest batch size in short trials. Their samples are not reported, since the best was lucky."""
    candidates = [make(size) for size in sorted({min(size, effort.most_games) for size in sizes})]
    trial = effort._replace(rounds=min(effort.rounds, _TRIAL_ROUNDS), seconds=effort.seconds / 4)
    medians = [figure.median for figure in interleave(candidates, trial)]
    return candidates[medians.index(max(medians))]


def against(baseline: Figure, figures: Iterable[Figure]) -> list[Figure]:
    """`baseline`, then `figures` compared with it."""
    compared = list(figures)
    for figure in compared:
        figure.baseline = baseline
    return [baseline, *compared]


def contest(peer: Workload | None, ours: Sequence[Workload], effort: Effort) -> list[Figure]:
    """Our figures, and the peer's before them if it is installed."""
    if peer is None:
        return interleave(ours, effort)
    baseline, *figures = interleave([peer, *ours], effort)
    return against(baseline, figures)
