"""A game's rules as Markdown, for the manual, the command line and the prompt."""

from collections.abc import Iterable

from ...games import TITLES
from ..engine.game import Game
from ..engine.states import States
from .parts import WORDS, Section


def markdown(sections: Iterable[Section]) -> str:
    return "\n\n".join(
        f"## {title}\n\n" + "\n".join(f"- {point}" for point in points) for title, points in sections
    )


def rules_text(game: Game, position: States | None = None) -> str:
    """The rules and the notation. A position narrows them to what its deal has drawn."""
    words = WORDS.of(game)
    sections = [*words.rules(game, position), words.notation(game, position)]
    return f"# The rules of {TITLES[game.name]}\n\n{markdown(sections)}"
