"""Question 3: what holds whatever the real recipes are, and however two unclear rules are read?"""

from collections.abc import Mapping, Sequence
from typing import Any

from ....envs.dreadful_meadows.state import AWARDS, CONFECTIONERS
from ...statistics.plots import new_figure, tidy
from ..family import Family
from ..plan import DECK_ROUNDS, FLOOR_ROUNDS
from ..rankings import VERDICT_NOTE, hardest, strongest, verdicts
from ..report import Figure, Section, Table
from ..sampler import Sample, Sampler, deck_name
from ..wording import award_rate, in_words
from .pairings import cell_rows
from .rulings import READERS, reread

DECKS = ("cheap", "standard", "dear", "blank")


def _across_decks(samples: Sequence[Sample]) -> list[str]:
    """The blank deck is left out, as no real deck is like it."""
    real = [sample for sample in samples if sample.deck != "blank"] or samples
    means = in_words(
        f"{sample.score:z.1f} over {sample.match.games:,} games with the {sample.deck} deck"
        for sample in real
    )
    return [f"For {real[0].agent}, the mean score is {means}."]


def _floor(one: Sample, other: Sample) -> str:
    # The lower end of a 95% interval is wrong 2.5% of the time, so the better of two is still a 95% bound.
    best = max(one, other, key=lambda sample: sample.score.low)
    return (
        "With blank cards, which score nothing and which Sour Leaf still charges for, the mean score is "
        f"{best.score:z.1f}, and {award_rate(best.rate(AWARDS['bronze']))} of games are won ({best.source}). "
        "So whatever the real recipes are, the best expected score over the 25 pairings is at least "
        f"{best.score.low:z.1f}, given our rulings and 12 cards each of 3, 6 and 9 points."
    )


def _figure(samples: Sequence[Sample]) -> Any:
    figure = new_figure(9.5, 4)
    for axes, rank in zip(figure.subplots(1, 2, sharey=True), (hardest, strongest), strict=True):
        for sample in samples:
            ranking = rank(sample)
            means = [ranking.mean(which) for which in range(CONFECTIONERS)]
            names = [name.replace(" ", "\n") for name in ranking.names]
            reaches = [each.high - each.mean for each in means]
            axes.errorbar(names, [each.mean for each in means], reaches, fmt="o:", label=sample.deck)
        tidy(axes, "y")
    figure.axes[0].set_ylabel("Mean score")
    figure.legend(*axes.get_legend_handles_labels(), title="Deck", loc="outside right center", frameon=False)
    return figure


def answer(sampler: Sampler, ladder: Mapping[str, Sample], family: Family) -> Section:
    usual, rounds = ladder["value"], sampler.plan.rounds(DECK_ROUNDS)
    others = [deck for deck in DECKS if deck != deck_name(sampler.game)]
    played = sampler.play("Decks", [sampler.match("value", rounds, cards=deck) for deck in others])
    searched = ladder["champion"]
    if usual.deck != "blank":
        floor_rounds = sampler.plan.rounds(FLOOR_ROUNDS)
        (searched,) = sampler.play("Blank cards", [sampler.match("champion", floor_rounds, cards="blank")])
    by_deck = {sample.deck: sample for sample in (usual, *played)}
    decks = [usual] * (usual.deck not in DECKS) + [by_deck[deck] for deck in DECKS]
    read = reread(sampler, ladder)
    cases = [("ours", sample) for sample in (*decks, searched)]
    by_ruling = [("ours", ladder[agent]) for agent in READERS if agent != "value"]
    by_ruling += [(each.reading.name, each.sample) for each in read]
    tables = [
        Table(f"Each deck. {VERDICT_NOTE}", [sample.labels | verdicts(sample) for _, sample in cases]),
        Table(
            f"Other readings of two rulings, {usual.deck} deck. Each changes only the games against one "
            "side. No other ruling has an option, so no other is measured.",
            [
                {"rulings": rules, "agent": sample.agent} | verdicts(sample)
                for rules, sample in [("ours", usual), *by_ruling]
            ],
        ),
    ]
    cases += by_ruling
    return Section(
        question="What holds whatever the real recipes and rulings are?",
        findings=[
            *family.constants(),
            *_across_decks(decks),
            _floor(by_deck["blank"], searched),
            *(each.finding for each in read),
        ],
        figures=[
            Figure(
                "decks",
                "Each Sour side and Confectioner, by deck, for value.",
                _figure(decks),
            )
        ],
        tables=tables,
        data={
            "variants": [
                {"rulings": rules} | row
                for rules, sample in cases
                for rank in (hardest, strongest)
                for row in rank(sample).mean_rows(sample)
            ],
            "variant_pairings": [
                {"rulings": rules} | row for rules, sample in cases for row in cell_rows(sample)
            ],
        },
    )
