"""A game on a real table: a person enters each draw, and moves all the pieces as the page says.

Each tap has its list of steps, which covers all that follows by itself: forced moves, the Sour opponent's
turn, and one turn of an agent. Undo takes back one tap, with steps of its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

from ... import envs
from ...envs.drawing.parts import Sentence, joined, turn_of
from ...envs.live.dealer import Chance
from ...envs.records.format import Record
from ...envs.util.formats import at
from ..catalogue import PERSON, Catalogue
from ..guides import Errand
from ..refusals import Refusal
from .describing import Description, to_join
from .match import LOGGED_MOVES, MAX_MOVES, Assistance, Match, check_length, step_of
from .stretch import SET_UP, Entry, Stretch

MAX_CORRECTIONS = 200  # in one game
_UNDOS_SHOWN = 20


class Undone(NamedTuple):
    """What an Undo took back, and the steps that do so on the table."""

    note: str
    steps: list[Errand]


class RealMatch(Match):
    """Its positions, moves, record and review are those of the last of its `stretches`."""

    real = True

    def __init__(self, stretches: list[Stretch], credits: Sequence[str], catalogue: Catalogue) -> None:
        super().__init__(stretches[-1].live.game, credits, catalogue)
        self.stretches = stretches
        self.undone: list[Undone] = []  # by the Undos in a row that were the latest changes
        self.leftover: list[Errand] = []  # the steps that were on show at a correction, until the next tap
        self._change_stretch()

    @classmethod
    def new(
        cls,
        game: envs.Game,
        players: list[str],
        catalogue: Catalogue,
        joined: Mapping[str, str] | None = None,
    ) -> Self:
        """It begins with the set-up, or is `joined` where these values of the guide's form say."""
        start = game if joined is None else to_join(game, players, joined).position()
        match = cls([Stretch(start)], players, catalogue)
        match.try_agents(envs.States.lanes(game, 1, 0))
        if match.positions and match.over:
            raise ValueError("that game is over, so there is nothing to join")
        return match

    @classmethod
    def from_record(cls, record: Mapping[str, Any], catalogue: Catalogue) -> Self:
        check_length(record["moves"])
        live = envs.LiveGame.from_record(record)
        credits = record.get("agents") or [PERSON] * live.game.players
        match = cls([Stretch(live._begun_at() or live.game)], credits, catalogue)
        match.enter_all(live.history)
        match.assistance = Assistance(**match.assistance.added_to(record.get("assistance")))
        return match

    @property
    def stretch(self) -> Stretch:
        return self.stretches[-1]

    def _change_stretch(self) -> None:
        self.game, self.stood_in = self.stretch.live.game, self.stretch.stood_in
        self.review, self.judgements, self._steps = None, {}, {}
        self._earlier_log: list[Sentence] | None = None

    @property
    def positions(self) -> Sequence[envs.States]:
        return self.stretch.positions

    @property
    def moves(self) -> Sequence[str]:
        return self.stretch.moves

    @property
    def moves_in_all(self) -> int:
        return sum(len(stretch.moves) for stretch in self.stretches)

    @property
    def chance(self) -> Chance | None:
        return self.stretch.live.chance

    def enter(self, entry: str, tapped: bool) -> None:
        self.stretch.enter(entry, tapped)
        self.undone, self.steps_done = [], False
        if tapped:
            self.leftover = []

    def enter_all(self, history: Sequence[str]) -> None:
        """For a history that does not tell of taps: each draw and each move of a person counts as one."""
        for entry in history:
            position = self.stretch.live.position
            self.enter(
                entry, bool(self.chance or position is None or self.players[position.seats[0]] == PERSON)
            )

    def _carry_on(self) -> None:
        while self.mover == PERSON and self.moves_in_all < MAX_MOVES:
            move, *others = self.position.legal_moves()
            if others:
                return
            self._play(move, tapped=False)

    @property
    def agent_waits(self) -> bool:
        """One agent's turn must be carried out before the next is told. So must an Undo or a correction."""
        numbers = {self.stretch.entries[place].number for place in self.stretch.latest} - {SET_UP}
        agents_moves = [number for number in numbers if self.players[self.seat_of(number)] != PERSON]
        turns = set(map(turn_of, self.positions[min(agents_moves) :])) if agents_moves else set()
        return bool(self.undone) or self.is_just_corrected or len(turns) > 1

    @property
    def is_just_corrected(self) -> bool:
        return len(self.stretches) > 1 and self.stretch.last_tap is None

    def errands(self) -> list[Errand]:
        """What there is to move on the table since the last tap."""
        if self.steps_done:
            return []
        if self.undone:  # the steps that led here have been done
            return [*self.leftover, *self.undone[-1].steps]
        if not (self.stretch.entries or self.positions or self.is_just_corrected):
            return self.guide.setting_up(self.game, self.names, [])
        latest = (
            errand for place in self.stretch.latest for errand in self.stretch.errands(place, self.names)
        )
        return [*self.leftover, *latest]

    def put_steps_away(self) -> None:
        self.steps_done, self.leftover = True, []

    @property
    def can_undo(self) -> bool:
        return self.stretch.last_tap is not None or len(self.stretches) > 1

    def _label(self, entry: Entry) -> str:
        if entry.chance:
            return self.guide.answer(self.game, entry.chance, entry.text).label
        seat = self.seat_of(entry.number)
        if self.players[seat] != PERSON:
            return f"the turn of {self.names[seat]}"
        choices = self.guide.prompt(self.positions[entry.number]).choices
        return next(choice.label for choice in choices if choice.move == entry.text)

    def _take_back(self, peek: bool) -> None:
        """It needs no consent, since the table knows no more of the draws than the people do."""
        steps, tap = self.stretch.put_back(self.names), self.stretch.last_tap
        again = ""
        if tap is None:
            what = f"the correction of {self.stretches.pop().correction}"
            self._change_stretch()
        else:
            what = self._label(self.stretch.entries[tap])
            what += ", and what followed" * (len(self.stretch.latest) > 1)
            again = " Enter what really came, or Undo again." * bool(self.stretch.entries[tap].chance)
            self.stretch.cut(tap)
            self.leftover = []
        self.steps_done = False
        self.undone = [*self.undone, Undone(f"Taken back: {what}.{again}", steps)][-_UNDOS_SHOWN:]

    def described(self, values: Mapping[str, str]) -> Description:
        """While a draw is asked for, a move is half made, so only the options are offered."""
        if self.over:
            raise Refusal(409, "The game is over. To correct it, take its end back first.")
        was = self.position.position() if self.positions else {}
        return Description(self.game, self.names, was, values, pieces=not self.chance)

    def corrected_stretch(self, described: Description) -> Stretch:
        start = described.position() if self.positions else described.game()
        unfinished = self.stretch.unfinished
        stretch = Stretch(start, joined(described.form.changed), len(unfinished))
        with at("what has been entered no longer fits"):
            for entry in unfinished:
                stretch.enter(entry.text, tapped=False)
        if len(self.moves) in self.stood_in:
            stretch.stood_in.add(0)
        if stretch.live.done:
            raise ValueError("the game would be over")
        return stretch

    def correct(self, values: Mapping[str, str]) -> None:
        if len(self.stretches) > MAX_CORRECTIONS:
            raise Refusal(
                409, f"A game takes up to {MAX_CORRECTIONS} corrections. You can join it as a new one."
            )
        described = self.described(values)
        if not described.form.changed:
            raise ValueError("nothing was changed")
        stretch, self.leftover = self.corrected_stretch(described), self.errands()
        self.stretches.append(stretch)
        self._change_stretch()
        self.undone, self.steps_done = [], False
        self.revision += 1
        self._carry_on()

    @property
    def earlier_log(self) -> Sequence[Sentence]:
        if self._earlier_log is None:
            self._earlier_log, room = [], LOGGED_MOVES
            for stretch, following in reversed(list(zip(self.stretches, self.stretches[1:], strict=False))):
                numbers = range(max(len(stretch.moves) - room, 0), len(stretch.moves))
                told = [
                    line
                    for n in numbers
                    for line in step_of(stretch.positions, stretch.moves, n, self.names).sentences
                    if not line.minor
                ]
                self._earlier_log[:0] = [*told, Sentence(f"Corrected: {following.correction}.")]
                if (room := room - len(numbers)) == 0:
                    break
        return self._earlier_log

    def record(self, peek: bool) -> Record:
        return self.stretch.live.record(agents=self._agents(), assistance=asdict(self.assistance))
