"""The paths that classes had in release 0.1.0. Its pickles name them, so they must still resolve."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_MOVED = {
    "envs.base": "envs.engine.game",
    "envs.batches": "envs.engine.batch",
    "envs.deals": "envs.engine.deals",
    "envs.layout": "envs.engine.layout",
    "envs.record_files": "envs.records.files",
    "envs.recording": "envs.records.recorder",
    "envs.records": "envs.records.format",
    "envs.states": "envs.engine.states",
    "envs.threads": "envs.engine.threads",
    "envs.view": "envs.engine.view",
    "agents.champion": "agents.value.champion",
    "agents.greedy": "agents.search.greedy",
    "agents.levels": "agents.value.levels",
    "agents.mcts": "agents.search.mcts",
    "agents.policy": "agents.policy.agent",
    "agents.policy_inputs": "agents.policy.inputs",
    "agents.policy_networks": "agents.policy.networks",
    "agents.value": "agents.value.agent",
    "agents.weights": "agents.weights.files",
    "benchmarks.intervals": "benchmarks.statistics.intervals",
    "benchmarks.results": "benchmarks.tournament.results",
    "training.runs": "training.run.runs",
}


def forwarder(old: str) -> Any:
    """A module's `__getattr__` that finds the classes which `old` used to hold.

    A package that has taken the name of an old module uses one too.
    """

    def find(name: str) -> type:
        new = f"{__package__}.{_MOVED[old.partition('.')[2]]}"
        # Only a class's name has a capital. Any other may be a submodule that is about to be imported.
        if not name.lstrip("_")[:1].isupper():
            raise AttributeError(f"module {old!r} has no attribute {name!r}")
        found: type = getattr(importlib.import_module(new), name)
        return found

    return find


class _OldNames:
    """The last of Python's finders, so it is asked only for modules that do not exist."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, _dot, path = name.partition(".")
        return ModuleSpec(name, self) if package == __package__ and path in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = forwarder(module.__name__)


def install_old_names() -> None:
    sys.meta_path.append(_OldNames())
