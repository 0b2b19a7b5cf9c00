"""How positions look for every seat, from an agent that values only the moves of the seat to move."""

import numpy as np

from ...envs import Game, States, View
from ...envs.engine.core import Array
from ..base import Agent
from ..parts import VALUE_FEATURES
from ..value.loading import NetworkAgent
from .units import WIN_SHARE

_MOST_MOVES = 400  # that are played in wait for a seat's turn, in case an agent never ends its own


def _results(states: States, unit: str, win_points: float) -> Array:
    """For each seat: its share of the win, or its points less the mean of its rivals', and `win_points`."""
    players, winners = states.game.players, states.winners.sum(axis=1, keepdims=True)
    shares = states.winners / np.maximum(winners, 1)
    if unit == WIN_SHARE:
        return np.asarray(shares)
    scores, rivals = states.scores.astype(float), max(players - 1, 1)
    leads = scores - (scores.sum(axis=1, keepdims=True) - scores) / rivals
    return np.asarray(leads + win_points * (players * shares - (winners > 0)) / rivals)


def win_points_of(agent: Agent, game: Game, unit: str) -> float:
    """What the agent's values add to the lead for a win. The losers share as much between them."""
    counts_wins = isinstance(agent, NetworkAgent) and unit != WIN_SHARE and game.players > 1
    return VALUE_FEATURES.of(game).WIN_POINTS if counts_wins else 0.0


def _legal_values(agent: Agent, view: View) -> Array:
    values = np.asarray(agent.values(view), float)
    values = np.where(view.masks & np.isfinite(values), values, -np.inf)
    if np.isinf(values.max(axis=1)).any():
        raise ValueError(f"{agent.name} gives no value to any legal move of a position")
    return values


def prospects(agent: Agent, states: States, unit: str) -> Array:
    """(games, players): the value of each seat's best move when it next chooses, or else its result.

    The agent plays on in `states` until then, so they must be determinizations that may be changed.
    """
    players = states.game.players
    found = np.full((len(states), players), np.nan)
    for _ in range(_MOST_MOVES):
        rows = np.flatnonzero(~states.done & np.isnan(found).any(axis=1))
        if not len(rows):
            break
        values, seats = _legal_values(agent, View(states, rows)), states.seats[rows]
        known = found[rows, seats]
        found[rows, seats] = np.where(np.isnan(known), values.max(axis=1), known)
        if players == 2:  # what one gains, the other loses
            found[rows, 1 - seats] = float(unit == WIN_SHARE) - found[rows, seats]
        states.step(values.argmax(axis=1), rows)
    return np.where(np.isnan(found), _results(states, unit, win_points_of(agent, states.game, unit)), found)
