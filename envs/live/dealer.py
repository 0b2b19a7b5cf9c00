"""What a game supplies to be played live: its dealer, who asks for each draw and roll."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from ..engine.events import Event
from ..engine.game import Game
from ..engine.parts import Part
from ..engine.states import States


class Chance(NamedTuple):
    """A draw or a roll whose result a live game is waiting for. It is a live game's `chance`.

    Attributes:
        kind: `"card"`, `"patch"`, `"die"`, `"confectioner"` or `"sour"`.
        seat: The seat that draws or rolls, or None if the draw belongs to no seat.
        text: The question, worded for a person. The wording may change between releases.
        outcomes: A dict from each possible answer, such as `"17"` or `"gummy"`, to its probability.
    """

    kind: str
    seat: int | None  # whose it is, if it is a seat's
    text: str  # the question, for a person
    outcomes: dict[str, float]  # each possible answer, with its probability


class Ask(Protocol):
    def __call__(self, chance: Chance, events: Sequence[Event] = (), /) -> str:
        """One of the chance's outcomes. `events` are those of the move so far."""


class Dealer(Protocol):
    """`set_up` and `play` are run afresh after each answer, so they must always ask in the same order."""

    OUTCOMES: Sequence[str]  # of all its questions

    def set_up(self, game: Game, ask: Ask) -> dict[str, Any]:
        """The keys of a record that fix the opening. What nobody has seen may stand in any order."""

    def play(self, before: States, action: int, ask: Ask) -> tuple[States, list[Event]]:
        """As `reported`, but with the draws that are asked for. It may reorder what `before` hides."""

    def draws(self, game: Game, record: Mapping[str, Any]) -> dict[str, list[str]]:
        """The answers that a sound record holds, for each kind of question, in the order asked."""

    def longest_game(self, game: Game) -> int:
        """No game has more moves than this, nor more questions."""

    def why_not(self, game: Game, chance: Chance, answer: str) -> str:
        """Why an answer is not among the outcomes, as a clause."""


DEALER = Part[Dealer]("dealer")
