"""A game whose draws and rolls come from outside."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from .. import registry
from ..engine.deals import Deal
from ..engine.events import Event
from ..engine.game import Game, IllegalMoveError
from ..engine.states import States
from ..engine.view import View
from ..positions.format import Position, parse_positions
from ..records.format import (
    Record,
    begins_at_position,
    chance_keys,
    deal_at,
    first_position,
    last_position,
    located,
    make_record,
    own_keys,
    with_keys,
)
from ..util.attributes import fixed
from ..util.checks import integer_array
from ..util.formats import json_object
from .dealer import DEALER, Chance

_ANY_DEAL = Deal("train", 0)


class _Step(NamedTuple):
    """How things stand after an answer or a move. It never changes, so copies of a game share it."""

    entry: str = ""  # that answer or move
    position: States | None = None  # after the last complete move; None during set-up
    action: int = 0  # the latest move's
    answers: tuple[str, ...] = ()  # to the questions of that move, or of set-up
    chance: Chance | None = None  # the open question
    events: Sequence[Event] = ()
    before: States | None = None  # if it completed a move: the position before, with its draws in order


class _Unanswered(Exception):
    """Stops a dealer at the first question that has no answer yet. It holds that, and the events so far."""


def _record(
    game: Game, keys: Record, position: Position | None = None, extra: Record | None = None
) -> Record:
    """An ordinary record, whose chance comes from `keys` and from no deal."""
    record = with_keys(game, make_record(game, _ANY_DEAL, [], position=position), extra or {}) | keys
    del record["deal"]
    return record


def _opening(game: Game, keys: Record) -> States:
    """As a replay gives it, so that agents take the same chances in both, but as a position of `game`."""
    return States(game, [], threads=1)._like(last_position(_record(game, keys))._records)


class LiveGame:
    """One game in which the caller supplies the result of each draw and roll.

    While `chance` holds a question, `reveal` the answer. Otherwise, `play` a move.

    Args:
        game: A game's name, or a game from `envs.game`.
        **options: The game's options, as in `envs.game`.

    Attributes:
        chance: The open question. It is None when a seat is to move, and when the game is over.
        done: True once the game is over.

    Raises:
        ValueError: An option is invalid, or `cards` is `"random"`.
    """

    game: Game = fixed()

    def __init__(self, game: str | Game, /, **options: Any) -> None:
        self.game = registry.game(game, **options)
        self._extra: Record = {}  # the other keys of the record that it came from
        self._steps = [self._advanced(_Step())]

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Continue a recorded game from its last move. Only the draws that the players saw are kept.

        Args:
            record: A record, which is a dict.

        Returns:
            An `envs.LiveGame`.

        Raises:
            ValueError: The record is invalid, or its game was forfeited.
        """
        last = last_position(record)
        with located(record):
            if "forfeiter" in last.outcome():
                raise ValueError(
                    'a game that was forfeited cannot go on; drop its "result" to take that back'
                )
        live = cls.from_position(record["position"]) if begins_at_position(record) else cls(last.game)
        moves = list(reversed(record["moves"]))
        draws = {kind: iter(names) for kind, names in DEALER.of(last.game).draws(last.game, record).items()}
        while (chance := live.chance) or moves:
            live._enter(next(draws[chance.kind]) if chance else moves.pop())
        own = {*own_keys(live.game, _record(live.game, {}, position=live._begun_at())), "expect"}
        live._extra = {key: value for key, value in record.items() if key not in own}
        return live

    @classmethod
    def from_position(cls, position: Mapping[str, Any], **options: Any) -> Self:
        """Start a live game at a position.

        Args:
            position: A position, which is a dict.
            **options: Values for the game's options that the position leaves out.

        Returns:
            An `envs.LiveGame`.

        Raises:
            ValueError: The position is impossible, or it disagrees with `options`.
        """
        start = parse_positions([position], **options)
        return cls._at(first_position(start.game, deal_at(start), start))

    @classmethod
    def _at(cls, position: States) -> Self:
        """A game that begins at any state. It has a record only if that was read from a position."""
        live = cls.__new__(cls)
        live.game, live._extra, live._steps = position.game, {}, [_Step(position=position)]
        return live

    def _begun_at(self) -> Position | None:
        start = self._steps[0].position
        return start.position() if start is not None and start._state(0)["from_position"] else None

    def __repr__(self) -> str:
        return f"<live {self.game!r} after {len(self._steps) - 1} answers and moves>"

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _steps=self._steps.copy())
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __getstate__(self) -> dict[str, Any]:
        """Positions are played again, so a pickle is small."""
        start = self._steps[0].position
        return {"game": self.game, "start": start, "history": self.history, "extra": self._extra}

    def __setstate__(self, state: dict[str, Any]) -> None:
        start = _Step(position=state["start"])
        self.game, self._extra = state["game"], state["extra"]
        self._steps = [self._advanced(start) if start.position is None else start]
        for entry in state["history"]:
            self._enter(entry)

    @property
    def chance(self) -> Chance | None:
        """The open question. It is None when a seat is to move, and at the end."""
        chance = self._steps[-1].chance
        return chance and chance._replace(outcomes=chance.outcomes.copy())

    @property
    def done(self) -> bool:
        position = self._steps[-1].position
        return position is not None and bool(position.done[0])

    @property
    def history(self) -> list[str]:
        """Every answer and move so far."""
        return [step.entry for step in self._steps[1:]]

    @property
    def events(self) -> list[Event]:
        """What the rules have reported of the latest move, up to the open question."""
        return list(self._steps[-1].events)

    @property
    def position(self) -> States | None:
        """The position after the last complete move, or None during set-up."""
        position = self._steps[-1].position
        return None if position is None else position.copy()

    @property
    def positions(self) -> list[States]:
        """The opening, then the position after each complete move. Each holds the next move's draws."""
        positions = [*(step.before for step in self._steps), self._steps[-1].position]
        return [position.copy() for position in positions if position is not None]

    @property
    def moves(self) -> list[str]:
        """The complete moves."""
        return [step.before.move_text(step.action) for step in self._steps if step.before is not None]

    def _settled(self, refusal: type[ValueError] = ValueError) -> States:
        """The position, if no question is open."""
        step = self._steps[-1]
        if step.chance:
            raise refusal(f"a question is open, so reveal its answer first: {step.chance.text}")
        assert step.position is not None
        return step.position

    def view(self) -> View:
        """Get what an agent needs to choose the next move.

        Returns:
            An `envs.View` of one game.

        Raises:
            ValueError: A question is open.
        """
        return View(self._settled())

    def _advanced(self, step: _Step) -> _Step:
        """Run set-up or the move under way with the answers so far, to its next question or its end."""
        dealer, answers = DEALER.of(self.game), iter(step.answers)

        def ask(chance: Chance, events: Sequence[Event] = ()) -> str:
            if (answer := next(answers, None)) is None:
                raise _Unanswered(chance, events)
            return answer

        try:
            if step.position is None:
                return step._replace(position=_opening(self.game, dealer.set_up(self.game, ask)), chance=None)
            before = step.position.copy()
            after, events = dealer.play(before, step.action, ask)
            return step._replace(position=after, chance=None, events=events, before=before)
        except _Unanswered as stop:
            return step._replace(chance=stop.args[0], events=stop.args[1])

    def reveal(self, answer: str | int) -> None:
        """Answer the open question. Another question may follow.

        Args:
            answer: A key of `chance.outcomes`, in any letter case. A number may be given as an integer.

        Raises:
            ValueError: No question is open, or the answer is impossible. The game has not changed.
        """
        step, name = self._steps[-1], str(answer).strip().lower()
        if step.chance is None:
            raise ValueError(
                f"no question is open: {'the game is over' if self.done else 'a seat is to move'}"
            )
        if name not in step.chance.outcomes:
            reason = DEALER.of(self.game).why_not(self.game, step.chance, name)
            raise ValueError(f"the answer cannot be {name!r:.60}: {reason}")
        self._steps.append(self._advanced(step._replace(entry=name, answers=(*step.answers, name))))

    def play(self, move: str | int) -> None:
        """Play a move for the seat to move. If the move draws or rolls, `chance` then holds a question.

        Args:
            move: The move's text, or its action as an integer.

        Raises:
            IllegalMoveError: The move is illegal, or a question is open. The game has not changed.
        """
        position = self._settled(IllegalMoveError)
        if isinstance(move, str):
            action = position.parse_move(move)
        else:
            action = int(integer_array("an action", np.ravel(move), 1)[0])
        step = self._advanced(_Step(position=position, action=action))
        self._steps.append(step._replace(entry=position.move_text(action)))

    def _enter(self, entry: str) -> None:
        (self.reveal if self._steps[-1].chance else self.play)(entry)

    def undo(self) -> None:
        """Take back the last answer or move.

        Raises:
            ValueError: There is nothing to take back.
        """
        if len(self._steps) == 1:
            raise ValueError("there is nothing to take back")
        self._steps.pop()

    def _padding(self, record: Record) -> int:
        """How many of the record's draws were not asked for by set-up or a complete move."""
        complete = max(n for n, step in enumerate(self._steps) if step.chance is None)
        seen = Counter(step.chance.kind for step in self._steps[:complete] if step.chance)
        draws = DEALER.of(self.game).draws(self.game, record)
        return sum(len(names) - seen[kind] for kind, names in draws.items())

    def record(self, **extra: Any) -> Record:
        """Make a record of the game up to its last complete move. The unseen draws are padded.

        Args:
            **extra: More keys for the record, such as `agents`, a list with a name for each seat.

        Returns:
            The record, as a dict of plain JSON values.

        Raises:
            ValueError: The setup is not complete, or a key of `extra` is one of the record's own keys.
        """
        if not (positions := self.positions):
            raise ValueError("a game has no record until its set-up is complete")
        last, history = positions[-1], np.concatenate([position._records for position in positions])
        keys = chance_keys(self.game, history) | {"moves": self.moves}
        record = _record(self.game, keys, position=self._begun_at(), extra=self._extra | extra)
        assistance = (
            {} if record.get("assistance") is None else json_object("assistance", record["assistance"])
        )
        record["assistance"] = assistance | {"padded": self._padding(record)}
        return record | ({"result": last.outcome()} if last.done[0] else {})
