"""Keep the actions of running games, and add each finished game to a file of records."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.core import NOBODY, Array
from ..engine.states import States
from ..util.files import PathLike
from .files import append_records, prepare_to_append
from .format import Record, make_record

_FIRST_CAPACITY = 64  # moves a game; it doubles when a game needs more


class Recorder:
    """It must be told every move of every seat, but not of restarts.

    A pickled env or batch goes on recording, as that is how it reaches a worker. A deep copy is for looking
    ahead, so it gets None in place of its recorder.
    """

    def __init__(self, path: PathLike, games: int) -> None:
        prepare_to_append(path)
        self._path = Path(path).absolute()
        self._actions = np.zeros((games, _FIRST_CAPACITY), np.int16)
        self._starts: dict[int, States] = {}  # by row: the last position that a game there began at

    def __deepcopy__(self, memo: object) -> None:
        return None

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_actions": state["_actions"].copy()}  # pickle may hand it back read-only

    def begin_at(self, rows: Array, starts: States) -> None:
        """The games in `rows` begin at these positions, and so do their successors that begin at any."""
        self._starts |= {row: starts[place] for place, row in enumerate(rows.tolist())}

    def note(self, states: States, rows: Array, actions: Array) -> None:
        """Call this just before `actions` are played in `rows`."""
        played = states._records["moves"][rows] - states._records["first_move"][rows]
        while played.max(initial=0) >= self._actions.shape[1]:
            self._actions = np.hstack([self._actions, np.zeros_like(self._actions)])
        self._actions[rows, played] = actions

    def write(self, finals: States, rows: Array) -> None:
        """Add the games that ended in `rows`, given their last positions."""
        if len(rows):
            append_records(self._path, self._records(finals, rows))

    def _records(self, finals: States, rows: Array) -> Iterator[Record]:
        for row, deal, moves, last in zip(rows, finals.deals, finals.moves, finals._records, strict=True):
            position = self._starts[row].position() if last["from_position"] else None
            forfeit = last["forfeiter"] != NOBODY
            yield make_record(
                finals.game, deal, self._actions[row, :moves], forfeit=forfeit, position=position
            )
