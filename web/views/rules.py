"""The rules of a game, to be read on the page. The notation is left out, as no move is typed there."""

from typing import Any

from ... import envs
from ...envs.words.parts import WORDS
from ...games import TITLES
from ..matches.match import Match


def of_game(game: envs.Game, position: envs.States | None = None) -> dict[str, Any]:
    sections = WORDS.of(game).rules(game, position)
    return {"title": TITLES[game.name], "sections": [section._asdict() for section in sections]}


def of_match(match: Match) -> dict[str, Any]:
    """A real table has no position during its set-up."""
    return of_game(match.game, match.position if match.positions else None)
