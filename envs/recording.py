"""Keep the actions of running games, and add each finished game to a file of records."""

import json
import os
from pathlib import Path

from .core import Array
from .records import make_record
from .states import States


class Recorder:
    def __init__(self, path: str | os.PathLike[str], games: int) -> None:
        self._path = Path(path)
        self._path.open("a").close()  # report an unwritable place before any game is played
        self._actions: list[list[int]] = [[] for _ in range(games)]

    def note(self, states: States, rows: Array, actions: Array) -> None:
        """Call this just before `actions` are played in `rows`."""
        for row, action, played in zip(rows, actions.tolist(), states.moves[rows], strict=True):
            self._actions[row][played:] = [action]  # also drops an earlier game's actions

    def write(self, finals: States, rows: Array) -> None:
        """Add the games that ended in `rows`, given their last positions."""
        for i, (row, deal, played) in enumerate(zip(rows, finals.deals, finals.moves, strict=True)):
            forfeit = "forfeiter" in finals.outcome(i)
            record = make_record(finals.game, deal, self._actions[row][:played], forfeit=forfeit)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(record, separators=(",", ":")) + "\n")
