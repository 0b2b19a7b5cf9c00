"""Question 1: how hard is each pairing, for each rung of the ladder?"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ....envs.dreadful_meadows.state import AWARDS, CONFECTIONER_NAMES, CONFECTIONERS
from ....envs.engine.core import Array
from ...statistics.intervals import ALPHA, Estimate, around, share_of
from ...statistics.plots import MUTED, new_figure, tidy
from ..family import Family
from ..rankings import NAMES, SOUR_NAMES, VERDICT_NOTE, hardest, strongest, verdicts, weakest
from ..report import Figure, Section, Table
from ..sampler import PAIRINGS, Sample
from ..wording import is_resolved, points_and_verdict

CELLS = list(itertools.product(range(CONFECTIONERS), repeat=2))
AWARD_TITLES = {"bronze": "Win", "silver": "Silver", "gold": "Gold"}
_PAIRS = math.comb(PAIRINGS, 2)
_BOX_NOTE = "* One box cannot set up a Confectioner against their own Sour side."
# That of rounding to whole points. Without it, a few scores that tie would give an interval of no width.
_LEAST_VARIANCE = 1 / 12


def _variance_of_mean(scores: Array) -> float:
    return max(float(scores.var(ddof=1)), _LEAST_VARIANCE) / len(scores)


def _cell_score(sample: Sample, own: int, sour: int) -> Estimate:
    scores = sample.cell(own, sour)
    return around(scores.mean(), _variance_of_mean(scores), len(scores) - 1, ALPHA / PAIRINGS)


def _cell_gap(sample: Sample, one: Sequence[int], other: Sequence[int]) -> Estimate:
    first, second = sample.cell(*one), sample.cell(*other)
    variance = _variance_of_mean(first) + _variance_of_mean(second)
    return around(first.mean() - second.mean(), variance, len(first) - 1, ALPHA / _PAIRS)


def _named(own: int, sour: int) -> dict[str, str]:
    return {"confectioner": CONFECTIONER_NAMES[own], "sour": CONFECTIONER_NAMES[sour]}


def cell_rows(sample: Sample) -> Iterator[dict[str, Any]]:
    """A row a pairing. Its intervals hold for all 25 pairings at once."""
    for own, sour in CELLS:
        scores = sample.cell(own, sour)
        yield {
            **sample.labels,
            **_named(own, sour),
            "one_box": own != sour,
            "games": len(scores),
            "score": _cell_score(sample, own, sour),
            "sd": float(scores.std(ddof=1)),
            **{f"p{percent}": float(np.percentile(scores, percent)) for percent in (10, 50, 90)},
            **{award: share_of(scores >= points, ALPHA / PAIRINGS) for award, points in AWARDS.items()},
        }


def _score_rows(sample: Sample) -> Iterator[dict[str, Any]]:
    for own, sour in CELLS:
        for score, games in zip(*np.unique(sample.cell(own, sour), return_counts=True), strict=True):
            yield sample.labels | _named(own, sour) | {"score": int(score), "games": int(games)}


def _heatmap(axes: Any, values: Array, limits: tuple[float, float], notes: Array | None = None) -> None:
    axes.imshow(values, cmap="YlGnBu", vmin=limits[0], vmax=limits[1], aspect="auto")
    for own, sour in CELLS:
        dark = values[own, sour] - limits[0] > 0.55 * (limits[1] - limits[0])
        text = f"{values[own, sour]:z.{0 if notes is None else 1}f}{'*' if own == sour else ''}"
        text += "" if notes is None else f"\n\N{PLUS-MINUS SIGN}{notes[own, sour]:.1f}"
        axes.text(sour, own, text, ha="center", va="center", fontsize=9, color="white" if dark else "black")
    axes.set_xticks(range(CONFECTIONERS), [name.replace(" ", "\n") for name in SOUR_NAMES], fontsize=8)
    axes.set_yticks(range(CONFECTIONERS), NAMES, fontsize=8)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _headline(beginner: Sample, strong: Sample) -> Any:
    """The beginner's wins and the strong player's Gold. Every map has its scale beside it."""
    figure = new_figure(9.5, 7)
    rows = zip(figure.subplots(2, 2), (beginner, strong), ("bronze", "gold"), strict=True)
    for (left, right), sample, award in rows:
        means = sample.scores.mean(axis=0)
        margins = np.reshape([_cell_score(sample, *cell).high for cell in CELLS], means.shape) - means
        _heatmap(left, means, (means.min(), means.max()), margins)
        _heatmap(right, 100 * (sample.scores >= AWARDS[award]).mean(axis=0), (0, 100))
        left.set(title=f"{sample.agent}: mean score", ylabel="Your Confectioner")
        right.set_title(f"{sample.agent}: {AWARD_TITLES[award]}, {AWARDS[award]} points or more (%)")
        for axes in (left, right):
            figure.colorbar(axes.images[0], ax=axes).ax.tick_params(labelsize=8)
    figure.suptitle(f"Sour Solo by pairing: {strong.deck} deck, {strong.match.games:,} games for each agent")
    figure.supxlabel(f"{_BOX_NOTE} The 95% intervals hold for all 25 at once.", fontsize=8, color=MUTED)
    return figure


def _ladder(samples: Sequence[Sample]) -> Any:
    figure = new_figure(11, 2.05 * len(samples))
    grid = figure.subplots(len(samples), 1 + len(AWARDS), sharex=True, sharey=True, squeeze=False)
    every_mean = np.array([sample.scores.mean(axis=0) for sample in samples])
    for row, sample, means in zip(grid, samples, every_mean, strict=True):
        _heatmap(row[0], means, (every_mean.min(), every_mean.max()))
        row[0].set_ylabel(f"{sample.agent}\n{len(sample.scores):,} games a cell", fontsize=9)
        for axes, points in zip(row[1:], AWARDS.values(), strict=True):
            _heatmap(axes, 100 * (sample.scores >= points).mean(axis=0), (0, 100))
    titles = ["Mean score", *(f"{AWARD_TITLES[award]}, {points}+ (%)" for award, points in AWARDS.items())]
    for axes, title in zip(grid[0], titles, strict=True):
        axes.set_title(title)
    return figure


def _distributions(samples: Sequence[Sample]) -> Any:
    figure = new_figure(11, 8)
    grid = figure.subplots(CONFECTIONERS, CONFECTIONERS, sharex=True, sharey=True)
    for own, sour in CELLS:
        axes = grid[own, sour]
        scores = [sample.cell(own, sour) for sample in samples]
        boxes = axes.boxplot(
            scores, whis=(5, 95), showfliers=False, widths=0.6, patch_artist=True, manage_ticks=False
        )
        for number, (box, median) in enumerate(zip(boxes["boxes"], boxes["medians"], strict=True)):
            box.set_facecolor(f"C{number}")
            median.set_color("black")
        axes.axhline(AWARDS["bronze"], color=MUTED, linestyle=":")
        axes.set_title(f"{NAMES[own]} v {SOUR_NAMES[sour]}{'*' if own == sour else ''}", fontsize=9)
        axes.set_xticks([])
        tidy(axes, "y")
    names = [sample.agent for sample in samples]
    figure.legend(boxes["boxes"], names, loc="outside lower center", ncols=len(names), frameon=False)
    figure.supylabel("Score")
    return figure


def _extremes(sample: Sample) -> str:
    order = sorted(CELLS, key=lambda cell: sample.cell(*cell).mean())
    low, high = (
        f"{NAMES[own]} against {SOUR_NAMES[sour]}{' (not in one box)' if own == sour else ''}, "
        f"at {_cell_score(sample, own, sour):z.1f}"
        for own, sour in (order[0], order[-1])
    )
    widest = points_and_verdict(_cell_gap(sample, order[-1], order[0]))
    resolved = sum(is_resolved(_cell_gap(sample, *pair)) for pair in itertools.combinations(CELLS, 2))
    return (
        f"In this sample the pairings run from {low}, to {high}: a gap of {widest}. Of the {_PAIRS} gaps "
        f"between two pairings, {resolved} {'is' if resolved == 1 else 'are'} resolved ({sample.agent}, "
        f"{sample.deck} deck, {len(sample.scores):,} games a pairing)."
    )


def answer(ladder: Mapping[str, Sample], family: Family) -> Section:
    samples, value = list(ladder.values()), ladder["value"]
    rankings = [(rank(sample), sample) for sample in samples for rank in (hardest, strongest)]
    findings = [
        rank(ladder[agent]).finding(ladder[agent]) + family.support(rank, ladder[agent], agent)
        for agent in ("greedy", "value", "champion")
        for rank in ((hardest, strongest, weakest) if agent == "value" else (hardest, strongest))
    ]
    deck = f"{value.deck} deck"
    return Section(
        question="Which pairings are hard?",
        findings=[*findings, _extremes(value)],
        figures=[
            Figure(
                "pairings", f"Each pairing for greedy and value, {deck}.", _headline(ladder["greedy"], value)
            ),
            Figure("ladder", f"Each pairing for each agent, {deck}. {_BOX_NOTE}", _ladder(samples)),
            Figure(
                "distributions",
                f"The scores' quartiles and 5th and 95th percentiles, {deck}. The dotted line is a win.",
                _distributions(samples),
            ),
        ],
        tables=[
            Table(
                f"Each agent, {deck}. {VERDICT_NOTE}",
                [{"agent": each.agent} | verdicts(each) for each in samples],
            )
        ],
        data={
            "pairings": [row for sample in samples for row in cell_rows(sample)],
            "scores": [row for sample in samples for row in _score_rows(sample)],
            "sides": [row for ranking, sample in rankings for row in ranking.mean_rows(sample)],
            "side_gaps": [row for ranking, sample in rankings for row in ranking.gap_rows(sample)],
        },
    )
