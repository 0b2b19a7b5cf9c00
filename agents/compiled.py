"""The Python side of an agent whose thinking is a kernel."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..envs.engine.core import Array
from ..envs.engine.game import Game
from ..envs.engine.threads import run_rows, thread_count
from ..envs.engine.view import View
from ..envs.util.checks import seed_number, whole_number
from .base import Agent

MAX_SIMULATIONS = 10_000_000


def checked_budget(simulations: int) -> int:
    """Searches size their arrays by this, and an agent's own may have been rebound."""
    return whole_number("simulations", simulations, 1, MAX_SIMULATIONS)


class Choices(NamedTuple):
    """Some games, and the arrays in which a kernel answers for them."""

    states: Array
    actions: Array
    values: Array


class CompiledAgent(Agent):
    """Shares a view's games between threads. `threads` defaults to every core, and changes no move."""

    grain = 1  # the fewest games whose thinking repays waking a thread

    def __init__(self, seed: int = 0, threads: int | None = None) -> None:
        super().__init__(seed)
        self.threads = thread_count(threads)

    def _prepare(self, game: Game) -> None:
        """Load what this game needs, before any thread starts."""

    @abstractmethod
    def _choose(self, game: Game, choices: Choices) -> None:
        """Answer for each running game. Several threads call this at once, so scratch arrays are local."""

    def _choose_and_value(self, game: Game, choices: Choices) -> None:
        """`_choose`, for `values`. An agent that can choose without some of its values adds them here."""
        self._choose(game, choices)

    def _think(self, view: View, answer: Callable[[Game, Choices], None]) -> Choices:
        if not isinstance(view, View):
            raise TypeError(f"an agent takes a View, such as batch.view(), not {type(view).__name__}")
        if self.clairvoyant and not view.clairvoyant:
            raise ValueError(f"{self.name} needs envs.View(batch.states(), clairvoyant=True)")
        if view.clairvoyant and not self.clairvoyant:
            view = View(view._states)
        seed_number(self.seed)  # it may have been rebound
        self._prepare(view.game)
        values = np.full((len(view), view.game.num_actions), np.nan, np.float32)
        choices = Choices(view._states._records, np.zeros(len(view), np.int64), values)

        def share(start: int, stop: int) -> None:
            answer(view.game, Choices(*(array[start:stop] for array in choices)))

        run_rows(share, len(view), thread_count(self.threads), self.grain)
        return choices

    def act(self, view: View) -> Array:
        return self._think(view, self._choose).actions

    def values(self, view: View) -> Array:
        return self._think(view, self._choose_and_value).values
