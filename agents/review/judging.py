"""Skill and luck: what each seat lost by its choices, and what it gained or lost by the draws.

The luck of a draw is the value after it, less the mean value after the draws that could have come instead.
Both are judged alike, so luck averages zero whatever the adviser's faults.
"""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...envs import Game, States, View, replay
from ...envs.engine.core import Array
from ...envs.records.format import located
from ..base import Agent
from ..value.agent import Value
from ..value.champion import Champion
from ..value.levels import Hard
from ..value.loading import NetworkAgent
from .accounts import Ending, Judgement, Totals, charged, settled
from .advice import chosen_move, move_values, unit_of
from .prospects import prospects, win_points_of
from .units import POINTS, PROBABILITY, WIN_SHARE

SAMPLES = 64  # determinizations for each estimate
LOST = 0.05  # a win share. Below it, moves differ too little in that, so they are judged in points too
_DEAL_SEEDS = 2**32


class NoValuesError(ValueError):
    """The adviser plays, but does not say what it thinks of the moves."""


def _turns_played(position: States) -> int:
    """A game whose turns take several moves counts them."""
    turns = position.game.turns(position._state(0))
    return int(position.moves[0] if turns is None else turns)


def _is_forfeited(position: States) -> bool:
    return "forfeiter" in position.outcome()


def _ending(last: States) -> Ending:
    if _is_forfeited(last):
        return "forfeited"
    return "truncated" if last.truncated[0] else "finished" if last.done[0] else "unfinished"


def _quick_twin(agent: Agent, game: Game, unit: str) -> Agent:
    """Draws are judged in thousands of positions, so a champion does that with little or no search."""
    if not isinstance(agent, Champion):
        return agent
    kind = Value if unit == POINTS else Hard
    return kind(agent.seed, weights=agent._weights_for(game), threads=agent.threads)


def _review_in_points(agent: Agent, opening: States, unit: str) -> "Review | None":
    """A search for the win share has no view of a lost game, but its network still has one."""
    if unit != WIN_SHARE or not isinstance(agent, NetworkAgent):
        return None
    return Review(Value(agent.seed, agent._weights_for(opening.game), agent.threads), opening)


