"""A review's accounts: how each seat got from what was expected of it to its result.

    result = expected + luck - mistakes + rivals' mistakes + unexplained

An adviser's charge for one move is noisy, and too high on average, since its best move is the one that it
overrates most. So a turn costs what the game then shows: the fall in the seat's prospects, apart from luck.
"""

import itertools
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ...envs.engine.core import Array

HINDSIGHT = 3  # how many of a seat's earlier turns a turn can correct

Ending: TypeAlias = Literal["finished", "unfinished", "truncated", "forfeited"]


class Judgement(NamedTuple):
    """Of one move."""

    seat: int
    move: str
    value: float
    best: str  # the adviser's move, or the one played if that is as good
    charge: float  # the value of `best` less that of `move`, as the adviser saw it then
    luck: list[float] | None  # of each seat, from what was drawn before the next move
    turn: int  # of the game, counted from 1
    prospects: list[float] | None  # each seat's value after it, if it ends a turn
    in_points: "Judgement | None" = None  # beside a win share: it charges only once the game is lost


class Turn(NamedTuple):
    seat: int
    moves: range  # counted from 0


def _by_move(running_sums: Array) -> Array:
    return np.asarray(np.diff(running_sums, axis=0).sum(axis=1))


class Totals(NamedTuple):
    """`luck` needs an adviser that can compare two positions, and `expected` and `result` a result's unit."""

    unit: str
    mistakes: Array  # (moves + 1, players): the sums at the opening and after each move
    luck: Array | None  # likewise
    expected: Array | None  # (players,): before the deal
    result: Array | None  # (players,): or the prospects, if the game is unfinished or forfeited
    ending: Ending = "unfinished"
    win_points: float = 0.0  # what a win adds to a lead in points
    points_mistakes: Array | None = None  # like `mistakes`, of the judgements `in_points`

    @property
    def losses(self) -> Array:
        """What each move cost its mover."""
        return _by_move(self.mistakes)

    @property
    def points_losses(self) -> Array | None:
        return None if self.points_mistakes is None else _by_move(self.points_mistakes)

    def by_seat(self) -> list[dict[str, float | None]]:
        mistakes, players = self.mistakes[-1], self.mistakes.shape[1]
        rivals = (mistakes.sum() - mistakes) / max(players - 1, 1)
        sums: dict[str, Array | None] = {"mistakes": mistakes, "rivals_mistakes": rivals}
        sums |= dict.fromkeys(("luck", "deal_luck", "expected", "result", "unexplained"))
        sums["points_mistakes"] = None if self.points_mistakes is None else self.points_mistakes[-1]
        if self.luck is not None:
            sums |= {"luck": self.luck[-1], "deal_luck": self.luck[0]}
        if self.luck is not None and self.expected is not None and self.result is not None:
            explained = self.expected + self.luck[-1] - mistakes + rivals
            sums |= {"expected": self.expected, "result": self.result, "unexplained": self.result - explained}
        return [
            {name: None if values is None else float(values[seat]) for name, values in sums.items()}
            for seat in range(players)
        ]


def turns_of(judgements: Sequence[Judgement]) -> list[Turn]:
    turns = []
    for _, group in itertools.groupby(range(len(judgements)), key=lambda move: judgements[move].turn):
        moves = list(group)
        turns.append(Turn(judgements[moves[0]].seat, range(moves[0], moves[-1] + 1)))
    return turns


def in_hindsight(charges: Sequence[float], falls: Sequence[float]) -> Array:
    """What each of one seat's turns cost, from the adviser's charges and the falls in the seat's prospects.

    A turn costs its fall, but never less than 0 or more than it was charged. So a turn that followed the
    adviser costs nothing. What is left over shows that the prospects before it were misjudged, and corrects
    the turns just before, within the same limits. What they cannot take stays unexplained.
    """
    costs = np.zeros(len(charges))
    for turn, left in enumerate(falls):
        for earlier in reversed(range(max(turn - HINDSIGHT, 0), turn + 1)):
            cost = np.clip(costs[earlier] + left, 0, charges[earlier])
            costs[earlier], left = cost, left - (cost - costs[earlier])
    return costs


def _running_sums(judgements: Sequence[Judgement], losses: Array, players: int) -> Array:
    by_seat = np.zeros((len(judgements) + 1, players))
    by_seat[np.arange(len(judgements)) + 1, np.array([judged.seat for judged in judgements], int)] = losses
    return by_seat.cumsum(axis=0)


def _running_luck(judgements: Sequence[Judgement], deal_luck: list[float]) -> Array:
    return np.array([deal_luck, *(judged.luck for judged in judgements)]).cumsum(axis=0)


def charged(
    unit: str, judgements: Sequence[Judgement], players: int, deal_luck: list[float] | None
) -> Totals:
    """The totals of an adviser whose figures cannot be held to a result."""
    charges = np.array([judged.charge for judged in judgements])
    luck = None if deal_luck is None else _running_luck(judgements, deal_luck)
    return Totals(unit, _running_sums(judgements, charges, players), luck, None, None)


def settled(
    unit: str, judgements: Sequence[Judgement], expected: Array, deal_luck: Array, result: Array
) -> Totals:
    """The totals in hindsight. A turn's cost is shared among its moves as their charges are."""
    luck = _running_luck(judgements, deal_luck.tolist())
    losses, turns = np.array([judged.charge for judged in judgements]), turns_of(judgements)
    ends = [turn.moves.stop for turn in turns]
    prospects = [expected + deal_luck, *(judgements[end - 1].prospects or result for end in ends)]
    falls = -np.diff(np.array(prospects) - luck[[0, *ends]], axis=0)
    for seat in range(len(expected)):
        own = [number for number, turn in enumerate(turns) if turn.seat == seat]
        charges = [losses[turns[number].moves].sum() for number in own]
        for number, charge, cost in zip(own, charges, in_hindsight(charges, falls[own, seat]), strict=True):
            losses[turns[number].moves] *= cost / charge if charge else 0
    return Totals(unit, _running_sums(judgements, losses, len(expected)), luck, expected, result)
