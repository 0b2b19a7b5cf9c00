"""What the page is told about a game, so that it needs no rules. Each game has a guide here."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ...envs import States, View
from ...envs.engine.events import Event, reported
from ...envs.engine.parts import Part


@dataclass
class Choice:
    """A legal move. It is a button unless it has spots, which are pieces in the picture."""

    move: str
    label: str
    detail: str = ""  # its price and yield, in a sentence
    spots: dict[str, str] = field(default_factory=dict)  # with the few characters to show on each
    preview: list[str] = field(default_factory=list)  # the spots that it would change
    group: str = ""
    icon: str = ""  # SVG, for a button


@dataclass
class Group:
    """A kind of move, offered as a tab where one piece can be used in several ways."""

    name: str
    label: str
    detail: str  # how it works, or why it cannot be done now
    icon: str = ""


@dataclass
class Prompt:
    question: str
    detail: str
    choices: list[Choice]
    groups: list[Group] = field(default_factory=list)
    turn: int = 0  # the page keeps its tab until this changes


class Cover(NamedTuple):
    """How the start page shows a game."""

    blurb: str
    players: Sequence[int]
    icon: str
    labels: Mapping[str, str] = {}  # for the options whose names do not read well


class Guide(Protocol):
    COVERS: dict[str, Cover]  # by the name of the game

    def prompt(self, position: States) -> Prompt:
        """What the seat to move is asked, with every legal move."""

    def touched(self, before: States, events: Sequence[Event]) -> list[str]:
        """The spots that show where a move was made."""

    def revealed(self, position: States) -> Hashable:
        """A value that changes whenever something hidden comes to light."""


GUIDE = Part[Guide]("table_guide")


def tried(position: States) -> Iterator[tuple[str, States, list[Event]]]:
    """Each legal move, with its position and events. They are a determinization's, so no draw is shown."""
    trial = View(position).sample(0)
    return ((move, *reported(trial, action)) for move, action in position.legal_moves().items())
