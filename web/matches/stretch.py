"""A stretch of a game on a real table: from its set-up or a position, up to now or to the next correction."""

from collections.abc import Sequence
from typing import NamedTuple

from ... import envs
from ...envs.drawing.parts import Names
from ...envs.engine.events import reported
from ...envs.live.dealer import Chance
from ...envs.positions.format import Position
from ..guides import GUIDE, Errand

SET_UP = -1


class Entry(NamedTuple):
    text: str
    chance: Chance | None  # the question that it answers, unless it is a move
    number: int  # of the move that it is, or that asked; or `SET_UP`
    tapped: bool  # a person's tap began with it. Otherwise it followed the entry before


class Stretch:
    """If a correction was made while a draw was asked for, the stretch carries that move's entries over."""

    def __init__(self, start: envs.Game | Position, correction: str = "", carried: int = 0) -> None:
        self.begun_at = None if isinstance(start, envs.Game) else start
        self.live = (
            envs.LiveGame(start) if isinstance(start, envs.Game) else envs.LiveGame.from_position(start)
        )
        self.correction, self.carried = correction, carried
        self.entries: list[Entry] = []
        self.stood_in: set[int] = set()
        self._guide = GUIDE.of(self.live.game)
        self._played: tuple[list[envs.States], list[str]] | None = None

    def _so_far(self) -> tuple[list[envs.States], list[str]]:
        """The live game makes these anew each time, so they are kept until it changes."""
        self._played = self._played or (self.live.positions, self.live.moves)
        return self._played

    @property
    def positions(self) -> Sequence[envs.States]:
        return self._so_far()[0]

    @property
    def moves(self) -> Sequence[str]:
        return self._so_far()[1]

    def enter(self, text: str, tapped: bool) -> None:
        chance, number = self.live.chance, self.entries[-1].number if self.entries else SET_UP
        (self.live.reveal if chance else self.live.play)(text)
        self.entries.append(Entry(self.live.history[-1], chance, number + (chance is None), tapped))
        self._played = None

    def cut(self, kept: int) -> None:
        """Take back all but the first entries."""
        while len(self.entries) > kept:
            self.live.undo()
            self.entries.pop()
        self._played = None

    @property
    def last_tap(self) -> int | None:
        """The place of the last entry that a tap began."""
        return next(
            (place for place in reversed(range(len(self.entries))) if self.entries[place].tapped), None
        )

    @property
    def latest(self) -> range:
        """The places of the entries since that tap, or since the stretch began."""
        return range(self.carried if self.last_tap is None else self.last_tap, len(self.entries))

    @property
    def unfinished(self) -> list[Entry]:
        """The entries of the move or the set-up that waits for a draw."""
        waiting = self.entries[-1].number if self.entries and self.live.chance else None
        return [entry for entry in self.entries if entry.number == waiting]

    def errands(self, place: int, names: Names) -> list[Errand]:
        """What there is to do after an entry, up to the next draw or choice."""
        number = self.entries[place].number
        run = [entry for entry in self.entries[: place + 1] if entry.number == number]
        if number == SET_UP:
            answered = [(entry.chance, entry.text) for entry in run if entry.chance]
            return self._guide.setting_up(self.live.game, names, answered)
        before, move = self.positions[number], run[0].text
        events = (
            reported(before, before.parse_move(move))[1] if number < len(self.moves) else self.live.events
        )
        stages = self._guide.errands(before, move, events, names)
        return stages[len(run) - 1] if len(run) <= len(stages) else []

    def put_back(self, names: Names) -> list[Errand]:
        """The steps that take the latest entries back."""
        steps = []
        asked = [*(entry.chance for entry in self.entries[1:]), self.live.chance]  # after each entry
        for place in reversed(self.latest):
            if chance := asked[place]:
                steps.append(Errand("The draw", self._guide.put_back(chance)))
            steps += [
                Errand(f"{whose}, in reverse", back)
                for whose, _, back in reversed(self.errands(place, names))
            ]
        return [step for step in steps if step.text]
