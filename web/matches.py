"""The games in progress. Only the server holds them, hidden order and all."""

import itertools
import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from .. import envs
from ..agents.review.advice import chosen_move
from ..envs.drawing.parts import NARRATION, Sentence, turn_of
from ..envs.drawing.scene import clipped, printable
from ..envs.engine.events import reported
from ..envs.records.format import Record, extend_record
from .catalogue import PERSON, Catalogue
from .guides import GUIDE

MAX_GAMES = 32
MAX_MOVES = 5000  # in one game, as each position is kept
IDLE_SECONDS = 3600  # after which an unfinished game may make room for a new one
SPLIT = "test"  # deals that no shipped agent has trained on
_RANDOM_SEEDS = 10**12
_NAME_LENGTH = 40
_MOVES_A_REQUEST = 40  # of one agent's turn


class Refusal(Exception):
    """A request that is well formed but cannot be met. `status` is the HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class ConsentNeeded(Exception):
    """A request that would show something hidden. The page puts the message to the person, and asks again."""


class Step(NamedTuple):
    """A move that was played."""

    seat: int
    action: int
    move: str
    events: list[Sentence]
    spots: list[str]


@dataclass
class Assistance:
    """The help that the people had. A saved record carries it."""

    hints: int = 0
    undos: int = 0
    peeked: bool = False  # they agreed to learn some of the hidden order


def _names(players: list[str]) -> list[str]:
    names = []
    for seat, player in enumerate(players):
        shared = players.count(player) > 1
        name = (
            ("Player" if shared else "You") if player == PERSON else clipped(printable(player), _NAME_LENGTH)
        )
        names.append(f"{name} {seat + 1}" if shared else name)
    return names


class Match:
    """A record, played on. Hold `lock` to use it."""

    def __init__(self, record: Mapping[str, Any], catalogue: Catalogue) -> None:
        if len(record["moves"]) > MAX_MOVES:
            raise ValueError(
                f"the table takes games of up to {MAX_MOVES:,} moves, not {len(record['moves']):,}"
            )
        self.positions = list(envs.replay(record))
        self.game = self.positions[0].game
        self.guide = GUIDE.of(self.game)
        self._credits: list[str] = record.get("agents") or [PERSON] * self.game.players
        # A record's agent may be any text. Where it is not on offer, a person takes the seat.
        self.players = [name if name in catalogue.agent_names else PERSON for name in self._credits]
        self.names = _names(self._credits)
        self.steps: list[Step] = []
        for move, (before, after) in zip(record["moves"], itertools.pairwise(self.positions), strict=True):
            self.steps.append(self._step(before, before.parse_move(move), after))
        self._record, self._recorded = dict(record), len(self.steps)  # how many steps came from the record
        self._catalogue = catalogue
        self.assistance = Assistance()
        self.losses: dict[int, dict[str, Any] | None] = {}  # the review of each move, once it is made
        self.unweighed: set[int] = set()  # the moves to which the adviser gave no value
        self.revision = 0  # counts changes, so that a stale page cannot make a move
        self.lock, self.used = threading.Lock(), time.monotonic()

    @classmethod
    def new(cls, game: envs.Game, seed: int | None, players: list[str], catalogue: Catalogue) -> Self:
        if len(players) != game.players:
            raise ValueError(f"seats must name {game.players} players, not {len(players)}")
        deal = envs.Deal(SPLIT, secrets.randbelow(_RANDOM_SEEDS) if seed is None else seed)
        match = cls(envs.make_record(game, deal, [], agents=list(map(catalogue.player, players))), catalogue)
        for agent in set(players) - {PERSON}:  # compile now, and find out now if it cannot play this game
            match._agents_action(agent)
        return match

    @property
    def position(self) -> envs.States:
        return self.positions[-1]

    @property
    def over(self) -> bool:
        return bool(self.position.done[0])

    @property
    def mover(self) -> str | None:
        return None if self.over else self.players[self.position.seats[0]]

    @property
    def seed(self) -> int | None:
        """The seed that deals this game again, if one does. It is told only at the end."""
        deal = self.position.deals[0]
        return deal.seed if self.over and deal == envs.Deal(SPLIT, deal.seed) else None

    def _step(self, before: envs.States, action: int, after: envs.States) -> Step:
        move = before.move_text(action)
        _, events = reported(before, action)
        sentences = NARRATION.of(self.game).tell(before, events, after, self.names)
        return Step(int(before.seats[0]), action, move, sentences, self.guide.touched(before, events))

    def _play(self, action: int) -> None:
        if len(self.steps) >= MAX_MOVES:
            raise Refusal(409, f"The table takes games of up to {MAX_MOVES:,} moves. You can still save it.")
        after = self.position.copy()
        after.step([action])
        self.steps.append(self._step(self.position, action, after))
        self.positions.append(after)
        self.revision += 1

    def demand_person(self) -> None:
        if self.mover != PERSON:
            raise Refusal(409, "The game is over." if self.over else "It is an agent's turn.")

    def play(self, move: str) -> None:
        self.demand_person()
        self._play(self.position.parse_move(move))

    def _agents_action(self, name: str) -> int:
        with self._catalogue.consulting(name) as agent:
            return self.position.parse_move(chosen_move(agent, self.position))

    def advance(self) -> None:
        """Let the agent that is to move play out its turn."""
        if (agent := self.mover) in (None, PERSON):
            raise Refusal(409, "It is no agent's turn.")
        turn = turn_of(self.position)
        for _ in range(_MOVES_A_REQUEST):
            self._play(self._agents_action(str(agent)))
            if self.over or turn_of(self.position) != turn:
                return

    @property
    def last_choice(self) -> int | None:
        """The number of moves before the last one that a person made."""
        numbers = reversed(range(len(self.steps)))
        return next((number for number in numbers if self.players[self.steps[number].seat] == PERSON), None)

    def _demand_consent(self, agreed: bool, question: str) -> None:
        if not (agreed or self.assistance.peeked):
            raise ConsentNeeded(f"{question} The record will say that you peeked.")
        self.assistance.peeked = True

    def undo(self, peek: bool) -> None:
        """Take back a person's last move, and the agents' moves since."""
        if (kept := self.last_choice) is None:
            raise Refusal(409, "There is no move to take back.")
        if self.over or self.guide.revealed(self.positions[kept]) != self.guide.revealed(self.position):
            self._demand_consent(
                peek, "You have seen chance since that move, and it will fall the same way again."
            )
        del self.steps[kept:], self.positions[kept + 1 :]
        self.losses = {number: loss for number, loss in self.losses.items() if number < kept}
        self.unweighed = {number for number in self.unweighed if number < kept}
        self._recorded = min(self._recorded, kept)
        self._record.pop("result", None)
        self.assistance.undos += 1
        self.revision += 1

    def record(self, peek: bool) -> Record:
        if not self.over:
            self._demand_consent(peek, "The record of an unfinished game holds the draws and rolls to come.")
        record = self._record | {"moves": self._record["moves"][: self._recorded]}
        if self._recorded < len(self.steps) or not self.over:
            played = self.steps[self._recorded :]
            record = extend_record(record, [step.action for step in played])
            seats = {step.seat for step in played}
            record["agents"] = [
                self.players[seat] if seat in seats else name for seat, name in enumerate(self._credits)
            ]
        earlier = self._record.get("assistance")
        return record | {"assistance": _added(asdict(self.assistance), earlier)}


def _added(counts: dict[str, Any], earlier: object) -> dict[str, Any]:
    """`counts`, with those of a loaded record, so that loading it again does not clear them."""
    for name, value in earlier.items() if isinstance(earlier, dict) else ():
        if name in counts and type(value) is type(counts[name]):
            counts[name] = type(value)(counts[name] + value)
    return counts


class Matches:
    """Matches by their unguessable ids."""

    def __init__(self) -> None:
        self._matches: dict[str, Match] = {}
        self._lock = threading.Lock()

    def add(self, match: Match) -> str:
        with self._lock:
            if len(self._matches) >= MAX_GAMES:
                del self._matches[self._least_missed()]
            self._matches[key := secrets.token_urlsafe(12)] = match
            return key

    def _least_missed(self) -> str:
        for key, match in sorted(self._matches.items(), key=lambda item: item[1].used):
            if match.over or match.revision == 0 or time.monotonic() - match.used > IDLE_SECONDS:
                return key
        raise Refusal(429, f"{MAX_GAMES} games are in play, which is the most. Finish one, or wait an hour.")

    def get(self, key: str) -> Match:
        if (match := self._matches.get(key)) is None:
            raise Refusal(404, "That game is no longer here. Games last until the server stops.")
        match.used = time.monotonic()
        return match
