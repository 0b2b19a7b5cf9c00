"""Question 7: how does the game change with the size of the recipes?"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....envs.dreadful_meadows.state import AWARDS, CONFECTIONER_NAMES, WORTHS
from ...statistics.intervals import Estimate, around
from ...statistics.plots import INK, MUTED, new_figure, tidy
from ..family import Family, Shape
from ..rankings import SOUR_NAMES, hardest, strongest
from ..report import Figure, Section
from ..sampler import Sample
from ..wording import TOO_CLOSE, points_and_verdict
from .pairings import AWARD_TITLES
from .skill import COLOURS

_QUESTION = "How does the deck change the game?"
_FEWEST_FOR_A_TREND = 10  # decks


def _rows(family: Family) -> Iterator[dict[str, Any]]:
    for number, shape in enumerate(family.shapes):
        row: dict[str, Any] = {"deck": number}
        row |= {f"cards_{vp}": copies for vp, copies in zip(WORTHS, shape.copies, strict=True)}
        row |= {f"candy_{vp}": size for vp, size in zip(WORTHS, shape.sizes, strict=True)}
        row |= {"candy": shape.size, "kinds": shape.kinds, "tree_share": shape.trees}
        for agent, samples in family.samples.items():
            sample = samples[number]
            figures: dict[str, Any] = {"games": sample.match.games, "score": sample.score}
            figures |= {award: sample.rate(points) for award, points in AWARDS.items()}
            for name, ranking in (("hardest", hardest(sample)), ("strongest", strongest(sample))):
                figures |= {
                    name: CONFECTIONER_NAMES[ranking.order[0]],
                    f"{name}_resolved": not ranking.rivals,
                }
            row |= {f"{agent}_{name}": figure for name, figure in figures.items()}
        yield row


def _slope(sizes: list[float], scores: list[float]) -> Estimate:
    (slope, _), covariances = np.polyfit(sizes, scores, 1, cov=True)
    return around(slope, covariances[0, 0], len(sizes) - 2)


def _figure(family: Family, own: Sample) -> Any:
    figure = new_figure(11, 4.2)
    scores, awards, sides = figure.subplots(1, 3, sharex=True)
    sizes, strong = [shape.size for shape in family.shapes], family.samples["value"]
    for (agent, samples), colour in zip(family.samples.items(), (MUTED, INK), strict=True):
        scores.plot(sizes, [sample.score.mean for sample in samples], "o", ms=4, color=colour, label=agent)
    for award, points in AWARDS.items():
        rates = [100 * sample.rate(points).mean for sample in strong]
        awards.plot(sizes, rates, "o", ms=4, color=COLOURS[award], label=AWARD_TITLES[award])
    for size, ranking in zip(sizes, map(hardest, strong), strict=True):
        sides.plot(
            size, ranking.order[0], "o", color=INK, alpha=0.7, fillstyle="none" if ranking.rivals else "full"
        )
    scores.set_title("Mean score")
    awards.set_title("Awards that value earns (%)")
    sides.set(title="Hardest side for value", ylim=(len(SOUR_NAMES) - 0.5, -0.5))
    sides.set_yticks(range(len(SOUR_NAMES)), SOUR_NAMES)
    deck = getattr(own.match.game, "deck", None)
    for axes in figure.axes:
        tidy(axes)
        if deck:
            axes.axvline(Shape.of(deck).size, color=MUTED, linestyle=":")
    for axes in (scores, awards):
        axes.legend(frameon=False)
    figure.supxlabel("Mean pieces of Candy on a card: count those on a few of yours", fontsize=10)
    return figure


def answer(family: Family, own: Sample) -> Section:
    if not len(family):
        line = "Run the study with --decks N to see how the size of the recipes changes the score."
        return Section(_QUESTION, [line], [], [], {}, headline=line)
    sizes, findings = [shape.size for shape in family.shapes], []
    for agent, samples in family.samples.items():
        means = [sample.score.mean for sample in samples]
        lowest, highest = (pick(sample.score for sample in samples) for pick in (min, max))
        span = f"from {lowest:z.1f} to {highest:z.1f}" if len(samples) > 1 else f"{lowest:z.1f}"
        headline = f"With {family.decks_text}, {agent} averages {span} points"
        if len(family) >= _FEWEST_FOR_A_TREND:
            slope = points_and_verdict(_slope(sizes, means))
            headline += f". One more piece of Candy on each card goes with {slope}"
        findings.append(f"{headline} ({family.source(agent)}).")
    caption = f"A dot for each random deck. It is hollow where the hardest side is {TOO_CLOSE}."
    if getattr(own.match.game, "deck", None):
        caption += f" The dotted line is the {own.deck} deck's size."
    figures = [Figure("recipes", caption, _figure(family, own))]
    return Section(_QUESTION, findings, figures, [], {"decks": list(_rows(family))}, headline=f"{headline}.")
