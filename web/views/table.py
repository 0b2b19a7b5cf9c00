"""A match, as it stands or as it stood."""

import itertools
from dataclasses import asdict
from typing import Any

from ...envs.drawing import narration
from ...envs.drawing.parts import PICTURE, Sentence
from ...envs.drawing.scene import Panel
from ...envs.drawing.vector import to_svg
from ...envs.words.parts import WORDS
from ...games import TITLES
from ..catalogue import PERSON
from ..matches.match import LOGGED_MOVES, Match
from ..matches.real import RealMatch
from .draws import real_table

_SETTING_UP: dict[str, Any] = {
    "focus": 0,
    "mover": None,
    "headline": "Setting up",
    "panels": [],
    "log": [],
    "marks": [],
}


def _panel(panel: Panel) -> dict[str, Any]:
    size = {"width": panel.width, "height": panel.height}
    return {"role": panel.role, "seat": panel.seat, **size, "svg": to_svg(panel), "spots": panel.spots}


def _focus(match: Match, at: int) -> int:
    """The seat whose pieces are shown large: the next person to move, or the mover if only agents play."""
    mover, players = match.seat_of(at), match.game.players
    order = [(mover + later) % players for later in range(players)]
    people = match.players if at == len(match.moves) and not match.over else match.credits
    return next((seat for seat in order if people[seat] == PERSON), mover)


def _log(match: Match, at: int, focus: int) -> list[dict[str, Any]]:
    """The latest sentences. Those since the seat in focus last acted are news."""
    told: list[tuple[int | None, Sentence]] = [
        (number + 1, sentence)
        for number in range(at)[-LOGGED_MOVES:]
        for sentence in match.step(number).sentences
        if number + 1 == at or not sentence.minor
    ]
    if at < LOGGED_MOVES:
        told[:0] = [(None, sentence) for sentence in match.earlier_log]  # there is no going back to these
    own = max((place for place, (_, sentence) in enumerate(told) if sentence.seat == focus), default=-1)
    return [
        {
            "at": number,
            "text": sentence.text,
            "own": sentence.seat == focus,
            "news": place > own,
            "urgent": sentence.urgent,
        }
        for place, (number, sentence) in enumerate(told)
    ]


def _marks(match: Match, at: int, focus: int) -> list[str]:
    """The spots of the news, or of the last move when looking back."""
    numbers = range(at)[-(LOGGED_MOVES if at == len(match.moves) else 1) :][::-1]
    news = itertools.takewhile(lambda number: match.seat_of(number) != focus, numbers)
    return [
        spot for number in (news if at == len(match.moves) else numbers) for spot in match.step(number).spots
    ]


def _board(match: Match, at: int) -> dict[str, Any]:
    position, focus = match.positions[at], _focus(match, at)
    return {
        "focus": focus,
        "mover": None if position.done[0] else match.names[match.seat_of(at)],
        "headline": narration.headline(position, match.names),
        "panels": [_panel(panel) for panel in PICTURE.of(match.game).panels(position, match.names, focus)],
        "log": _log(match, at, focus),
        "marks": _marks(match, at, focus),
    }


def _prompt(match: Match) -> dict[str, Any]:
    prompt, seat = match.guide.prompt(match.position), match.seat_of(len(match.moves))
    if match.credits[seat] != PERSON:
        prompt.detail = f"{match.names[seat]} is not on offer here, so you move for it. {prompt.detail}"
    return asdict(prompt)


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
    total = len(match.moves)
    at = total if at is None else min(at, total)
    mover = match.mover if at == total else None
    return {
        "id": key,
        "revision": match.revision,
        "game": match.game.name,
        "title": TITLES[match.game.name],
        "theme": PICTURE.of(match.game).THEME,
        "hasRules": WORDS.is_in(match.game.name),
        "at": at,
        "total": total,
        **(_board(match, at) if match.positions else _SETTING_UP),
        "prompt": _prompt(match) if mover == PERSON else None,
        "agentToMove": mover not in (None, PERSON),
        "agentWaits": mover not in (None, PERSON) and match.agent_waits,
        "canUndo": match.can_undo,
        "result": _result(match) if match.over else None,
        "onRealTable": match.real,
        "real": real_table(match) if isinstance(match, RealMatch) and at == total else None,
    }
