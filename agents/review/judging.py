"""Skill and luck: what each seat lost by its choices, and what it gained or lost by the draws.

The luck of a draw is the value after it, less the mean value after the draws that could have come instead.
Both are judged alike, so luck averages zero whatever the adviser's faults.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...envs import Game, States, View, replay
from ...envs.engine.core import Array
from ...envs.records.format import located
from ..base import Agent
from ..value.agent import Value
from ..value.champion import Champion
from ..value.levels import Hard
from .advice import chosen_move, move_values, unit_of
from .prospects import prospects

SAMPLES = 64  # determinizations for each estimate
_POLICY_UNIT = "probability"  # ranks the moves of one position, but cannot compare two positions
_DEAL_SEEDS = 2**32


class NoValuesError(ValueError):
    """The adviser plays, but does not say what it thinks of the moves."""


class Judgement(NamedTuple):
    """Of one move."""

    seat: int
    move: str
    value: float
    best: str  # the adviser's move, or the one played if that is as good
    loss: float
    luck: list[float] | None  # of each seat, from what was drawn before the next move


class Totals(NamedTuple):
    """The sums at the opening and after each move, as (moves + 1, players)."""

    unit: str
    mistakes: Array
    luck: Array | None

    def by_seat(self) -> list[dict[str, float | None]]:
        """The sums at the end, and the part of the luck that the deal brought."""
        return [
            {
                "mistakes": float(mistakes),
                "luck": None if self.luck is None else float(self.luck[-1, seat]),
                "deal_luck": None if self.luck is None else float(self.luck[0, seat]),
            }
            for seat, mistakes in enumerate(self.mistakes[-1])
        ]


def _quick_twin(agent: Agent, game: Game, unit: str) -> Agent:
    """Draws are judged in thousands of positions, so a champion does that with little or no search."""
    if not isinstance(agent, Champion):
        return agent
    kind = Value if unit == "points" else Hard
    return kind(agent.seed, weights=agent._weights_for(game), threads=agent.threads)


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
        self._twin = _quick_twin(agent, opening.game, self.unit)
        self._deal_luck = self._luck(opening, deals)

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

    def _luck(self, actual: States, possible: States) -> list[float] | None:
        if self.unit == _POLICY_UNIT:
            return None
        nothing_drawn = (possible.observations == actual.observations).all()
        if nothing_drawn or "forfeiter" in actual.outcome():  # giving up is no bad luck
            return [0.0] * self._players
        luck = self._mean_prospects(self._samples(actual)) - self._mean_prospects(possible)
        # Among rivals the gains add up to nothing, so what the estimates have in common is noise.
        return list(map(float, luck - luck.mean() * (self._players > 1)))

    def _shortfall(self, position: States, move: str, best: str) -> float:
        """For a move that the adviser did not weigh: play both moves in the same futures, and look again."""
        played, better = (self._mean_prospects(self._samples(position, each)) for each in (move, best))
        return float((better - played)[position.seats[0]])

    def judge(self, before: States, move: str, after: States) -> Judgement:
        values = self._values(before)
        best = top = next(iter(values))
        # A search may play another move than the one that it values most, and its own is no mistake.
        if move != top and (own := chosen_move(self._agent, before)) in values:
            best = own
        value = values[move] if move in values else values[best] - self._shortfall(before, move, best)
        loss = max(values[best] - value, 0.0)
        luck = self._luck(after, self._samples(before, move))
        return Judgement(int(before.seats[0]), move, value, best if loss else move, loss, luck)

    def totals(self, judgements: Sequence[Judgement]) -> Totals:
        losses = np.zeros((len(judgements) + 1, self._players))
        for number, judgement in enumerate(judgements, 1):
            losses[number, judgement.seat] = judgement.loss
        draws = [self._deal_luck, *(judgement.luck for judgement in judgements)]
        luck = None if self._deal_luck is None else np.array(draws).cumsum(axis=0)
        return Totals(self.unit, losses.cumsum(axis=0), luck)


def review_record(record: Mapping[str, Any], agent: Agent) -> tuple[list[Judgement], Totals]:
    positions = list(replay(record))
    with located(record):
        review = Review(agent, positions[0])
        judgements = [
            review.judge(before, before.move_text(before.parse_move(move)), after)
            for move, (before, after) in zip(record["moves"], itertools.pairwise(positions), strict=True)
        ]
    return judgements, review.totals(judgements)
