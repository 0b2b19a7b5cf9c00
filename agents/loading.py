"""Turn an agent's name into an agent."""

from ..envs.checks import one_of
from . import builtin
from .base import Agent


def load(spec: str, seed: int = 0) -> Agent:
    """A built-in agent, with any options after a colon: `mcts:simulations=2000`."""
    name, _, listed = spec.partition(":")
    pairs = [option.split("=", 1) for option in listed.split(",") if option]
    options = {key: int(value) if value.isdigit() else value for key, value in pairs}
    agent = builtin.factory(one_of("agent", name, builtin.NAMES))(seed=seed, **options)
    agent.name = spec
    return agent
