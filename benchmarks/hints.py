"""An agent's move for an unfinished record, with its valuation of the alternatives."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..agents import Agent
from ..envs import States, View
from ..envs.records.format import last_position, located
from ..envs.util.checks import integer_array

FORMAT = 1


def _alternatives(agent: Agent, states: States) -> dict[str, Any]:
    view = View(states, clairvoyant=agent.clairvoyant)
    values = agent.values(view)
    if values is None:
        return {}
    if np.shape(values) != (shape := (1, states.game.num_actions)):
        raise ValueError(f"values must have shape {shape}, not {np.shape(values)}")
    weighed = {move: float(values[0, action]) for move, action in states.legal_moves().items()}
    best_first = sorted(
        (move for move in weighed if np.isfinite(weighed[move])), key=lambda move: -weighed[move]
    )
    return {"values": {move: weighed[move] for move in best_first}, "unit": agent.value_unit(view)}


def _advice(agent: Agent, states: States) -> dict[str, Any]:
    answer = agent.act(View(states, clairvoyant=agent.clairvoyant))
    actions = integer_array("actions", answer, 1)
    states.copy().step(actions)  # refuses an illegal one
    return {"move": states.move_text(int(actions[0])), **_alternatives(agent, states)}


def hint(record: Mapping[str, Any], agent: Agent) -> dict[str, Any] | None:
    """The agent's `move`, and its `values` by move, best first, if it has any. None if the game is over."""
    states = last_position(record)
    if states.done[0]:
        return None
    with located(record):
        try:
            advice = _advice(agent, states)
        except Exception as error:
            cause = error if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
            raise ValueError(f"{agent.name} gave no move: {cause}") from error
    stamp = {
        "agent": agent.name,
        "seed": agent.seed,
        "clairvoyant": bool(agent.clairvoyant),
        "format": FORMAT,
    }
    return advice | {"seat": int(states.seats[0])} | stamp
