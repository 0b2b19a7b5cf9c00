"""The learner's opponents in self-play."""

import numpy as np

from ...envs.engine.core import Array
from ...envs.engine.view import Actor, View

_SHARES = 1000


class League:
    """Plays each game as the baseline or as a snapshot, the same one from its first move to its last."""

    def __init__(self, baseline: Actor, baseline_share: float) -> None:
        self._baseline, self._baseline_share = baseline, baseline_share
        self._members: dict[int, Actor] = {}  # by number; those who have left stay until their games end
        self._pool: list[int] = []
        self._seated: dict[int, int] = {}  # a game's tag, and its member's number
        self._next_number = 1  # 0 is the baseline

    def renew(self, snapshots: list[Actor], running: Array) -> None:
        """New games meet these snapshots. `running` has the tags of the games that are under way."""
        self._seated = {tag: self._seated[tag] for tag in running.tolist() if tag in self._seated}
        numbers = {id(member): number for number, member in self._members.items()}
        self._members = {number: self._members[number] for number in set(self._seated.values()) - {0}}
        self._pool = []
        for snapshot in snapshots:
            if id(snapshot) not in numbers:
                numbers[id(snapshot)], self._next_number = self._next_number, self._next_number + 1
            self._pool.append(numbers[id(snapshot)])
            self._members[self._pool[-1]] = snapshot

    def _seat(self, tag: int) -> int:
        choice, lot = divmod(tag, _SHARES)
        baseline = lot < self._baseline_share * _SHARES or not self._pool
        number = self._seated[tag] = 0 if baseline else self._pool[choice % len(self._pool)]
        return number

    def act(self, view: View) -> Array:
        seated = self._seated
        numbers = np.array([seated[tag] if tag in seated else self._seat(tag) for tag in view.tags.tolist()])
        actions = np.empty(len(view), np.int64)
        for number in np.unique(numbers).tolist():
            rows = np.flatnonzero(numbers == number)
            actions[rows] = self._members.get(number, self._baseline).act(view[rows])
        return actions
