"""A few plain lines that answer the study's question."""

from collections.abc import Mapping, Sequence

from ...envs.dreadful_meadows.state import AWARDS
from .family import Family
from .rankings import hardest, strongest, weakest
from .report import Section
from .sampler import Sample, Sampler, deck_name
from .wording import award_rate

_FEW_GAMES = 0.1  # of the full study's


def _awards(who: str, sample: Sample) -> str:
    win, gold = (award_rate(sample.rate(AWARDS[award])) for award in ("bronze", "gold"))
    return (
        f"{who} ({sample.agent}) averages {sample.score:z.1f} points over {sample.match.games:,} games, "
        f"wins {win} of them and earns Gold in {gold}."
    )


def summarise(
    sampler: Sampler, ladder: Mapping[str, Sample], family: Family, sections: Sequence[Section]
) -> list[str]:
    strong = ladder["value"]
    rough = " This is a small study, so its figures are rough." if sampler.plan.size < _FEW_GAMES else ""
    across = f"For the strong player, {family.in_short(hardest, 'value')}." if len(family) else ""
    return [
        f"Sour Solo is won at {AWARDS['bronze']} points, and Gold is {AWARDS['gold']}. "
        f"These figures are for the {deck_name(sampler.game)} deck, and brackets hold 95% intervals.{rough}",
        _awards("A careful beginner", ladder["greedy"]),
        _awards("A strong player", strong),
        f"For the beginner, {hardest(ladder['greedy']).in_short}. "
        f"For the strong player, {hardest(strong).in_short}.",
        f"For the strong player, {strongest(strong).in_short}, and {weakest(strong).in_short}.",
        across or "No random decks were played, so any of this may change with the recipes.",
        *(section.headline for section in sections if section.headline),
    ]
