"""MeadowGym: reinforcement-learning environments for Dandelions and Dreadful Meadows.

Importing it registers the envs with Gymnasium and PettingZoo. No game is loaded until one is made.
"""

import importlib
from types import ModuleType

import gymnasium
import pettingzoo

__version__ = "0.1.0"
__all__ = ["__version__"]

_ENV_VERSIONS = {"dandelions": 0, "dreadful_meadows": 0, "sour_solo": 0}


def _register(game: str, version: int) -> None:
    env_id, adapters = f"meadowgym/{game}-v{version}", "meadowgym.envs.adapters"
    pettingzoo.register("aec", env_id, entry_point=f"{adapters}.aec:MeadowAECEnv", kwargs={"game": game})
    gymnasium.register(
        env_id,
        entry_point=f"{adapters}.gym_env:MeadowEnv",
        vector_entry_point=f"{adapters}.gym_vector:MeadowVectorEnv",
        kwargs={"game": game},
        # The env makes these checks itself, and the wrappers would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )


def __getattr__(name: str) -> ModuleType:
    if name in ("agents", "envs"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


for _game, _version in _ENV_VERSIONS.items():
    _register(_game, _version)