class Review:
    """Judges the moves of one game, in any order. It sees no hidden order, so the game may be unfinished."""

    def __init__(self, agent: Agent, opening: States) -> None:
        if agent.clairvoyant:
            raise ValueError(f"{agent.name} sees the future, so it cannot tell skill from luck")
        self._agent, self._players = agent, opening.game.players
        seed = int(View(opening).keys(agent.seed)[0]) % _DEAL_SEEDS
        deals = States.lanes(opening.game, SAMPLES, seed, threads=1)
        self._values(deals[:1])  # to fail at once, if it has none
        self.unit = unit_of(agent, deals[:1])
        self._compares = self.unit != PROBABILITY  # a policy ranks the moves of one position, and no more
        self._twin = _quick_twin(agent, opening.game, self.unit)
        self._in_points = _review_in_points(agent, opening, self.unit)
        was_dealt = not opening._state(0)["from_position"]  # a position is given, so there is no luck in it
        self._deal_luck = self._luck(opening, deals if was_dealt else opening)
        self._opening = None  # each seat's value, if the unit is one that a result has too
        if self.unit in (POINTS, WIN_SHARE):
            starts = deals if _is_forfeited(opening) else self._samples(opening)
            self._opening = self._balanced(self._mean_prospects(starts))

    def _values(self, position: States) -> dict[str, float]:
        if values := move_values(self._agent, position):
            return values
        raise NoValuesError(f"{self._agent.name} gives no values, so it cannot review a game")

    def _samples(self, position: States, move: str | None = None) -> States:
        """Determinizations of a position, with a move played in each."""
        samples = View(position).sample(self._agent.seed, SAMPLES)
        if move is not None:
            samples.step(np.full(SAMPLES, position.parse_move(move)))
        return samples

    def _mean_prospects(self, samples: States) -> Array:
        return np.asarray(prospects(self._twin, samples, self.unit).mean(axis=0))

    def _balanced(self, values: Array) -> Array:
        """Rivals' leads add up to 0 and their chances to 1, so the rest of the estimates' sum is noise."""
        total = float(self.unit == WIN_SHARE)
        return np.asarray(values + (total - values.sum()) / self._players) if self._players > 1 else values

    def _prospects(self, position: States) -> Array:
        """Each seat's value. With three seats or more, that takes a round of play in each determinization."""
        if position.done[0]:
            return np.asarray(prospects(self._agent, position.copy(), self.unit)[0])
        if self._players > 2:
            return self._balanced(self._mean_prospects(self._samples(position)))
        return np.asarray(prospects(self._agent, View(position).sample(self._agent.seed, 1), self.unit)[0])

    def _luck(self, actual: States, possible: States) -> list[float] | None:
        if not self._compares:
            return None
        nothing_drawn = (possible.observations == actual.observations).all()
        if nothing_drawn or _is_forfeited(actual):  # giving up is no bad luck
            return [0.0] * self._players
        luck = self._mean_prospects(self._samples(actual)) - self._mean_prospects(possible)
        # Among rivals the gains add up to nothing, so what the estimates have in common is noise.
        return list(map(float, luck - luck.mean() * (self._players > 1)))

    def _shortfall(self, position: States, move: str, best: str) -> float:
        """For a move that the adviser did not weigh: play both moves in the same futures, and look again."""
        played, better = (self._mean_prospects(self._samples(position, each)) for each in (move, best))
        return float((better - played)[position.seats[0]])

    def _prospects_after(self, before: States, move: str, after: States) -> list[float] | None:
        """If the move ends a turn. A forfeit is no part of it, so the game is judged as if it went on."""
        if self._opening is None:
            return None
        if _is_forfeited(after):
            return list(map(float, self._balanced(self._mean_prospects(self._samples(before, move)))))
        ends_turn = _turns_played(after) > _turns_played(before)
        return list(map(float, self._prospects(after))) if ends_turn else None

    def judge(self, before: States, move: str, after: States) -> Judgement:
        values = self._values(before)
        top = next(iter(values))
        own = functools.cache(lambda: chosen_move(self._agent, before))
        # A search may play another move than the one that it values most, and its own is no mistake.
        best = own() if move != top and own() in values else top
        value = values[move] if move in values else values[best] - self._shortfall(before, move, best)
        charge = max(values[best] - value, 0.0)
        luck = self._luck(after, self._samples(before, move))
        ahead = self._prospects_after(before, move, after)
        in_points = self._in_points.judge(before, move, after) if self._in_points else None
        if in_points and (values[top] > LOST or move == own()):
            in_points = in_points._replace(best=move, charge=0.0)
        seat, turn = int(before.seats[0]), _turns_played(before) + 1
        return Judgement(seat, move, value, best if charge else move, charge, luck, turn, ahead, in_points)

    def totals(self, judgements: Sequence[Judgement], last: States) -> Totals:
        """Of all the moves so far, which have led to `last`."""
        if self._opening is None:
            return charged(self.unit, judgements, self._players, self._deal_luck)
        if not _is_forfeited(last):
            result = self._prospects(last)
        else:
            result = np.array(judgements[-1].prospects) if judgements else self._opening
        deal_luck = np.array(self._deal_luck)
        totals = settled(self.unit, judgements, self._opening - deal_luck, deal_luck, result)
        if self._in_points:
            in_points = [judged.in_points for judged in judgements if judged.in_points]
            totals = totals._replace(points_mistakes=self._in_points.totals(in_points, last).mistakes)
        return totals._replace(
            ending=_ending(last), win_points=win_points_of(self._agent, last.game, self.unit)
        )


def review_record(record: Mapping[str, Any], agent: Agent) -> tuple[list[Judgement], Totals]:
    positions = list(replay(record))
    with located(record):
        review = Review(agent, positions[0])
        judgements = [
            review.judge(before, before.move_text(before.parse_move(move)), after)
            for move, (before, after) in zip(record["moves"], itertools.pairwise(positions), strict=True)
        ]
        return judgements, review.totals(judgements, positions[-1])
