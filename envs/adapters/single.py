"""What the envs of one game at a time share: deals, records and pictures."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from ..engine import kernels
from ..engine.core import NOBODY
from ..engine.deals import SPLITS, Deal
from ..engine.game import Game
from ..engine.states import States
from ..engine.view import View
from ..records.format import Record, make_record
from ..util.checks import one_of
from . import display
from .common import NO_GAME, fresh_seed

ONLY_ROW = np.zeros(1, np.int64)


def action_number(action: Any) -> int:
    try:
        if not isinstance(action, bool):
            return operator.index(action)
    except TypeError:
        pass
    raise TypeError(f"an action must be one integer, not {action!r:.60}")


class SingleGame:
    """A mixin for an env that holds one game."""

    render_mode: str | None

    def __init__(self, game: Game, split: str, render_mode: str | None) -> None:
        self.game = game
        self._display, self.render_mode = display.Display(render_mode), render_mode
        self._split = one_of("split", split, SPLITS)
        self._states = States(game, [Deal(split, 0)], threads=1)
        self._dealt = False
        self._actions: list[int] = []

    def _deal(self, seed: int | None, options: dict[str, Any] | None, generator: Any = None) -> None:
        """Start `options["deal"]`, or a seed's first episode, or else the next episode."""
        deal = options.get("deal") if options else None
        if deal is None and seed is None and self._dealt:
            kernels.restart_rows(self._states._records, ONLY_ROW, self.game.template)
        else:
            if deal is None:
                deal = Deal(self._split, fresh_seed(generator) if seed is None else seed)
            self._states = States(self.game, [deal], threads=1)
        self._dealt = True
        self._actions.clear()
        # Every info has these, since Tianshou's buffers refuse text that only the last one holds.
        self._labels = self.game.labels(self._states._records[0])

    def _live(self) -> States:
        if not self._dealt:
            raise ResetNeeded(NO_GAME)
        return self._states

    def _all_actions(self) -> Iterable[int]:
        return self._actions

    def states(self) -> States:
        """A copy of the true state, hidden order and all. Agents get `view` instead."""
        return self._live().copy()

    def view(self) -> View:
        """The game as the seat to move knows it, for an agent's `act`."""
        return View(self._live())

    def record(self) -> Record:
        """The record of the game so far."""
        states = self._live()
        forfeit = states._state(0)["forfeiter"] != NOBODY
        return make_record(self.game, states.deals[0], self._all_actions(), forfeit=forfeit)

    def render(self) -> Any:
        return self._display.render(self._live())

    def close(self) -> None:
        self._display.close()

    def _repr_svg_(self) -> str | None:
        return self._states._repr_svg_() if self._dealt else None
