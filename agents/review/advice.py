"""What an agent says of one position."""

import numpy as np

from ...envs import States, View
from ...envs.util.checks import integer_array
from ..base import Agent
from ..llm.agent import LanguageModel


def chosen_move(agent: Agent, position: States) -> str:
    actions = integer_array("actions", agent.act(View(position, clairvoyant=agent.clairvoyant)), 1)
    position.copy().step(actions)  # refuses an illegal one
    return position.move_text(int(actions[0]))


def advised_move(agent: Agent, position: States) -> str:
    """For a hint, in which no random move may pass for a language model's."""
    if isinstance(agent, LanguageModel):
        return position.move_text(agent.move_in(View(position), at_random=False))
    return chosen_move(agent, position)


def move_values(agent: Agent, position: States) -> dict[str, float] | None:
    """The value of each legal move that the agent weighs, best first. None if it has no opinion."""
    values = agent.values(View(position, clairvoyant=agent.clairvoyant))
    if values is None:
        return None
    if np.shape(values) != (shape := (1, position.game.num_actions)):
        raise ValueError(f"values must have shape {shape}, not {np.shape(values)}")
    legal = [(move, float(values[0, action])) for move, action in position.legal_moves().items()]
    return dict(sorted((pair for pair in legal if np.isfinite(pair[1])), key=lambda pair: -pair[1]))


def unit_of(agent: Agent, position: States) -> str:
    return agent.value_unit(View(position, clairvoyant=agent.clairvoyant))
