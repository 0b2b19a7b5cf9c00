"""An agent's move for an unfinished record, with its valuation of the alternatives."""

from collections.abc import Mapping
from typing import Any

from ..agents import Agent
from ..agents.review.advice import advised_move, move_values, unit_of
from ..envs.records.format import last_position, located

FORMAT = 1


def hint(record: Mapping[str, Any], agent: Agent) -> dict[str, Any] | None:
    """The agent's `move`, and its `values` by move, best first, if it has any. None if the game is over."""
    states = last_position(record)
    if states.done[0]:
        return None
    with located(record):
        try:
            advice: dict[str, Any] = {"move": advised_move(agent, states)}
            if (values := move_values(agent, states)) is not None:
                advice |= {"values": values, "unit": unit_of(agent, states)}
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
