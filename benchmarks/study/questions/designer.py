"""Question 9: what target suits a player, and what does each card do?"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .... import envs
from ....envs.dreadful_meadows.state import CONFECTIONER_NAMES, KIND_NAMES, WORTHS
from ....envs.engine.core import Array
from ...statistics.intervals import ALPHA, UNKNOWN, gap_between, share_of
from ...tournament.matches import final_states
from ..report import Section, Table
from ..sampler import PAIRINGS, Sample
from ..wording import in_words, is_resolved, signed
from .pairings import CELLS

_PERCENTS = (90, 50, 10)
_MOST_GAMES = 2000 * PAIRINGS  # that are looked into


def targets(scores: Array) -> dict[int, int]:
    """For each percentage, the highest score that so many of the games reached."""
    best_first = np.sort(scores, axis=None)[::-1]
    return {percent: int(best_first[-(-len(best_first) * percent // 100) - 1]) for percent in _PERCENTS}


def _target_rows(sample: Sample) -> Iterator[dict[str, Any]]:
    for own, sour in CELLS:
        scores = sample.cell(own, sour)
        pairing = {"confectioner": CONFECTIONER_NAMES[own], "sour": CONFECTIONER_NAMES[sour]}
        reached = {f"target_{percent}": score for percent, score in targets(scores).items()}
        yield sample.labels | pairing | {"games": len(scores)} | reached


def _card_rows(sample: Sample, deck: list[list[int]]) -> Iterator[dict[str, Any]]:
    """A hand starts with one card of each worth, so a card is compared with the others of its worth."""
    games = min(sample.match.games, _MOST_GAMES)
    openings = envs.States(sample.match.game, sample.match.deals[:games], threads=1)
    hands = openings._records["meadows"]["open_cards"][:, 0]
    finished = final_states(sample.match, sample.played, slice(games))._records["meadows"]["done_cards"][:, 0]
    scores = sample.scores.ravel()[:games]
    for card, (vp, *recipe) in enumerate(deck):
        held, done = (sets >> card & 1 == 1 for sets in (hands, finished))
        row = sample.labels | {"card": card + 1, "vp": vp} | dict(zip(KIND_NAMES, recipe, strict=True))
        row |= {"games": games, "finished": share_of(done), "starts": int(held.sum())}
        if 1 < held.sum() < games - 1:
            change = gap_between(scores[held], scores[~held], ALPHA / len(deck))
            yield row | {"finished_from_start": share_of(done[held]), "start_effect": change}
        else:
            yield row | dict.fromkeys(("finished_from_start", "start_effect"), UNKNOWN)


def _about_cards(rows: list[dict[str, Any]], source: str) -> list[str]:
    rates = in_words(
        f"{np.mean([row['finished'].mean for row in rows if row['vp'] == vp]):.0%} for {vp} VP"
        for vp in WORTHS
    )
    measured = [row for row in rows if row["start_effect"] is not UNKNOWN]
    clear = [row for row in measured if is_resolved(row["start_effect"])]
    most = max(clear or measured, key=lambda row: abs(row["start_effect"].mean))
    effect = (
        "Starting with a card, and not another of its worth, is shown to change the score for "
        f"{len(clear) or 'none'} of the {len(rows)} cards. The largest "
        f"{'such change' if clear else 'difference'} is {signed(most['start_effect'])} points, for card "
        f"{most['card']}, which was in {most['starts']:,} first hands"
    )
    return [
        f"The share of games in which a card is finished averages {rates} ({source}).",
        f"{effect} ({source}).",
    ]


def answer(ladder: Mapping[str, Sample]) -> Section:
    strong = ladder["value"]
    steps = in_words(f"{score} in {percent}%" for percent, score in targets(strong.scores).items())
    table = [
        {"agent": sample.agent, "games": f"{sample.match.games:,}"}
        | {f"reached in {percent}%": str(score) for percent, score in targets(sample.scores).items()}
        for sample in ladder.values()
    ]
    section = Section(
        question="What target suits a player, and what does each card do?",
        findings=[f"Over all pairings, a strong player scored at least {steps} of games ({strong.source})."],
        figures=[],
        tables=[Table(f"A ladder of targets to play by, over all pairings, {strong.deck} deck.", table)],
        data={"targets": [row for sample in ladder.values() for row in _target_rows(sample)]},
        headline=f"For a harder game, raise the target: the strong player scored at least {steps} of games.",
    )
    if deck := getattr(strong.match.game, "deck", None):  # with random cards, no two deals share one
        section.data["cards"] = cards = list(_card_rows(strong, deck))
        section.findings += _about_cards(
            cards, f"{strong.agent}, {strong.deck} deck, {cards[0]['games']:,} games"
        )
    return section
