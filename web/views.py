"""All that the page is sent about a match: pictures, sentences and choices, and never a state."""

import itertools
from dataclasses import asdict
from typing import Any

from ..envs.drawing import narration
from ..envs.drawing.parts import PICTURE
from ..envs.drawing.scene import Panel
from ..envs.drawing.vector import to_svg
from ..games import TITLES
from .catalogue import PERSON, Catalogue
from .forms import forms
from .matches import Match

_LOGGED_MOVES = 80


def setup(catalogue: Catalogue) -> dict[str, Any]:
    return {
        "games": forms(),
        "agents": catalogue.agent_names,
        "decks": catalogue.deck_names,
    }


def _panel(panel: Panel) -> dict[str, Any]:
    size = {"width": panel.width, "height": panel.height}
    return {"role": panel.role, "seat": panel.seat, **size, "svg": to_svg(panel), "spots": panel.spots}


def _focus(match: Match, at: int) -> int:
    """The seat whose pieces are shown large: the next person to move, or the mover if only agents play."""
    mover, players = int(match.positions[at].seats[0]), match.game.players
    order = [(mover + later) % players for later in range(players)]
    return next((seat for seat in order if match.players[seat] == PERSON), mover)


def _log(match: Match, at: int, focus: int) -> tuple[list[dict[str, Any]], list[str]]:
    """The latest events, and the spots of those that are news: all since the seat in focus last acted."""
    steps = list(enumerate(match.steps[:at], 1))[-_LOGGED_MOVES:]
    events = [
        (number, event) for number, step in steps for event in step.events if number == at or not event.minor
    ]
    own = max((place for place, (_, event) in enumerate(events) if event.seat == focus), default=-1)
    log = [
        {"at": number, "text": event.text, "own": event.seat == focus, "news": place > own}
        for place, (number, event) in enumerate(events)
    ]
    latest = itertools.takewhile(lambda step: step.seat != focus, reversed(match.steps[:at]))
    shown = latest if at == len(match.steps) else match.steps[:at][-1:]
    return log, [spot for step in shown for spot in step.spots]


def _result(match: Match) -> dict[str, Any]:
    position = match.position
    outcome = position.outcome()
    return {
        "verdict": narration.verdict(position, match.names),
        "ending": narration.ending(position),
        "names": match.names,
        "points": narration.points_table(position),
        "scores": outcome["scores"],
        "winners": outcome["winners"],
        "award": outcome.get("award"),
        "seed": None if match.seed is None else str(match.seed),  # too long for a JavaScript number
    }


def view(key: str, match: Match, at: int | None = None) -> dict[str, Any]:
    """The table after `at` moves, or as it stands."""
    at = len(match.steps) if at is None else min(at, len(match.steps))
    position, picture = match.positions[at], PICTURE.of(match.game)
    mover = match.mover if at == len(match.steps) else None
    focus = _focus(match, at)
    log, marks = _log(match, at, focus)
    return {
        "id": key,
        "revision": match.revision,
        "game": match.game.name,
        "title": TITLES[match.game.name],
        "theme": picture.THEME,
        "at": at,
        "total": len(match.steps),
        "focus": focus,
        "mover": None if position.done[0] else match.names[position.seats[0]],
        "headline": narration.headline(position, match.names),
        "panels": [_panel(panel) for panel in picture.panels(position, match.names, focus)],
        "prompt": asdict(match.guide.prompt(position)) if mover == PERSON else None,
        "agentToMove": mover not in (None, PERSON),
        "canUndo": match.last_choice is not None,
        "log": log,
        "marks": marks,
        "result": _result(match) if match.over else None,
    }
