"""Play the pieces of matches on this machine's cores or on Ray, saving each as it finishes."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeAlias

from ...envs.engine.threads import thread_count
from ...envs.util.extras import require
from ...envs.util.files import PathLike
from .matches import Match, Played, play
from .shards import Store, cut, is_portable

MAX_SIZE = 20
Finished: TypeAlias = Generator[tuple[int, Played], None, None]  # each piece's number and games, in any order


def checked_size(size: object) -> float:
    """Check a factor on the number of games that a study or a leaderboard plays."""
    if isinstance(size, bool) or not isinstance(size, int | float) or not 0 < size <= MAX_SIZE:
        raise ValueError(f"size must be a number above 0 and at most {MAX_SIZE}, not {size!r:.60}")
    return float(size)


def _in_turn(pieces: Sequence[Match]) -> Finished:
    yield from enumerate(map(play, pieces))


def _on_threads(pieces: Sequence[Match], threads: int) -> Finished:
    stop = threading.Event()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="meadowgym-arena")
    try:
        numbers = {pool.submit(play, piece, stop): number for number, piece in enumerate(pieces)}
        for future in as_completed(numbers):
            yield numbers[future], future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _progress_bar(games: int, done: int, shown: bool, title: str) -> Iterator[Callable[[int], None]]:
    if not shown:
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=games, completed=done)
        yield lambda more: bar.advance(task, more)


class Runner:
    """Where games are played and kept. No setting here changes a result."""

    def __init__(
        self,
        threads: int | None = None,
        ray: str | None = None,
        pieces: PathLike | None = None,
        progress: bool = False,
    ) -> None:
        self.threads, self._ray, self._progress = thread_count(threads), ray, progress
        if ray is not None:
            require("ray")
        self._store = None if pieces is None else Store(pieces)

    def connected(self) -> contextlib.AbstractContextManager[None]:
        """Keep one connection to Ray, if it is used, for several runs."""
        if self._ray is None:
            return contextlib.nullcontext()
        from .cluster import connected

        return connected(self._ray, self.threads)

    def _play(self, pieces: Sequence[Match]) -> Finished:
        if self._ray is not None and pieces:
            from .cluster import on_ray

            return on_ray(pieces, self._ray, self.threads)
        # A caller's own object may hold state, so only one thread uses it.
        if self.threads == 1 or not all(map(is_portable, pieces)):
            return _in_turn(pieces)
        return _on_threads(pieces, self.threads)

    def run(self, matches: Sequence[Match], title: str = "Games") -> list[Played]:
        if (self._store or self._ray is not None) and not all(map(is_portable, matches)):
            raise ValueError("to save pieces or use Ray, give each agent as a spec, such as file.py:Class")
        cuts = [cut(match) for match in matches]
        pieces = list(itertools.chain.from_iterable(cuts))
        saved = (self._store.get(piece) if self._store else None for piece in pieces)
        results = {number: played for number, played in enumerate(saved) if played is not None}
        missing = [number for number in range(len(pieces)) if number not in results]
        games, done = sum(match.games for match in matches), sum(pieces[number].games for number in results)
        with (
            _progress_bar(games, done, self._progress, title) as advance,
            contextlib.closing(self._play([pieces[number] for number in missing])) as finished,
        ):
            for position, played in finished:
                number = missing[position]
                results[number] = played
                if self._store:
                    self._store.put(pieces[number], played)
                advance(pieces[number].games)
        numbers = itertools.count()
        return [Played.joined([results.pop(next(numbers)) for _ in parts]) for parts in cuts]
