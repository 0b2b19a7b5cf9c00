"""Hints, and the review of skill and luck, both by the adviser's values."""

import time
from dataclasses import asdict
from typing import Any

from ...agents.review import report
from ...agents.review.advice import advised_move, move_values, unit_of
from ...agents.review.chart import chart
from ...agents.review.judging import NoValuesError, Review
from ...agents.review.prospects import win_points_of
from ...agents.review.units import POINTS, PROBABILITY, WIN_SHARE, figure, points_are
from ...envs.drawing.parts import PICTURE
from ...envs.drawing.vector import to_svg
from ..catalogue import Catalogue
from ..matches.match import Match
from ..refusals import Refusal

_LOSSES_SHOWN = 8
_REVIEW_SECONDS = 1.0  # of one request, so that the page can show progress
_MEANINGS = {
    WIN_SHARE: "Figures are its chance to win",
    PROBABILITY: "Figures are how often it would play each move",
}


def hint(match: Match, catalogue: Catalogue) -> dict[str, Any]:
    match.demand_person()
    with catalogue.consulting(catalogue.adviser) as agent:
        values, unit = move_values(agent, match.position) or {}, unit_of(agent, match.position)
        best, win_points = advised_move(agent, match.position), win_points_of(agent, match.game, unit)
    match.assistance.hints += 1
    figures = [[move, figure(values[move], unit)] for move in sorted(values, key=lambda move: move != best)]
    meaning = _MEANINGS.get(unit, f"Figures are its estimates ({unit})")
    if unit == POINTS:
        meaning = f"Figures are what it expects, in {points_are(match.game.players, win_points)}"
    return {
        "adviser": catalogue.adviser,
        "unit": unit,
        "best": best,
        "figures": figures,
        "suffix": " pts" * (unit == POINTS),
        "meaning": f"{meaning}." if figures else "",
    }


def _judge_some(match: Match, numbers: list[int], catalogue: Catalogue) -> Review:
    deadline = time.monotonic() + _REVIEW_SECONDS
    with catalogue.consulting(catalogue.adviser) as agent:
        try:
            match.review = match.review or Review(agent, match.positions[0])
        except NoValuesError:
            raise Refusal(409, f"{catalogue.adviser} gives no values, so it cannot review a game.") from None
        for number in numbers:
            if number not in match.judgements:
                before, after = match.positions[number : number + 2]
                match.judgements[number] = match.review.judge(before, match.moves[number], after)
                if time.monotonic() > deadline:
                    break
    return match.review


def _loss(match: Match, mistake: report.Mistake) -> dict[str, Any]:
    number, judged, loss, size = mistake
    choices = {choice.move: choice for choice in match.guide.prompt(match.positions[number]).choices}
    sides = {
        side: {
            "label": choices[move].label,
            "spots": list(choices[move].spots),
            "arrows": list(map(asdict, choices[move].arrows)),
        }
        for side, move in (("played", judged.move), ("better", judged.best))
    }
    where = {"at": number, "turn": judged.turn, "name": match.names[judged.seat]}
    return {**where, "loss": loss, "size": size, **sides}


def _skill_and_luck(match: Match, review: Review, listed: list[int], catalogue: Catalogue) -> dict[str, Any]:
    judgements = [match.judgements[number] for number in range(len(match.moves))]
    with catalogue.consulting(catalogue.adviser):
        totals = review.totals(judgements, match.positions[len(judgements)])
    costliest = report.costliest(judgements, totals, set(listed))[:_LOSSES_SHOWN]
    return {
        "seats": [{"name": name, **sums} for name, sums in zip(match.names, totals.by_seat(), strict=True)],
        "account": list(report.account(totals).items()),
        "notes": report.notes(totals, match.names),
        "chart": to_svg(chart(totals, match.names, PICTURE.of(match.game).THEME)),
        "losses": [_loss(match, mistake) for mistake in costliest],
    }


def review(match: Match, catalogue: Catalogue) -> dict[str, Any]:
    """Judge some more moves. Call until `done` is `total`, which count the moves whose losses are listed.

    Those are the people's, or all if only agents played. They come last, after the other seats' moves.
    """
    if not match.positions:
        raise Refusal(409, "The game has not begun.")
    numbers = sorted(range(len(match.moves)), key=match.is_a_persons)
    listed = list(filter(match.is_a_persons, numbers)) or numbers
    found = _judge_some(match, numbers, catalogue)
    remaining = len(numbers) - len(match.judgements)
    return {
        "adviser": catalogue.adviser,
        "unit": found.unit,
        "done": max(len(listed) - remaining, 0),
        "total": len(listed),
        "progress": 1 - remaining / max(len(numbers), 1),
        **({"losses": []} if remaining else _skill_and_luck(match, found, listed, catalogue)),
    }
