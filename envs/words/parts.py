"""What a game supplies to be learned and played in words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from ..drawing.parts import Names
from ..engine.events import Event, reported
from ..engine.game import Game
from ..engine.parts import Part
from ..engine.states import States
from ..engine.view import View


class Section(NamedTuple):
    """A part of the rules."""

    title: str
    points: Sequence[str]  # each a short paragraph of plain text


class Preview(NamedTuple):
    """A legal move, and what it does."""

    move: str
    label: str
    detail: str  # its price and yield, in whole sentences
    badge: str  # the same in a few characters
    after: States  # this and `events` come from imagined draws
    events: Sequence[Event]
    where: str = ""  # the pieces that it changes, for a reader who has no picture


class Words(Protocol):
    """Each `position` is a `States` of one row, of which only what is public may be told."""

    MOVE: str  # a regular expression, without groups, for a move in lower case, legal or not
    END_OF_TURN: str | None  # the move that ends a turn of several moves. None if a turn is one move

    def rules(self, game: Game, position: States | None) -> list[Section]:
        """The whole rules for these options. A position narrows them to what its deal has drawn."""

    def notation(self, game: Game, position: States | None) -> Section:
        """How moves are written."""

    def situation(self, position: States, names: Names) -> list[str]:
        """Lines that follow the narration's `describe`: what else the mover needs, and what is asked."""

    def previews(self, position: States) -> list[Preview]:
        """One for each legal move."""


WORDS = Part[Words]("words")


def tried(position: States) -> Iterator[tuple[str, States, list[Event]]]:
    """Each legal move, with its position and events. They are a determinization's, so no draw is shown."""
    trial = View(position).sample(0)
    return ((move, *reported(trial, action)) for move, action in position.legal_moves().items())
