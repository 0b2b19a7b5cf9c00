"""What a game supplies to be told and drawn: its narration and its picture.

Every function takes a `position`, which is a `States` of one row, and shows only what is public.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

from ..engine.core import NOBODY
from ..engine.events import Event
from ..engine.game import Game
from ..engine.parts import Part
from ..engine.states import States
from .scene import Panel

Names: TypeAlias = Sequence[str]  # what to call each seat


class Sentence(NamedTuple):
    text: str
    seat: int = NOBODY  # who did it, if a player did
    minor: bool = False  # the next move's sentence says it again
    urgent: bool = False  # a player must not miss it


class Narration(Protocol):
    ENDINGS: dict[str, str]  # each of the game's own `ended_by`, as a clause
    SOURCES: dict[str, str]  # the title of each source of points

    def describe(self, position: States, names: Names) -> list[str]:
        """The position, in lines of plain text."""

    def status(self, position: States, names: Names) -> str:
        """Who is to move in a running game, and what is asked."""

    def tell(
        self, before: States, events: Sequence[Event], after: States | None, names: Names
    ) -> list[Sentence]:
        """A move's events in words. There is no `after` while a live game waits for its chance."""

    def summary(self, events: Sequence[Event], name: str) -> str:
        """A turn of several moves, in one line. Only a game that has such turns needs it."""

    def tie_break(self, position: States) -> str:
        """What set the winners above others with their score. Only a game that has tie-breaks needs it."""


class Picture(Protocol):
    THEME: str  # "day" or "night": the page behind the panels

    def panels(self, position: States, names: Names, focus: int) -> list[Panel]:
        """The parts of the picture, for a page that shows the seat `focus` larger than the others."""

    def frame(self, position: States, names: Names, caption: str) -> Panel:
        """The whole picture, at a size that never changes."""


NARRATION = Part[Narration]("narration")
PICTURE = Part[Picture]("picture")


def seat_names(game: Game) -> list[str]:
    return [f"Seat {seat}" for seat in range(game.players)]


def turn_of(position: States) -> tuple[int, int | None]:
    """A value that changes when a turn ends. A game whose turns take several moves counts them."""
    state = position._state(0)
    return int(state["seat"]), position.game.turns(state)


def counted(number: int, thing: str, things: str = "") -> str:
    return f"{number} {thing if number == 1 else things or thing + 's'}"


def joined(parts: Sequence[str], word: str = "and") -> str:
    """`a, b and c`."""
    return "".join(parts) if len(parts) < 2 else f"{', '.join(parts[:-1])} {word} {parts[-1]}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The rows of a table, as lines."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
