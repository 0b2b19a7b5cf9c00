"""Share a kernel's rows between threads.

Kernels release the GIL, so plain threads run them at once. Unlike numba's own parallel loops, this
needs no second compile, survives a fork, and may be used from several threads.
"""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from .checks import whole_number

MAX_THREADS = 1024
LIGHT_GRAIN = 8192  # the fewest rows that repay waking a thread, where a row takes a few nanoseconds


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument. None means every core."""
    return available_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)


class _Worker:
    """A thread that runs one call at a time. It hands over in a third of an executor's time."""

    def __init__(self) -> None:
        self.calls: SimpleQueue[tuple[Callable[..., Any], tuple[Any, ...]]] = SimpleQueue()
        self.answers: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._serve, name="meadowgym", daemon=True).start()

    def _serve(self) -> None:
        while True:
            self.answers.put(_attempt(*self.calls.get()))


def _attempt(kernel: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    try:
        return kernel(*args)
    except BaseException as error:  # raised again in the caller's thread
        return error


_idle: list[_Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a child inherits no threads


def _hire() -> _Worker:
    try:
        return _idle.pop()
    except IndexError:
        return _Worker()


def run_rows(kernel: Callable[..., Any], rows: int, threads: int, grain: int, *args: Any) -> list[Any]:
    """Call `kernel(start, stop, *args)` over `rows` rows, giving each thread at least `grain` of them.

    Return what each call returned, in the order of the rows.
    """
    parts = min(threads, rows // grain)
    if parts <= 1:
        return [kernel(0, rows, *args)]
    workers = [_hire() for _ in range(1, parts)]
    for part, worker in enumerate(workers, 1):
        worker.calls.put((kernel, (rows * part // parts, rows * (part + 1) // parts, *args)))
    answers = [_attempt(kernel, (0, rows // parts, *args))]
    answers += [worker.answers.get() for worker in workers]
    _idle.extend(reversed(workers))  # so that each gets the same rows next time, still in its cache
    for answer in answers:
        if isinstance(answer, BaseException):
            raise answer
    return answers
