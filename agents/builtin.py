"""The built-in agents by name. Each is imported, and compiled, only when it is used."""

import importlib
from collections.abc import Callable

from .base import Agent

# Each factory takes `seed`, and the agent's options as keywords with defaults.
_FACTORIES = {
    "random": (".base", "RandomAgent"),
    "greedy": (".greedy", "Greedy"),
    "mcts": (".mcts", "Mcts"),
    "solver": (".dandelions.solver", "Solver"),
    "ppo": (".policy", "PolicyAgent"),
    "value": (".value", "Value"),
    "champion": (".champion", "Champion"),
    "clairvoyant": (".champion", "Clairvoyant"),
    "easy": (".levels", "Easy"),
    "medium": (".levels", "Medium"),
    "hard": (".levels", "Hard"),
}
NAMES = tuple(_FACTORIES)


def factory(name: str) -> Callable[..., Agent]:
    module, attribute = _FACTORIES[name]
    found: Callable[..., Agent] = getattr(importlib.import_module(module, __package__), attribute)
    return found
