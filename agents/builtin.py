"""The built-in agents by name. Each is imported, and compiled, only when it is used."""

import importlib
from collections.abc import Callable

from .base import Agent

# Each factory takes `seed`, and the agent's options as keywords with defaults.
_FACTORIES = {
    "random": (".base", "RandomAgent"),
    "greedy": (".search.greedy", "Greedy"),
    "mcts": (".search.mcts", "Mcts"),
    "solver": (".dandelions.solver", "Solver"),
    "ppo": (".policy.agent", "PolicyAgent"),
    "value": (".value.agent", "Value"),
    "champion": (".value.champion", "Champion"),
    "clairvoyant": (".value.champion", "Clairvoyant"),
    "easy": (".value.levels", "Easy"),
    "medium": (".value.levels", "Medium"),
    "hard": (".value.levels", "Hard"),
    "llm": (".llm.agent", "served"),
}
NAMES = tuple(_FACTORIES)


def factory(name: str) -> Callable[..., Agent]:
    module, attribute = _FACTORIES[name]
    found: Callable[..., Agent] = getattr(importlib.import_module(module, __package__), attribute)
    return found
