"""Hints, and the review of where a player lost most, both by the adviser's values."""

import time
from typing import Any

from ..agents.review.advice import chosen_move, move_values, unit_of
from .catalogue import PERSON, Catalogue
from .matches import Match, Refusal

_LOSSES_SHOWN = 8
_REVIEW_SECONDS = 1.0  # of one request, so that the page can show progress
_SHARES = ("win share", "probability")  # units that read best as percentages


def _figure(value: float, unit: str) -> str:
    return f"{value:.0%}" if unit in _SHARES else f"{value:.1f}"


def hint(match: Match, catalogue: Catalogue) -> dict[str, Any]:
    match.demand_person()
    with catalogue.consulting(catalogue.adviser) as agent:
        values, unit = move_values(agent, match.position) or {}, unit_of(agent, match.position)
        best = chosen_move(agent, match.position)
    match.assistance.hints += 1
    ranked = sorted(values, key=lambda move: (move != best, -values[move]))
    figures = [[move, _figure(values[move], unit)] for move in ranked]
    return {"adviser": catalogue.adviser, "unit": unit, "best": best, "figures": figures}


def _loss(match: Match, number: int, catalogue: Catalogue) -> dict[str, Any] | None:
    step, position = match.steps[number], match.positions[number]
    if len(position.legal_moves()) == 1:
        return None
    with catalogue.consulting(catalogue.adviser) as agent:
        values, unit = move_values(agent, position), unit_of(agent, position)
    if not values:
        raise Refusal(409, f"{catalogue.adviser} gives no values, so it cannot review a game.")
    best = max(values, key=values.__getitem__)
    if step.move not in values:
        match.unweighed.add(number)
        return None
    loss = values[best] - values[step.move]
    if _figure(loss, unit) == _figure(0, unit):
        return None
    choices = {choice.move: choice for choice in match.guide.prompt(position).choices}
    sides = {
        side: {"label": choices[move].label, "spots": list(choices[move].spots)}
        for side, move in (("played", step.move), ("better", best))
    }
    size = f"{_figure(loss, unit)} {unit}"
    return {"at": number, "name": match.names[step.seat], "loss": loss, "size": size, **sides}


def review(match: Match, catalogue: Catalogue) -> dict[str, Any]:
    """Review some more of the people's moves, or of all moves if only agents play. Call until it is done."""
    seats = [seat for seat, player in enumerate(match.players) if player == PERSON]
    numbers = [number for number, step in enumerate(match.steps) if step.seat in seats or not seats]
    deadline = time.monotonic() + _REVIEW_SECONDS
    for number in numbers:
        if number not in match.losses:
            match.losses[number] = _loss(match, number, catalogue)
            if time.monotonic() > deadline:
                break
    losses = sorted(filter(None, match.losses.values()), key=lambda loss: -loss["loss"])
    progress = {"done": len(match.losses), "total": len(numbers), "unweighed": len(match.unweighed)}
    return {"adviser": catalogue.adviser, **progress, "losses": losses[:_LOSSES_SHOWN]}
