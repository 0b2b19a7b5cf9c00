"""A game on a real table: a person enters each draw, and moves the pieces of those who have no hands."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

from ... import envs
from ...envs.live.dealer import Chance
from ...envs.positions.format import Position
from ...envs.records.format import Record
from ..catalogue import PERSON, Catalogue
from ..guides import Errand
from .match import Assistance, Match, check_length


class Entry(NamedTuple):
    text: str
    chance: Chance | None  # the question that it answers, unless it is a move
    number: int  # of the move that it is, or that asked; -1 during set-up


class RealMatch(Match):
    real = True

    def __init__(self, start: envs.Game | Position, credits: Sequence[str], catalogue: Catalogue) -> None:
        """It begins with the set-up of a game, or at a position."""
        self.begun_at = None if isinstance(start, envs.Game) else start
        self._live = (
            envs.LiveGame(start) if isinstance(start, envs.Game) else envs.LiveGame.from_position(start)
        )
        super().__init__(self._live.game, credits, catalogue)
        self._played: tuple[list[envs.States], list[str]] | None = None
        self.entries: list[Entry] = []
        self.taken_back: Entry | None = None  # by the latest change, if that was an undo

    @classmethod
    def new(cls, game: envs.Game, players: list[str], catalogue: Catalogue) -> Self:
        match = cls(game, players, catalogue)
        match.try_agents(envs.States.lanes(game, 1, 0))
        return match

    @classmethod
    def from_record(cls, record: Mapping[str, Any], catalogue: Catalogue) -> Self:
        check_length(record["moves"])
        live = envs.LiveGame.from_record(record)
        start = live._begun_at() or live.game
        match = cls(start, record.get("agents") or [PERSON] * live.game.players, catalogue)
        for entry in live.history:
            match.enter(entry)
        match.assistance = Assistance(**match.assistance.added_to(record.get("assistance")))
        return match

    def _so_far(self) -> tuple[list[envs.States], list[str]]:
        """The live game makes these anew each time, so they are kept until it changes."""
        self._played = self._played or (self._live.positions, self._live.moves)
        return self._played

    @property
    def positions(self) -> Sequence[envs.States]:
        return self._so_far()[0]

    @property
    def moves(self) -> Sequence[str]:
        return self._so_far()[1]

    @property
    def history(self) -> Sequence[str]:
        return self._live.history

    @property
    def chance(self) -> Chance | None:
        return self._live.chance

    def enter(self, entry: str) -> None:
        chance, number = self.chance, self.entries[-1].number if self.entries else -1
        (self._live.reveal if chance else self._live.play)(entry)
        self.entries.append(Entry(self.history[-1], chance, number + (chance is None)))
        self.taken_back = self._played = None

    def _is_a_persons(self, entry: Entry) -> bool:
        return entry.chance is not None or self.players[self.seat_of(entry.number)] == PERSON

    def _last_of_a_persons(self) -> int | None:
        places = reversed(range(len(self.entries)))
        return next((place for place in places if self._is_a_persons(self.entries[place])), None)

    @property
    def can_undo(self) -> bool:
        return self._last_of_a_persons() is not None

    def _take_back(self, peek: bool) -> None:
        """It needs no consent, since the table knows no more of the draws than the people do."""
        for _ in self.entries[self._last_of_a_persons() :]:
            self._live.undo()
            self.taken_back, self._played = self.entries.pop(), None

    def errands(self) -> Iterator[Errand]:
        """What there is to move on the table since a person last entered something."""
        since = self._last_of_a_persons() or 0
        for place, entry in enumerate(self.entries):
            if entry.chance is None and entry.number >= self.entries[since].number:
                complete, seat = entry.number < len(self.moves), self.seat_of(entry.number)
                events = self.step(entry.number).events if complete else self._live.events
                agent = None if self.players[seat] == PERSON else self.names[seat]
                stages = self.guide.errands(self.positions[entry.number], entry.text, events, agent)
                for stage in stages[max(since - place, 0) :]:
                    yield from stage

    def record(self, peek: bool) -> Record:
        return self._live.record(agents=self._agents(), assistance=asdict(self.assistance))
