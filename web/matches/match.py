"""What every game at the table has, whoever makes its draws."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple

from ... import envs
from ...agents.review.accounts import Judgement
from ...agents.review.advice import chosen_move
from ...agents.review.judging import Review
from ...envs.drawing.parts import NARRATION, Sentence, turn_of
from ...envs.drawing.scene import clipped, printable
from ...envs.engine.events import Event, reported
from ...envs.live.dealer import Chance
from ...envs.positions.format import Position
from ...envs.records.format import Record
from ..catalogue import PERSON, Catalogue
from ..guides import GUIDE
from ..refusals import Refusal

MAX_MOVES = 5000  # in one game, as each position is kept
_NAME_LENGTH = 40
_MOVES_A_REQUEST = 40  # of one agent's turn
_TAKEN_OVER = f", then {PERSON}"


class Step(NamedTuple):
    """What a move did."""

    events: list[Event]
    sentences: list[Sentence]
    spots: list[str]


@dataclass
class Assistance:
    """The help that the people had. A saved record carries it."""

    hints: int = 0
    undos: int = 0
    peeked: bool = False  # they agreed to learn some of the hidden order

    def added_to(self, earlier: object) -> dict[str, Any]:
        """These counts, with those of a file, so that opening it again does not clear them."""
        counts = asdict(self)
        for name, value in earlier.items() if isinstance(earlier, dict) else ():
            if name in counts and type(value) is type(counts[name]):
                counts[name] = type(value)(counts[name] + value)
        return counts


def _names(credits: Sequence[str]) -> list[str]:
    names = []
    for seat, player in enumerate(credits):
        shared = credits.count(player) > 1
        name = (
            ("Player" if shared else "You") if player == PERSON else clipped(printable(player), _NAME_LENGTH)
        )
        names.append(f"{name} {seat + 1}" if shared else name)
    return names


def check_length(moves: Sequence[object]) -> None:
    if len(moves) > MAX_MOVES:
        raise Refusal(400, f"The table takes games of up to {MAX_MOVES:,} moves, not {len(moves):,}.")


class Match(ABC):
    """`credits` names each seat's player. Where that agent is not on offer, a person moves for it."""

    real: ClassVar[bool]  # whether its pieces lie on a real table

    def __init__(self, game: envs.Game, credits: Sequence[str], catalogue: Catalogue) -> None:
        if len(credits) != game.players:
            raise ValueError(f"seats must name {game.players} players, not {len(credits)}")
        self.game, self.guide, self._catalogue = game, GUIDE.of(game), catalogue
        self.credits, self.names = list(credits), _names(credits)
        self.players = [name if name in catalogue.agent_names else PERSON for name in credits]
        self.stood_in: set[int] = set()  # the moves that a person made for an agent
        self.assistance = Assistance()
        self.revision = 0  # counts changes, so that a stale page cannot make a move
        self.review: Review | None = None
        self.judgements: dict[int, Judgement] = {}
        self._steps: dict[int, Step] = {}

    @property
    @abstractmethod
    def positions(self) -> Sequence[envs.States]:
        """The opening, then one after each move. There are none while a real table is being set up."""

    @property
    @abstractmethod
    def moves(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def history(self) -> Sequence[str]:
        """All that was entered at this table, which `enter` takes again."""

    @abstractmethod
    def enter(self, entry: str) -> None:
        """Play a move, or answer a question, whoever's it is."""

    @property
    @abstractmethod
    def can_undo(self) -> bool: ...

    @abstractmethod
    def _take_back(self, peek: bool) -> None: ...

    @abstractmethod
    def record(self, peek: bool) -> Record: ...

    @property
    def chance(self) -> Chance | None:
        """The draw that a person must make and enter before anyone moves."""
        return None

    @property
    def seed(self) -> int | None:
        """The seed that deals this game again, if one does. It is told only at the end."""
        return None

    @property
    def position(self) -> envs.States:
        return self.positions[-1]

    @property
    def over(self) -> bool:
        return not self.chance and bool(self.position.done[0])

    @property
    def mover(self) -> str | None:
        return None if self.chance or self.over else self.players[self.position.seats[0]]

    def position_after(self, moves: int) -> Position:
        """It holds only what the players can see, so it needs no consent."""
        if not self.positions:
            raise Refusal(409, "There is no position until the set-up is complete.")
        return self.positions[min(moves, len(self.moves))].position()

    def seat_of(self, number: int) -> int:
        return int(self.positions[number].seats[0])

    def is_a_persons(self, number: int) -> bool:
        return self.credits[self.seat_of(number)] == PERSON or number in self.stood_in

    def step(self, number: int) -> Step:
        if number not in self._steps:
            before, after = self.positions[number : number + 2]
            _, events = reported(before, before.parse_move(self.moves[number]))
            sentences = NARRATION.of(self.game).tell(before, events, after, self.names)
            self._steps[number] = Step(events, sentences, self.guide.touched(before, events))
        return self._steps[number]

    def _agents(self) -> list[str]:
        """The credits for a record, which owns up to a person's moves in an agent's seat."""
        seats = set(map(self.seat_of, self.stood_in))
        return [
            name.removesuffix(_TAKEN_OVER) + _TAKEN_OVER if seat in seats else name
            for seat, name in enumerate(self.credits)
        ]

    def try_agents(self, position: envs.States) -> None:
        """Compile now, and find out now if one cannot play this game."""
        for agent in set(self.players) - {PERSON}:
            self._agents_move(agent, position)

    def _agents_move(self, name: str, position: envs.States) -> str:
        with self._catalogue.consulting(name) as agent:
            return chosen_move(agent, position)

    def _play(self, move: str) -> None:
        if len(self.moves) >= MAX_MOVES:
            raise Refusal(409, f"The table takes games of up to {MAX_MOVES:,} moves. You can still save it.")
        self.enter(move)
        self.revision += 1

    def demand_person(self) -> None:
        if self.chance:
            raise Refusal(409, "A draw must be entered first.")
        if self.mover != PERSON:
            raise Refusal(409, "The game is over." if self.over else "It is an agent's turn.")

    def play(self, move: str) -> None:
        self.demand_person()
        number = len(self.moves)
        self._play(move)
        if not self.is_a_persons(number):
            self.stood_in.add(number)

    def answer(self, outcome: str) -> None:
        if not self.chance:
            raise Refusal(409, "No draw is asked for.")
        self.enter(outcome)
        self.revision += 1

    def advance(self) -> None:
        """Let the agent that is to move play out its turn, as far as the next question."""
        if (agent := self.mover) is None or agent == PERSON:
            raise Refusal(409, "It is no agent's turn.")
        turn = turn_of(self.position)
        for _ in range(_MOVES_A_REQUEST):
            self._play(self._agents_move(agent, self.position))
            if self.mover is None or turn_of(self.position) != turn:
                return

    def undo(self, peek: bool) -> None:
        """Take back a person's last entry, and the agents' moves since."""
        if not self.can_undo:
            raise Refusal(409, "There is no move to take back.")
        self._take_back(peek)
        kept = len(self.moves)
        self._steps = {number: step for number, step in self._steps.items() if number < kept}
        self.judgements = {number: found for number, found in self.judgements.items() if number < kept}
        begun = kept + bool(self.chance and self.positions)  # a move that waits for its draws still stands
        self.stood_in = {number for number in self.stood_in if number < begun}
        if not self.positions:
            self.review = None
        self.assistance.undos += 1
        self.revision += 1
