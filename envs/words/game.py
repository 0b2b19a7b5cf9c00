"""One game, played in words: the prompt for the seat to move, and the moves that a reply stands for."""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..compiler.jit import kernel
from ..drawing.narration import ending, score_lines, verdict
from ..drawing.parts import NARRATION, Names, Narration, joined, turn_of
from ..engine import core
from ..engine.core import Array
from ..engine.events import Event, reported
from ..engine.game import IllegalMoveError
from ..engine.states import States
from ..engine.view import View
from .parts import WORDS, Section, Words
from .replies import BadReplyError, moves_in
from .rules import markdown, rules_text

# Results name it. Raise it with any change to a prompt's words, as scores then no longer compare.
PROMPT_VERSION = 1
_MOVES_IN_ERRORS = 40
_FUTURES = 256


class Plan(NamedTuple):
    """What a reply comes to."""

    actions: list[int]  # with any forced moves between its own
    unplayed: list[str]  # its last moves, if a draw has ruled them out


class _Step(NamedTuple):
    before: States
    action: int
    events: list[Event]
    after: States


@kernel
def _draws(states: Array) -> int:
    return core.draws(states[0])


def draws(position: States) -> int:
    """A count that rises whenever something hidden comes to light."""
    return int(_draws(position._records))


def forced_action(position: States) -> int | None:
    legal = position.game.legal_actions(position._state(0))
    return legal[0] if len(legal) == 1 else None


