"""Show how far a run of games has got: a bar on a terminal, and a line now and then in a pipe or a log."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from typing import TypeAlias

Advance: TypeAlias = Callable[[int], None]
_SECONDS_A_LINE = 10


def counting(
    title: str | None, games: int, done: int, shown: bool, things: str = "games"
) -> contextlib.AbstractContextManager[Advance]:
    """Gives a function that counts finished games. In a pipe, only a titled run is announced at once."""
    if not shown:
        return contextlib.nullcontext(lambda _: None)
    if sys.stderr.isatty():
        return _bar(title or things.title(), games, done)
    return contextlib.nullcontext(_lines(title, games, done, things))


@contextlib.contextmanager
def _bar(title: str, games: int, done: int) -> Iterator[Advance]:
    from rich import progress
    from rich.console import Console

    columns = title, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=games, completed=done)
        yield lambda more: bar.advance(task, more)


def _lines(title: str | None, games: int, done: int, things: str) -> Advance:
    due = 0.0 if title else time.monotonic() + _SECONDS_A_LINE

    def advance(more: int) -> None:
        nonlocal done, due
        done += more
        if time.monotonic() >= due:
            print(f"{title or 'Playing'}: {done:,} of {games:,} {things}", file=sys.stderr, flush=True)
            due = time.monotonic() + _SECONDS_A_LINE

    advance(0)
    return advance
