"""Trainers, and the parts from which to build your own. Importing this needs no torch."""

import importlib
from typing import TYPE_CHECKING, Any

if __name__ != "meadowgym.training":
    raise ImportError("this folder is part of a package: write `from meadowgym import training`")

from ..envs.util.extras import require
from .run.runs import Run, train
from .selfplay.collector import Collector, Rollout
from .selfplay.estimates import advantages

if TYPE_CHECKING:
    from .ppo import RowPolicy, export
    from .vec_env import MeadowVecEnv

__all__ = ["Collector", "MeadowVecEnv", "Rollout", "RowPolicy", "Run", "advantages", "export", "train"]

_NEED_TORCH = {"MeadowVecEnv": ".vec_env", "RowPolicy": ".ppo", "export": ".ppo"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("train")
    return getattr(importlib.import_module(_NEED_TORCH[name], __name__), name)
