"""What the envs of one game at a time share: deals, records and pictures."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from ..engine.core import NOBODY
from ..engine.states import States
from ..records.format import Record, make_record
from ..records.recorder import Recorder
from .common import NO_GAME, Adapter, by_row

ONLY_ROW = np.zeros(1, np.int64)


def action_number(action: Any) -> int:
    try:
        if not isinstance(action, bool):
            return operator.index(action)
    except TypeError:
        pass
    raise TypeError(f"an action must be one integer, not {action!r:.60}")


class SingleGame(Adapter):
    """A mixin for an env that holds one game."""

    _states: States
    _actions: list[int]
    _dealt = False
    _begun_at: States | None = None  # the parsed position, if the game began at one

    def _start(self, seed: int | None, options: dict[str, Any] | None, recorder: Recorder | None) -> None:
        """Start `options["deal"]`, a seed's first episode or else the next, at any `options["position"]`."""
        deals, positions = by_row([options], "deal"), by_row([options], "position")
        self._begun_at = self._deal(self._states, ONLY_ROW, seed, deals, positions, recorder)
        self._dealt = True
        self._actions.clear()
        # Every info has these, since Tianshou's buffers refuse text that only the last one holds.
        self._labels = {} if self._blank else self.game.labels(self._states._records[0])

    def _live(self) -> States:
        if not self._dealt:
            raise ResetNeeded(NO_GAME)
        return self._states

    def _all_actions(self) -> Iterable[int]:
        return self._actions

    def record(self) -> Record:
        """Make a record of the current game, finished or not.

        Returns:
            The record, as a dict of plain JSON values.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        states = self._live()
        forfeit = states._state(0)["forfeiter"] != NOBODY
        position = None if self._begun_at is None else self._begun_at.position()
        return make_record(
            self.game, states.deals[0], self._all_actions(), forfeit=forfeit, position=position
        )

    def render(self) -> Any:
        """Show the current position in the env's `render_mode`.

        Returns:
            A string for `"ansi"`, uint8 `(height, width, 3)` for `"rgb_array"`, and otherwise None.

        Raises:
            ImportError: The mode draws a picture, and the `plots` extra is not installed.

        Warns:
            UserWarning: `render_mode` is None.
        """
        return self._frame()

    def close(self) -> None:
        self._display.close()

    def _repr_svg_(self) -> str | None:
        return self._states._repr_svg_() if self._dealt else None
