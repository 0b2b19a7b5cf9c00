"""A user's own agent: find its class, and give it the interface of the built-in ones."""

import hashlib
import importlib
import sys
import threading
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..envs.engine.core import Array
from ..envs.engine.view import View
from ..envs.util.checks import listing
from .base import Agent

_importing = threading.RLock()  # an arena loads agents from several threads


class Turn:
    """One game as its seat to move knows it: what an agent's `choose` method is given."""

    def __init__(self, view: View, row: int, key: int) -> None:
        self.game = view.game
        self._view, self._row, self._key = view, row, key

    @property
    def observation(self) -> Array:
        return np.asarray(self._view.observations[self._row])

    @property
    def mask(self) -> Array:
        return np.asarray(self._view.masks[self._row])

    @property
    def seat(self) -> int:
        return int(self._view.seats[self._row])

    @cached_property
    def moves(self) -> dict[str, int]:
        """The text of each legal move, with its action."""
        return self._view.legal_moves(self._row)

    @cached_property
    def rng(self) -> np.random.Generator:
        """Chance that depends on the agent's seed, the deal and the move alone, so that results repeat."""
        return np.random.default_rng(self._key)

    @cached_property
    def view(self) -> View:
        """A view of this game alone, whose `sample` gives states to look ahead in."""
        return self._view[self._row]


class CustomAgent(Agent):
    """Runs any object that has `act(view)` for a batch, or `choose(turn)` for one game."""

    def __init__(self, player: Any, seed: int = 0) -> None:
        super().__init__(seed)
        self.player = player
        self.name = type(player).__name__
        self.clairvoyant = bool(getattr(player, "clairvoyant", False))
        if not any(callable(getattr(player, method, None)) for method in ("act", "choose")):
            raise ValueError(f"{self.name} is no agent: it needs a method act(view) or choose(turn)")

    def act(self, view: View) -> Array:
        if callable(getattr(self.player, "act", None)):
            return np.asarray(self.player.act(view))
        keys = view.keys(self.seed).tolist()
        return np.array([self._choose(view, row, key) for row, key in enumerate(keys)], np.int64)

    def _choose(self, view: View, row: int, key: int) -> int:
        choice = self.player.choose(Turn(view, row, key))
        if isinstance(choice, str):
            return view._states.parse_move(choice, row)
        if np.ndim(choice) or np.asarray(choice).dtype.kind not in "iu":
            raise TypeError(f"choose must return an action or a move's text, not {choice!r:.60}")
        return int(choice)

    def values(self, view: View) -> Array | None:
        method = getattr(self.player, "values", None)
        values = method(view) if callable(method) else None
        return None if values is None else np.asarray(values, float)

    def value_unit(self, view: View) -> str:
        method = getattr(self.player, "value_unit", None)
        return str(method(view)) if callable(method) else "value"


def _search_in(folder: Path) -> None:
    """Let imports find a folder's modules, without hiding any that is installed."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _run_file(path: Path) -> ModuleType:
    source = path.read_bytes()
    # Named by place and text, so that two files called agent.py never clash and an edit is picked up.
    name = f"meadowgym_user_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        _search_in(path.parent)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def find_module(place: str) -> ModuleType:
    """Import a Python file, or a module that is installed or lies in the working folder."""
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise ValueError(f"there is no file {place}")
    try:
        with _importing:
            if is_file:
                return _run_file(Path(place).resolve())
            _search_in(Path.cwd())
            return importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {place}: {type(error).__name__}: {error}") from error


def find_class(place: str, name: str) -> Any:
    module = find_module(place)
    found = getattr(module, name, None)
    if not callable(found):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise ValueError(f"{place} has no class {name!r:.60}; it has {listing(classes) or 'none'}")
    return found
