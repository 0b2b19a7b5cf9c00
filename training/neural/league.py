"""The learner's opponents in self-play."""

import dataclasses
from collections.abc import Callable, Mapping

import numpy as np

from ... import agents
from ...agents.loading import parse
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.states import States
from ...envs.engine.view import Actor, View
from ..trainer import Setup
from .settings import PpoSettings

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


def _baseline(spec: str, setup: Setup) -> Actor:
    parsed = parse(spec)
    # A run stores its settings, so resuming a stranger's must not import their code.
    if parsed.kind == "class" or "module" in parsed.options:
        raise ValueError(f"baseline must be a built-in agent, a run's folder or weights, not {spec!r:.60}")
    if parsed.kind == "built-in" and parsed.place == "llm":  # nor send a key to their server
        raise ValueError(
            "baseline cannot be a language model: give one to training.Collector as its opponent"
        )
    agent = agents.load(spec, setup.seed, threads=setup.threads)
    if agent.clairvoyant:
        raise ValueError(f"baseline must not see the future, as {spec} does")
    agent.act(View(States.lanes(setup.game, 1, setup.seed)))  # one that cannot play this game fails now
    return agent


class SnapshotLeague(League):
    """A league of a learner's latest weights. `current` gives them, and `play` makes their player."""

    def __init__(
        self,
        setup: Setup,
        settings: PpoSettings,
        baseline_share: float,
        current: Callable[[], Weights],
        play: Callable[[Weights], Actor],
    ) -> None:
        super().__init__(_baseline(settings.baseline, setup), baseline_share)
        self._size, self._every = settings.snapshots, settings.snapshot_every
        self._current, self._play = current, play
        self._snapshots: list[Weights] = []  # the oldest first
        self._rivals: list[Actor] = []  # their players, once games are under way
        self._updates: int | None = None  # at the last refresh

    def simplest(self) -> Actor:
        """An actor that plays as this league does: the baseline itself, if no game meets a snapshot."""
        return self if self._size and self._baseline_share < 1 else self._baseline

    def _filled(self) -> list[Weights]:
        self._snapshots = self._snapshots or [self._current()] * self._size
        return self._snapshots

    def refresh(self, updates: int, running: Callable[[], Array]) -> None:
        """Call this before each rollout. `running` gives the tags of the games that are under way."""
        due, self._updates = updates % self._every == 0 and updates != self._updates, updates
        if self._size and due:
            self._snapshots, self._rivals = [*self._filled()[1:], self._current()], self._rivals[1:]
        if due or len(self._rivals) < self._size:
            self._rivals += map(self._play, self._filled()[len(self._rivals) :])
            self.renew(self._rivals, running())

    def state(self) -> dict[str, Array]:
        pool = self._filled()
        names = pool[0].arrays if pool else ()
        return {f"snapshots/{name}": np.stack([each.arrays[name] for each in pool]) for name in names}

    def restore(self, state: Mapping[str, Array]) -> None:
        self._rivals, self._updates = [], None
        self._snapshots = [
            dataclasses.replace(old, arrays={name: state[f"snapshots/{name}"][index] for name in old.arrays})
            for index, old in enumerate(self._filled())
        ]
