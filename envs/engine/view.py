"""What an agent is given, and what it must answer."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ..util.attributes import fixed
from ..util.checks import seed_number
from . import kernels
from .core import Array
from .game import Game
from .states import States


class View:
    """Some games as their seats to move know them. It is a copy, from which every hidden order is erased.

    Only a view made with `clairvoyant=True` keeps the true future.
    """

    game: Game = fixed()
    clairvoyant: bool = fixed()

    def __init__(self, states: States, rows: Any = None, *, clairvoyant: bool = False) -> None:
        self.game, self.clairvoyant = states.game, clairvoyant
        self._states = states[rows]
        if not clairvoyant:
            kernels.conceal_rows(self._states._records)

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, rows: Any) -> "View":
        return View(self._states, rows, clairvoyant=self.clairvoyant)

    @cached_property
    def observations(self) -> Array:
        return self._states.observations

    @cached_property
    def masks(self) -> Array:
        return self._states.masks

    @cached_property
    def seats(self) -> Array:
        return self._states.seats

    @property
    def tags(self) -> Array:
        """A number for each game that stays the same from its first move to its last."""
        return self._states._records["tag"].copy()

    def keys(self, seed: int) -> Array:
        """64 random bits for each game, which depend on the seed, the deal and the move alone."""
        keys = np.empty(len(self), np.int64)
        kernels.move_key_rows(self._states._records, seed_number(seed), keys)
        return keys.view(np.uint64)

    def legal_moves(self, row: int = 0) -> dict[str, int]:
        """The text of each legal move, with its action."""
        return self._states.legal_moves(row)

    def random_actions(self, seed: int = 0) -> Array:
        return self._states.random_actions(seed)

    def sample(self, seed: int, count: int = 1) -> States:
        """`count` states for each game, side by side, each with a future drawn from those possible."""
        states = self._states.repeat(count)
        if not self.clairvoyant:
            kernels.redraw_rows(states._records, seed_number(seed), np.arange(len(states)) % count)
        return states


class Actor(Protocol):
    """Anything that plays: every agent from `agents.load` is one."""

    def act(self, view: View) -> Array:
        """One legal action for each game in the view."""