def choices_left(starts: States, seats: Sequence[int]) -> float:
    """How many more moves of these seats will not be forced, as a mean over random play from `starts`."""
    futures, choices = View(starts).sample(0, -(-_FUTURES // len(starts))), 0
    while not futures.done.all():
        choices += int((np.isin(futures.seats, seats) & (futures.masks.sum(axis=1) > 1)).sum())
        futures.step(futures.random_actions())
    return choices / len(futures)


def _quoted(moves: Sequence[str], word: str = "and") -> str:
    shown = [f"`{move}`" for move in moves[:_MOVES_IN_ERRORS]]
    return joined(shown + [f"{len(moves) - len(shown)} more"] * (len(moves) > len(shown)), word)


class TextGame:
    """It holds the true position, but nothing that it says depends on the hidden order."""

    def __init__(self, start: States, tool: bool = False) -> None:
        """With `tool`, the player is told to call the tool `play`, and not to end its reply in a move."""
        self.game, self._start, self._tool = start.game, start.copy(), tool
        self.position = self._start
        WORDS.of(self.game)  # to fail at once, if it has none
        self._steps: list[_Step] = []

    @property
    def _words(self) -> Words:
        return WORDS.of(self.game)  # a module, which would keep this from being copied

    @property
    def _narration(self) -> Narration:
        return NARRATION.of(self.game)

    @property
    def seat(self) -> int:
        return int(self.position.seats[0])

    @property
    def done(self) -> bool:
        return bool(self.position.done[0])

    @property
    def actions(self) -> list[int]:
        return [step.action for step in self._steps]

    def play(self, action: int) -> None:
        after, events = reported(self.position, action)
        self._steps.append(_Step(self.position, action, events, after))
        self.position = after

    @cached_property
    def rules(self) -> str:
        """The rules of this deal, and how to reply. It stays the same for the whole game."""
        points = [
            "You are a player in this game. Each prompt gives the position and the legal moves.",
            # It gives no example, as small models copy one whatever the position.
            "Call the tool `play` with one of the legal moves, without its description. Its result is your "
            "next prompt. Go on until the game is over."
            if self._tool
            else 'You may think aloud first. The last line of your reply must be "Move: " and then one of '
            "the legal moves, without its description.",
        ]
        if self._words.END_OF_TURN:
            points.append(
                "You may give several moves of one turn, with semicolons between them. The list may stop "
                "anywhere, and you are then asked for the rest of the turn. End it after a move that draws "
                "a Patch or a card, so that you see what was drawn. You may write a move that is the only "
                "legal one, or leave it out."
            )
        points += [
            "Where only one move is legal, it is played for you.",
            "A reply that is illegal or unclear changes nothing, and you are told why.",
        ]
        return f"{rules_text(self.game, self._start)}\n\n{markdown([Section('How to reply', points)])}"

    def _names(self, seat: int) -> Names:
        rival = "Rival" if self.game.players == 2 else "Seat {}"
        return ["You" if other == seat else rival.format(other) for other in range(self.game.players)]

    def _recent(self, seat: int) -> list[_Step]:
        """From the start of the last turn in which the seat had a choice."""
        steps, first = self._steps, len(self._steps) - 1
        while first > 0 and (
            steps[first].before.seats[0] != seat or forced_action(steps[first].before) is not None
        ):
            first -= 1
        while first > 0 and turn_of(steps[first - 1].before) == turn_of(steps[first].before):
            first -= 1
        return steps[first:]

    def _news(self, seat: int) -> Iterator[str]:
        names = self._names(seat)
        for before, _, events, after in self._recent(seat):
            told = (line for line in self._narration.tell(before, events, after, names) if not line.minor)
            for _, lines in itertools.groupby(told, lambda line: line.seat):
                yield "- " + " ".join(line.text for line in lines)

    def _reminder(self) -> str:
        several = ", or several with semicolons between them" * bool(self._words.END_OF_TURN)
        how = "Call `play` with" if self._tool else 'End your reply with a line of "Move: " and'
        return f"{how} one legal move{several}."

    def prompt(self, seat: int | None = None, unplayed: Sequence[str] = ()) -> str:
        """For the seat to move or, once the game is over, for `seat`. `unplayed` is from its last plan."""
        seat = self.seat if seat is None else seat
        position, names, news = self.position, self._names(seat), list(self._news(seat))
        if unplayed:
            news.append(f"- What was drawn ruled out the rest of your last reply: {_quoted(unplayed)}.")
        parts = {"What has happened": news, "The position": self._narration.describe(position, names)}
        if self.done:
            parts["The result"] = [ending(position), *score_lines(position, names), verdict(position, names)]
        else:
            parts["Your turn"] = self._words.situation(position, names)
            parts["Legal moves"] = [
                " ".join(filter(None, [f"- `{each.move}`: {each.label}.", each.detail, each.where]))
                for each in self._words.previews(position)
            ] + ["", self._reminder()]
        return "\n\n".join(f"## {title}\n\n" + "\n".join(lines) for title, lines in parts.items() if lines)

    def objection(self, reason: object) -> str:
        """What to answer a bad reply with."""
        legal = _quoted(list(self.position.legal_moves()), "or")
        return f"{reason} Nothing was played. You may play {legal}. {self._reminder()}"

    def _follow(self, position: States, moves: Sequence[str]) -> tuple[Plan, list[str]]:
        """Play as many of the moves as this turn allows, in place. Also return the text of those played."""
        turn, left, actions, played = turn_of(position), deque(moves), list[int](), list[str]()
        while left and not position.done[0] and turn_of(position) == turn:
            try:
                action = position.parse_move(left[0])
                left.popleft()
            except IllegalMoveError:
                # A reply may leave out a forced move, but its first move is what it was asked for.
                if not actions or (forced := forced_action(position)) is None:
                    break
                action = forced
            actions.append(action)
            played.append(position.move_text(action))
            position.step([action])
        if list(left) == [self._words.END_OF_TURN] and (position.done[0] or turn_of(position) != turn):
            left.clear()  # the turn has ended by itself
        return Plan(actions, list(left)), played

    def plan(self, reply: str) -> Plan:
        """The actions for a reply, or else `BadReplyError`. It changes nothing.

        The reply is judged in an imagined future, so a refusal tells nothing of the true one.
        """
        moves = moves_in(reply, self._words.MOVE)
        if len(moves) > 1 and not self._words.END_OF_TURN:
            raise BadReplyError(f"The reply names {_quoted(moves)}, but a turn is one move.")
        imagined = View(self.position).sample(0)
        (_, unplayed), played = self._follow(imagined, moves)
        if not unplayed:
            return self._follow(self.position.copy(), moves)[0]
        wrong = f"`{unplayed[0]:.60}`"
        if not played:
            raise BadReplyError(f"{wrong} is not a legal move now.")
        if imagined.done[0] or turn_of(imagined) != turn_of(self.position):
            raise BadReplyError(f"Your turn ends with {_quoted(played)}, so {wrong} cannot follow.")
        if draws(imagined) != draws(self.position):
            raise BadReplyError(f"{wrong} may not be legal after {_quoted(played)}. Stop before it.")
        legal = _quoted(list(imagined.legal_moves()), "or")
        raise BadReplyError(f"{wrong} is not legal after {_quoted(played)}, where you could play {legal}.")
