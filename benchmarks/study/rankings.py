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
from .sampler import Sample, mean_by_pairing
from .wording import TOO_CLOSE, UNRESOLVED, in_words, is_resolved, signed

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

    def are_distinct(self, one: int, other: int) -> bool:
        return is_resolved(self.gap(one, other))

    @property
    def rivals(self) -> list[str]:
        """Those whose gap to the leader is not resolved."""
        first, *rest = self.order
        return [self.names[other] for other in rest if not self.are_distinct(first, other)]

    @property
    def verdict(self) -> str:
        if len(self.rivals) == CONFECTIONERS - 1:
            return TOO_CLOSE
        rivals = ", ".join(name.removeprefix("Sour ") for name in self.rivals)
        return f"{self.leader} (or {rivals})" if rivals else self.leader

    @property
    def in_short(self) -> str:
        if len(self.rivals) == CONFECTIONERS - 1:
            return f"the {self.title} is {TOO_CLOSE}"
        if self.rivals:
            among = "among" if len(self.rivals) > 1 else "between"
            return f"the {self.title} is {TOO_CLOSE} {among} {in_words([self.leader, *self.rivals])}"
        return f"the {self.title} is {self.leader}"

    def finding(self, sample: Sample) -> str:
        """The verdict, with each of the gaps that it follows from."""
        first, *rest = self.order
        gaps = in_words(f"{signed(self.gap(other, first))} for {self.names[other]}" for other in rest)
        return (
            f"For {sample.agent}, {self.in_short}. The mean score is {self.mean(first):z.1f} for "
            f"{self.leader}, and differs from that by {gaps} ({sample.deck} deck, "
            f"{self.scores[first].size:,} games each)."
        )

    def mean_rows(self, sample: Sample) -> Iterator[dict[str, Any]]:
        for rank, which in enumerate(self.order, 1):
            named = {"kind": self.kind, "name": CONFECTIONER_NAMES[which], "rank": rank}
            yield sample.labels | named | {"games": self.scores[which].size, "score": self.mean(which)}

    def gap_rows(self, sample: Sample) -> Iterator[dict[str, Any]]:
        for one, other in itertools.combinations(self.order, 2):
            gap = self.gap(one, other)
            named = {"kind": self.kind, "one": CONFECTIONER_NAMES[one], "other": CONFECTIONER_NAMES[other]}
            yield sample.labels | named | {"gap": gap, "resolved": is_resolved(gap)}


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
        "mean score": f"{sample.score:z.1f}",
        "hardest Sour side": hardest(sample).verdict,
        "strongest Confectioner": strongest(sample).verdict,
    }


VERDICT_NOTE = f"The gap from the first name to one in parentheses is {UNRESOLVED}."
