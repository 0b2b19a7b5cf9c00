"""Play the shards of matches on this machine's cores or on Ray, saving each as it finishes."""

import contextlib
import itertools
import threading
import time
from collections.abc import Generator, Sequence
from queue import SimpleQueue
from typing import TypeAlias

from ...envs.compiler.interrupts import stopped_by
from ...envs.engine.threads import thread_count
from ...envs.util.extras import require
from ...envs.util.files import PathLike
from .matches import Match, Played, play
from .progress import counting
from .shards import Store, cut, is_portable

MAX_SIZE = 20
_SECONDS_TO_STOP = 5
Finished: TypeAlias = Generator[tuple[int, Played], None, None]  # each shard's number and games, in any order


def checked_size(size: object) -> float:
    """Check a factor on the number of games that a study or a leaderboard plays."""
    if isinstance(size, bool) or not isinstance(size, int | float) or not 0 < size <= MAX_SIZE:
        raise ValueError(f"size must be a number above 0 and at most {MAX_SIZE}, not {size!r:.60}")
    return float(size)


def local_ray(cores: int | None = None) -> contextlib.AbstractContextManager[str]:
    """A private Ray for a `with` block, which listens on loopback alone and reports to nobody."""
    require("ray")
    from . import cluster

    return cluster.local_ray(thread_count(cores))


def _on_threads(shards: Sequence[Match], threads: int) -> Finished:
    """The threads are daemons, so that Ctrl-C need not wait for an agent that hangs or thinks for long."""
    stop = threading.Event()
    waiting: SimpleQueue[tuple[int, Match] | None] = SimpleQueue()
    answers: SimpleQueue[tuple[int, Played] | BaseException] = SimpleQueue()

    def work() -> None:
        try:
            with stopped_by(stop):
                for number, shard in iter(waiting.get, None):
                    answers.put((number, play(shard)))
        except BaseException as error:
            answers.put(error)

    for job in (*enumerate(shards), *[None] * threads):
        waiting.put(job)
    workers = [threading.Thread(target=work, name="meadowgym-arena", daemon=True) for _ in shards[:threads]]
    try:
        for worker in workers:
            worker.start()
        for _ in shards:
            if isinstance(answer := answers.get(), BaseException):
                stop.set()
                deadline = time.monotonic() + _SECONDS_TO_STOP
                for worker in workers:  # one that is in compiled code when Python exits may abort the process
                    worker.join(max(deadline - time.monotonic(), 0))
                raise answer
            yield answer
    finally:
        stop.set()


class Runner:
    """Where games are played and kept. No setting here changes a result."""

    def __init__(
        self,
        threads: int | None = None,
        ray: str | None = None,
        shards: PathLike | None = None,
        progress: bool = False,
    ) -> None:
        self.threads, self._ray, self._progress = thread_count(threads), ray, progress
        if ray is not None:
            require("ray")
        self._store = None if shards is None else Store(shards)

    def connected(self) -> contextlib.AbstractContextManager[None]:
        """Keep one connection to Ray, if it is used, for several runs."""
        if self._ray is None:
            return contextlib.nullcontext()
        from .cluster import connected

        return connected(self._ray, self.threads)

    def _play(self, shards: Sequence[Match]) -> Finished:
        if self._ray is not None and shards:
            from .cluster import on_ray

            return on_ray(shards, self._ray, self.threads)
        # A caller's own object may hold state, so only one thread uses it.
        if self.threads == 1 or not all(map(is_portable, shards)):
            return ((number, play(shard)) for number, shard in enumerate(shards))
        return _on_threads(shards, self.threads)

    def run(self, matches: Sequence[Match], title: str | None = None) -> list[Played]:
        if (self._store or self._ray is not None) and not all(map(is_portable, matches)):
            raise ValueError("to save pieces or use Ray, give each agent as a spec, such as file.py:Class")
        cuts = [cut(match) for match in matches]
        shards = list(itertools.chain.from_iterable(cuts))
        saved = (self._store.get(shard) if self._store else None for shard in shards)
        results = {number: played for number, played in enumerate(saved) if played is not None}
        missing = [number for number in range(len(shards)) if number not in results]
        games, done = sum(match.games for match in matches), sum(shards[number].games for number in results)
        with (
            counting(title, games, done, self._progress) as advance,
            contextlib.closing(self._play([shards[number] for number in missing])) as finished,
        ):
            for position, played in finished:
                number = missing[position]
                results[number] = played
                if self._store:
                    self._store.put(shards[number], played)
                advance(shards[number].games)
        numbers = itertools.count()
        return [Played.joined([results.pop(next(numbers)) for _ in parts]) for parts in cuts]
