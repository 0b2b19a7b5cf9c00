"""MeadowGym: reinforcement-learning environments for Dandelions and Dreadful Meadows.

Importing it registers the envs with Gymnasium and PettingZoo. No game is loaded until one is made.
"""

import importlib
from pathlib import Path
from types import ModuleType
from typing import Any

from . import games  # noqa: F401 (it declares them)

__version__ = "0.3.0"
__all__ = ["__version__"]

# In a clone, `envs` and the other subpackages lie beside this folder. Python finds this copy of the package
# before an installed one whenever it starts in the clone's root.
if not (_folder := Path(__file__).parent).joinpath("envs").is_dir():
    __path__.append(str(_folder.parent))


def _load_agent(spec: Any) -> Any:
    """For an env whose opponent is given by name or as a function, since `envs` knows nothing of `agents`."""
    return __getattr__("agents").load(spec)


def __getattr__(name: str) -> ModuleType:
    if name in ("agents", "envs"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
