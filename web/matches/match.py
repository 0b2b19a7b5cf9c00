"""What every game at the table has, whoever makes its draws."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple

from ... import envs
from ...agents.review.accounts import Judgement
from ...agents.review.advice import chosen_move
from ...agents.review.judging import Review
from ...envs.drawing import narration
from ...envs.drawing.parts import NARRATION, Names, Sentence, turn_of
from ...envs.drawing.scene import printable, shortened
from ...envs.engine.events import reported
from ...envs.live.dealer import Chance
from ...envs.positions.format import Position
from ...envs.records.format import Record
from ..catalogue import PERSON, Catalogue
from ..guides import GUIDE, YOU
from ..refusals import Refusal

MAX_MOVES = 5000  # in one game, as each position is kept
LOGGED_MOVES = 80
_NAME_LENGTH = 40
_MOVES_A_REQUEST = 100  # of one turn
_TAKEN_OVER = f", then {PERSON}"


class Step(NamedTuple):
    """What a move did."""

    sentences: list[Sentence]
    spots: list[str]


def step_of(positions: Sequence[envs.States], moves: Sequence[str], number: int, names: Names) -> Step:
    before, after = positions[number : number + 2]
    _, events = reported(before, before.parse_move(moves[number]))
    sentences = NARRATION.of(before.game).tell(before, events, after, names)
    if after.done[0]:
        sentences.append(
            Sentence(f"{narration.ending(after)} {narration.verdict(after, names)}", urgent=True)
        )
    return Step(sentences, GUIDE.of(before.game).touched(before, events))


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


def names_of(credits: Sequence[str]) -> list[str]:
    names = []
    for seat, player in enumerate(credits):
        shared = credits.count(player) > 1
        name = (
            ("Player" if shared else YOU) if player == PERSON else shortened(printable(player), _NAME_LENGTH)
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
        self.credits, self.names = list(credits), names_of(credits)
        self.players = [name if name in catalogue.agent_names else PERSON for name in credits]
        self.stood_in: set[int] = set()  # the moves that a person made for an agent
        self.assistance = Assistance()
        self.revision = 0  # counts changes, so that a stale page cannot make a move
        self.token = ""  # that the page gave the last change, so that one which it sends again counts once
        self.steps_done = False  # a person has put a real table's list of steps away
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

    @abstractmethod
    def enter(self, entry: str, tapped: bool) -> None:
        """Play a move, or answer a question. Undo goes back to the last entry that a person's tap began."""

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
    def agent_waits(self) -> bool:
        """Whether an agent that is to move needs a person's word."""
        return False

    @property
    def earlier_log(self) -> Sequence[Sentence]:
        """What happened before the first position."""
        return ()

    @property
    def moves_in_all(self) -> int:
        return len(self.moves)

    def _carry_on(self) -> None:  # noqa: B027
        """Play what needs no tap."""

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
            self._steps[number] = step_of(self.positions, self.moves, number, self.names)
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

    def _play(self, move: str, tapped: bool) -> None:
        if self.moves_in_all >= MAX_MOVES:
            raise Refusal(409, f"The table takes games of up to {MAX_MOVES:,} moves. You can still save it.")
        number, by_hand = len(self.moves), self.mover == PERSON
        self.enter(move, tapped)
        self.revision += 1
        if by_hand and not self.is_a_persons(number):
            self.stood_in.add(number)

    def _play_turn(self, agent: str, move: str, tapped: bool) -> None:
        """Play a move, and let an agent play the rest of that turn, as far as the next question."""
        turn = turn_of(self.position)
        self._play(move, tapped)
        for _ in range(_MOVES_A_REQUEST):
            if self.mover is None or turn_of(self.position) != turn:
                break
            self.assistance.hints += self.mover == PERSON and len(self.position.legal_moves()) > 1
            self._play(self._agents_move(agent, self.position), tapped=False)
        self._carry_on()

    def demand_person(self) -> None:
        if self.chance:
            raise Refusal(409, "A draw must be entered first.")
        if self.mover != PERSON:
            raise Refusal(409, "The game is over." if self.over else "It is an agent's turn.")

    def play(self, move: str) -> None:
        self.demand_person()
        self._play(move, tapped=True)
        self._carry_on()

    def play_as_advised(self, move: str) -> None:
        """Play the move of a hint, and the adviser's further moves of that turn. Each counts as a hint."""
        self.demand_person()
        self._play_turn(self._catalogue.adviser, move, tapped=True)

    def answer(self, outcome: str) -> None:
        if not self.chance:
            raise Refusal(409, "No draw is asked for.")
        self.enter(outcome, tapped=True)
        self.revision += 1
        self._carry_on()

    def advance(self) -> None:
        """Let the agent that is to move play out its turn, as far as the next question."""
        if (agent := self.mover) is None or agent == PERSON:
            raise Refusal(409, "It is no agent's turn.")
        self._play_turn(agent, self._agents_move(agent, self.position), tapped=self.agent_waits)

    def undo(self, peek: bool) -> None:
        """Take back a person's last tap, and all that followed from it."""
        if not self.can_undo:
            raise Refusal(409, "There is no move to take back.")
        self._take_back(peek)
        kept = len(self.moves)
        self._steps = {number: step for number, step in self._steps.items() if number < kept}
        self.judgements = {number: found for number, found in self.judgements.items() if number < kept}
        begun = kept + bool(self.chance and self.positions)  # a move that waits for its draws still stands
        self.stood_in &= set(range(begun))
        if not self.positions:
            self.review = None
        self.assistance.undos += 1
        self.revision += 1
