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
    """What an agent's `act` receives: a copy of some games, with the hidden order and future rolls erased.

    `len(view)` is the number of games, and `view[rows]` is a view of some of them.

    Args:
        states: The `envs.States` to copy.
        rows: The rows to copy. None means all.
        clairvoyant: If True, the view keeps the true future. Only the `clairvoyant` agent needs this.

    Attributes:
        game: The game that every row plays.
        observations: int8 `(games, size)`. What the seat to move sees, unscaled.
        masks: bool `(games, actions)`. True for each legal action.
        seats: int64 `(games,)`. The seat to move.
        tags: int64 `(games,)`. A number that identifies the deal of each game, and stays the same from the
            first move to the last. Use it to follow a game from one call to the next.

    Raises:
        IndexError: A row is out of range.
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
        """Get a random number for each game, for an agent whose moves must be reproducible.

        Args:
            seed: An integer from 0 to `2**63 - 1`.

        Returns:
            uint64 `(games,)`. Each number depends only on the seed, the deal and the number of moves played.
        """
        keys = np.empty(len(self), np.int64)
        kernels.move_key_rows(self._states._records, seed_number(seed), keys)
        return keys.view(np.uint64)

    def legal_moves(self, row: int = 0) -> dict[str, int]:
        """List the legal moves of one game.

        Args:
            row: The game's row.

        Returns:
            A dict from each legal move's text to its action. It is empty if the game is over.
        """
        return self._states.legal_moves(row)

    def random_actions(self, seed: int = 0) -> Array:
        return self._states.random_actions(seed)

    def sample(self, seed: int, count: int = 1) -> States:
        """Sample full states that agree with all that the players can see, for a search to play on.

        Args:
            seed: An integer from 0 to `2**63 - 1`.
            count: The number of states for each game, at least 1.

        Returns:
            An `envs.States` with `games * count` rows, where game i has the `count` rows from `i * count`.
            Each row has its own random future. In a clairvoyant view, each row has the true future.

        Raises:
            ValueError: The states would not fit in memory, or in 4,194,304 rows.
        """
        states = self._states._repeat(count, "count")
        if not self.clairvoyant:
            kernels.redraw_rows(states._records, seed_number(seed), np.arange(len(states)) % count)
        return states


class Actor(Protocol):
    """Anything that plays: every agent from `agents.load` is one."""

    def act(self, view: View) -> Array:
        """One legal action for each game in the view."""
