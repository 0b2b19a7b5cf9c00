"""How positions look for every seat, from an agent that values only the moves of the seat to move."""

import numpy as np

from ...envs import States, View
from ...envs.engine.core import Array
from ..base import Agent

WIN_SHARE = "win share"
_MOST_MOVES = 400  # that are played in wait for a seat's turn, in case an agent never ends its own


def _standing(states: States, unit: str) -> Array:
    """The result for each seat: its share of the win, or its points less the mean of its rivals'."""
    if unit == WIN_SHARE:
        return np.asarray(states.winners / np.maximum(states.winners.sum(axis=1, keepdims=True), 1))
    scores = states.scores.astype(float)
    rivals = scores.sum(axis=1, keepdims=True) - scores
    return np.asarray(scores - rivals / max(states.game.players - 1, 1))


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
    return np.where(np.isnan(found), _standing(states, unit), found)
