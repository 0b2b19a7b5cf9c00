"""What the page is told about a game, so that it needs no rules. Each game has a guide here."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ...envs import Game, States
from ...envs.drawing.parts import Names
from ...envs.drawing.scene import Panel, Pen
from ...envs.drawing.vector import to_svg
from ...envs.engine.events import Event
from ...envs.engine.parts import Part
from ...envs.live.dealer import Chance
from ...envs.positions.format import Position
from .forms import Form

YOU = "You"  # the name of the only person at a table


@dataclass
class Arrow:
    """Pieces that a move would send to another spot."""

    sources: list[str]
    target: str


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
    obvious: bool = False  # a touch screen may play it without showing its detail first
    arrows: list[Arrow] = field(default_factory=list)


@dataclass
class Group:
    """A kind of move, offered as a tab where one piece can be used in several ways."""

    name: str
    label: str
    detail: str  # how it works, or why it cannot be done now
    icon: str = ""
    legend: str = ""  # what its badges mean


@dataclass
class Prompt:
    question: str
    detail: str
    choices: list[Choice]
    groups: list[Group] = field(default_factory=list)
    turn: int = 0  # the page keeps its tab until this changes
    legend: str = ""  # what the badges mean, while no tab is open


class Cover(NamedTuple):
    """How the start page shows a game."""

    blurb: str
    players: Sequence[int]
    icon: str
    labels: Mapping[str, str] = {}  # for the options whose names do not read well


class Answer(NamedTuple):
    """An outcome of a draw, as a person at a real table knows it."""

    name: str  # as the engine knows it
    label: str
    icon: str
    caption: str = ""  # under the icon
    group: str = ""  # where there are many answers, a first tap picks their group
    order: tuple[int, ...] = ()


class Errand(NamedTuple):
    """Something for a person to do on a real table."""

    whose: str  # a heading
    text: str
    back: str = ""  # what takes it back, once all that followed has been taken back


class Guide(Protocol):
    COVERS: dict[str, Cover]  # by the name of the game
    LEGEND: dict[str, str]  # words that a step may use, with the sentence that explains them

    def prompt(self, position: States) -> Prompt:
        """What the seat to move is asked, with every legal move."""

    def touched(self, before: States, events: Sequence[Event]) -> list[str]:
        """The spots that show where a move was made."""

    def revealed(self, position: States) -> Hashable:
        """A value that changes whenever something hidden comes to light."""

    def answer(self, game: Game, chance: Chance, outcome: str) -> Answer: ...

    def put_back(self, chance: Chance) -> str:
        """What takes back the draw that a question asks for, if anything."""

    def setting_up(self, game: Game, names: Names, answered: Sequence[tuple[Chance, str]]) -> list[Errand]:
        """What to do after the last of these answers of the set-up, or before the first."""

    def errands(self, before: States, move: str, events: Sequence[Event], names: Names) -> list[list[Errand]]:
        """All that a hand must do for a move, apart from drawing.

        The first list comes before the move's first draw, and each further one after a draw.
        """

    def edit(self, form: Form, game: Game, names: Names, was: Position) -> Position:
        """Fill the form from a position, or from an empty one, and return the keys that its values give.

        `options` holds those of the game's options that the form offers.
        """


class DeckGuide(Protocol):
    """For games with an option of the kind "deck"."""

    BUILT_IN: Sequence[str]
    DRAWN: Sequence[str]  # those of them that differ from deal to deal
    COLUMNS: Mapping[str, str]  # the icon of each, by its title
    EMPTY_SHEET: list[list[int]]

    def load(self, cards: Any) -> list[list[int]]:
        """The checked rows of a file, or of rows."""


GUIDE = Part[Guide]("table_guide")


def called(name: str) -> str:
    """A player's name within a sentence."""
    return "you" if name == YOU else name


def owned(name: str) -> str:
    return "your" if name == YOU else f"{name}'s"


def icon(draw: Callable[[Pen], None], across: float) -> str:
    """The SVG of a piece that is drawn about its centre."""
    panel = Panel(across, across)
    draw(panel.pen.at(across / 2, across / 2))
    return to_svg(panel)
