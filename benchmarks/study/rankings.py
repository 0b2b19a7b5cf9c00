"""Rank the Sour sides or the Confectioners, and tell which differences are real."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...envs.dreadful_meadows.state import CONFECTIONER_NAMES, CONFECTIONERS
from ...envs.engine.core import Array
from ..statistics.intervals import ALPHA, Estimate
from .report import UNRESOLVED, in_words
from .sampler import Sample, is_resolved, mean_by_pairing

NAMES = [name.title() for name in CONFECTIONER_NAMES]
SOUR_NAMES = [f"Sour {name}" for name in NAMES]
_CORRECTED = ALPHA / math.comb(CONFECTIONERS, 2)  # Bonferroni's, over every pair of the five


@dataclass(frozen=True)
class Ranking:
    kind: str
    title: str  # of the one that comes first
    names: list[str]
    scores: list[Array]  # for each name: (rounds, the five that it meets)
    order: list[int]

    @property
    def leader(self) -> str:
        return self.names[self.order[0]]

    def mean(self, which: int) -> Estimate:
        return mean_by_pairing(self.scores[which])

    def gap(self, one: int, other: int) -> Estimate:
        return mean_by_pairing(self.scores[one] - self.scores[other], _CORRECTED)

    @property
    def games(self) -> int:
        return sum(scores.size for scores in self.scores)

    def tells(self, one: int, other: int) -> bool:
        return is_resolved(self.gap(one, other), self.games)

    @property
    def rivals(self) -> list[str]:
        """Those that this sample cannot tell from the leader."""
        first, *rest = self.order
        return [self.names[other] for other in rest if not self.tells(first, other)]

    @property
    def verdict(self) -> str:
        if len(self.rivals) == CONFECTIONERS - 1:
            return "open"
        rivals = ", ".join(name.removeprefix("Sour ") for name in self.rivals)
        return f"{self.leader} (or {rivals})" if rivals else self.leader

    @property
    def in_short(self) -> str:
        if len(self.rivals) == CONFECTIONERS - 1:
            return f"the {self.title} is {UNRESOLVED}"
        if self.rivals:
            return f"the {self.title} is too close to call among {in_words([self.leader, *self.rivals])}"
        return f"the {self.title} is {self.leader}"

    def finding(self, sample: Sample) -> str:
        first, second, *_, last = self.order
        if len(self.rivals) == CONFECTIONERS - 1:
            return f"Which is the {self.title} is {UNRESOLVED} ({sample.source})."
        if self.rivals:
            margin = f"The gap to {in_words(self.rivals)} is {UNRESOLVED}"
        else:
            lead = self.gap(*sorted((first, second), key=lambda each: -self.mean(each).mean))
            margin = f"It is clear of all four others, and {lead:.1f} points from {self.names[second]}"
        return (
            f"The {self.title} {'seems to be' if self.rivals else 'is'} {self.leader}, with a mean score of "
            f"{self.mean(first):.1f} against {self.mean(last):.1f} for {self.names[last]}. "
            f"{margin} ({sample.source})."
        )

    def mean_rows(self, sample: Sample) -> Iterator[dict[str, Any]]:
        for rank, which in enumerate(self.order, 1):
            named = {"kind": self.kind, "name": CONFECTIONER_NAMES[which], "rank": rank}
            yield sample.labels | named | {"games": self.scores[which].size, "score": self.mean(which)}

    def gap_rows(self, sample: Sample) -> Iterator[dict[str, Any]]:
        for one, other in itertools.combinations(self.order, 2):
            gap = self.gap(one, other)
            named = {"kind": self.kind, "one": CONFECTIONER_NAMES[one], "other": CONFECTIONER_NAMES[other]}
            yield sample.labels | named | {"gap": gap, "resolved": self.tells(one, other)}


def hardest(sample: Sample) -> Ranking:
    scores = list(np.moveaxis(sample.scores, 2, 0))
    order = np.argsort(sample.scores.mean(axis=(0, 1)), kind="stable").tolist()
    return Ranking("sour", "hardest Sour side", SOUR_NAMES, scores, order)


def strongest(sample: Sample) -> Ranking:
    scores = list(np.moveaxis(sample.scores, 1, 0))
    order = np.argsort(-sample.scores.mean(axis=(0, 2)), kind="stable").tolist()
    return Ranking("confectioner", "strongest Confectioner", NAMES, scores, order)


def weakest(sample: Sample) -> Ranking:
    best_first = strongest(sample)
    return replace(best_first, title="weakest Confectioner", order=best_first.order[::-1])


def verdicts(sample: Sample) -> dict[str, str]:
    """A sample's cells in a table of rankings."""
    return {
        "games": f"{sample.match.games:,}",
        "mean score": f"{sample.score:.1f}",
        "hardest Sour side": hardest(sample).verdict,
        "strongest Confectioner": strongest(sample).verdict,
    }


VERDICT_NOTE = "Names in parentheses cannot be told from the first by this sample."
