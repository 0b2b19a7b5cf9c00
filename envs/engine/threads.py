"""Share a kernel's rows between threads.

Kernels release the GIL, so plain threads run them at once. Unlike numba's own parallel loops, this
needs no second compile, survives a fork, and may be used from several threads.
"""

import itertools
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from time import perf_counter
from typing import Any

from ..compiler.spin_wait import glances_in, new_bell, watch
from ..util.checks import whole_number

MAX_THREADS = 1024
LIGHT_GRAIN = 8192  # the fewest rows that repay waking a thread, where a row takes a few nanoseconds
_WAITS = 100e-6, 6e-6, 2e-6  # seconds: before sleeping, after a call, and after an answer
_ADAPTING = 0.2  # the weight of the latest call in a speed

_Answer = tuple[Any, float]  # a result or an error, and when it came


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument. None means every core."""
    return available_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)


class _Worker:
    """A thread that runs one call at a time.

    Waking a sleeping thread can take longer than a small batch's step. So each side watches a bell for a
    moment before it sleeps on its queue, and then leaves the ringer time to let go of the GIL.
    """

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[..., Any], tuple[Any, ...]]] = SimpleQueue()
        self._answers: SimpleQueue[Any] = SimpleQueue()
        self._called, self._answered, self._count = new_bell(), new_bell(), 0
        self._patience, self._call_delay, self._answer_delay = map(glances_in, _WAITS)
        threading.Thread(target=self._serve, name="meadowgym", daemon=True).start()

    def call(self, kernel: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self._calls.put((kernel, args))
        self._count += 1
        self._called[0] = self._count

    def answer(self) -> Any:
        if self._answers.empty():
            watch(self._answered, self._count, self._patience, self._answer_delay)
        return self._answers.get()

    def _serve(self) -> None:
        for count in itertools.count(1):
            self._answers.put(_attempt(*self._calls.get()))
            self._answered[0] = count
            watch(self._called, count + 1, self._patience, self._call_delay)


def _attempt(kernel: Callable[..., Any], args: tuple[Any, ...]) -> _Answer:
    try:
        return kernel(*args), perf_counter()
    except BaseException as error:  # raised again in the caller's thread
        return error, perf_counter()


_idle: list[_Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a child inherits no threads


def _hire() -> _Worker:
    try:
        return _idle.pop()
    except IndexError:
        return _Worker()


def _run_parts(kernel: Callable[..., Any], cuts: list[int], args: tuple[Any, ...]) -> list[_Answer]:
    """Run the rows from each cut to the next, the first of them on this thread."""
    workers = [_hire() for _ in cuts[2:]]
    for part, worker in enumerate(workers, 1):
        worker.call(kernel, (cuts[part], cuts[part + 1], *args))
    answers = [_attempt(kernel, (0, cuts[1], *args))]
    answers += [worker.answer() for worker in workers]
    _idle.extend(reversed(workers))  # so that each gets the same rows next time, still in its cache
    for result, _ in answers:
        if isinstance(result, BaseException):
            raise result
    return answers


def run_rows(kernel: Callable[..., Any], rows: int, threads: int, grain: int, *args: Any) -> list[Any]:
    """Call `kernel(start, stop, *args)` over `rows` rows, giving each thread at least `grain` of them.

    Return what each call returned, in the order of the rows.
    """
    parts = min(threads, rows // grain)
    if parts <= 1:
        return [kernel(0, rows, *args)]
    return [
        result for result, _ in _run_parts(kernel, [rows * part // parts for part in range(parts + 1)], args)
    ]


class Balancer:
    """`run_rows` for work that recurs. Cores differ in speed, so it gives the quick ones more rows."""

    def __init__(self) -> None:
        self._speeds: list[float] = []  # of each part, in rows a second

    def run_rows(
        self, kernel: Callable[..., Any], rows: int, threads: int, grain: int, *args: Any
    ) -> list[Any]:
        parts = min(threads, rows // grain)
        if parts <= 1:
            return [kernel(0, rows, *args)]
        if len(self._speeds) != parts:
            self._speeds = [1.0] * parts
        speeds, total = self._speeds, sum(self._speeds)
        # Every part keeps a row, so that its speed is still measured.
        cuts = [part + round((rows - parts) * sum(speeds[:part]) / total) for part in range(parts + 1)]
        start = perf_counter()
        answers = _run_parts(kernel, cuts, args)
        for part, (_, finish) in enumerate(answers):
            speeds[part] += _ADAPTING * ((cuts[part + 1] - cuts[part]) / (finish - start) - speeds[part])
        return [result for result, _ in answers]
