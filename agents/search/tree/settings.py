"""A search's options, and the reward that it maximises."""

from typing import Any, TypeAlias

import numpy as np

from ....envs.compiler.jit import inline
from ....envs.compiler.memory import record
from ....envs.engine import core
from ....envs.engine.core import Array, State
from ....envs.util.checks import one_of, real_number, seed_number, whole_number
from ...compiled import MAX_SIMULATIONS

Returns: TypeAlias = tuple[float, float, float, float]  # for `MAX_SEATS` seats

# Each method's options, with their defaults.
METHODS: dict[str, dict[str, float]] = {
    "gumbel": {"noise": 1.0, "considered": 16, "value_scale": 0.1},
    "puct": {"noise": 0.0, "exploration": 1.25},
}
_LARGEST_OPTION = 10**6

SETTINGS = record(
    ("seed", np.int64),
    ("simulations", np.int64),
    ("considered", np.int64),
    ("noise", np.float64),
    ("value_scale", np.float64),
    ("exploration", np.float64),
    ("scale", np.float64),  # this and the next two are a `Payoff`
    ("lead", np.float64),
    ("pays_score", np.bool_),
    ("ceiling", np.float64),  # the highest return that a seat can get
    ("gumbel", np.bool_),
)


def new_settings(simulations: int, seed: int, method: str, **given: float | None) -> Array:
    """One record of `SETTINGS`, still with no payoff."""
    options = METHODS[one_of("method", method, METHODS)].copy()
    for name, value in given.items():
        if value is None:
            continue
        if name not in options:
            raise ValueError(f"{name} is not an option of the method {method}")
        if name == "considered":
            options[name] = whole_number(name, value, 1, _LARGEST_OPTION)
        else:
            options[name] = real_number(name, value, 0, 1 if name == "noise" else _LARGEST_OPTION)
    settings = np.zeros(1, SETTINGS)
    settings["simulations"] = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
    settings["seed"], settings["gumbel"] = seed_number(seed), method == "gumbel"
    for name, value in options.items():
        settings[name] = value
    return settings


def paying(settings: Array, reward: str, scale: float = 1.0, lead: float = 0.0) -> Array:
    """A move pays `scale` times that reward, and `lead` for each point gained on the rivals' mean score."""
    paid = settings.copy()
    paid["pays_score"], paid["scale"], paid["lead"] = reward == "score", scale, lead
    paid["ceiling"] = np.inf if reward == "score" or lead else scale
    return paid


@inline
def payoffs(s: State, settings: Any) -> Returns:
    """All that each seat has been paid so far."""
    rewards, scale = core.total_rewards(s), settings.scale
    own = others = 0.0
    if settings.lead != 0:
        share = settings.lead / max(s.players - 1, 1)
        own = settings.lead + share
        for seat in range(s.players):
            others += share * s.scores[seat]
    return (
        scale * rewards[0] + own * s.scores[0] - others,
        scale * rewards[1] + own * s.scores[1] - others,
        scale * rewards[2] + own * s.scores[2] - others,
        scale * rewards[3] + own * s.scores[3] - others,
    )
