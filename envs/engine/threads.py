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

import loky

from ..compiler.interrupts import context_until
from ..compiler.spin_wait import glances_in, new_bell, watch
from ..util.checks import whole_number

MAX_THREADS = 1024
LIGHT_GRAIN = 8192  # the fewest rows that repay waking a thread, where a row takes a few nanoseconds
# Waking a sleeping thread can take longer than a small batch's step. So each side watches a bell for a
# moment before it sleeps, and then leaves the ringer time to let go of the GIL. In seconds:
_PATIENCE, _AFTER_CALL, _AFTER_ANSWER = 100e-6, 6e-6, 2e-6
_ADAPTING = 0.2  # the weight of the latest call in a speed


def available_cores() -> int:
    """Within this process's affinity, and a container's CPU quota."""
    return int(loky.cpu_count())


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument. None means every core."""
    return available_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)


class _Part:
    """Some of the rows. The first thread that comes runs them, and any other waits for it."""

    def __init__(
        self, kernel: Callable[..., Any], args: tuple[Any, ...], errors: list[BaseException]
    ) -> None:
        # An iterator, so that no Ctrl-C can come between taking the call, making it and keeping its result.
        self._call, self._lock, self._errors = itertools.starmap(kernel, [args]), threading.Lock(), errors
        self.result: list[Any] = []
        self.answered, self.ended_at = new_bell(), 0.0

    def run(self) -> None:
        with self._lock:
            try:
                self.result.extend(self._call)
            except BaseException as error:  # raised again in the caller's thread
                self._errors.append(error)
            self.ended_at = self.ended_at or perf_counter()
        self.answered[0] = True


class _Worker:
    def __init__(self) -> None:
        self._parts: SimpleQueue[_Part] = SimpleQueue()
        self._called, self._waits = new_bell(), (glances_in(_PATIENCE), glances_in(_AFTER_CALL))
        threading.Thread(target=self._serve, name="meadowgym", daemon=True).start()

    def call(self, part: _Part) -> None:
        self._parts.put(part)
        self._called[0] = True

    def _serve(self) -> None:
        while True:
            self._parts.get().run()
            self._called[0] = not self._parts.empty()
            watch(self._called, 1, *self._waits)


_workers: list[_Worker] = []  # each gets the same rows every time, which are still in its cache
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_workers.clear)  # a child inherits no threads


def _share(parts: list[_Part], errors: list[BaseException]) -> None:
    while len(_workers) < len(parts) - 1:
        _workers.append(_Worker())
    for worker, part in zip(_workers, parts[1:], strict=False):
        worker.call(part)
    for part in parts:
        if not part.ended_at and part is not parts[0]:
            watch(part.answered, 1, glances_in(_PATIENCE), glances_in(_AFTER_ANSWER))
        if not part.ended_at:
            part.run()
        if errors:
            raise errors[0]


def _run_parts(parts: list[_Part], errors: list[BaseException]) -> list[Any]:
    try:
        _share(parts, errors)
    except BaseException as error:
        errors.append(error)
        for part in parts:
            part.run()
        raise
    return [part.result[0] for part in parts]


def _compile(kernel: Callable[..., Any], args: tuple[Any, ...]) -> None:
    """On the caller's thread, where Ctrl-C can end it."""
    if hasattr(kernel, "py_func"):
        kernel(0, 0, *args)


def run_rows(kernel: Callable[..., Any], rows: int, threads: int, grain: int, *args: Any) -> list[Any]:
    """Call `kernel(start, stop, *args)` over `rows` rows, giving each thread at least `grain` of them.

    Return what each call returned, in the order of the rows. An error or Ctrl-C is raised once every
    call has ended, so all the rows are done or none, unless the kernel heeds interrupts.
    """
    count = min(threads, rows // grain)
    if count <= 1:
        return [kernel(0, rows, *args)]
    _compile(kernel, args)
    errors: list[BaseException] = []
    parts = [
        # An error in any part stops the long work of the others.
        _Part(
            context_until(errors.__len__).run,
            (kernel, rows * n // count, rows * (n + 1) // count, *args),
            errors,
        )
        for n in range(count)
    ]
    return _run_parts(parts, errors)


class Balancer:
    """`run_rows` for short calls that recur on the same rows, with arguments of the same types.

    Cores differ in speed, so it gives the quick ones more rows. Light calls follow the heavy ones' cuts,
    and so find their rows in the core's cache.
    """

    def __init__(self) -> None:
        self._speeds: list[float] = []  # of each part, in rows a second
        self._compiled: set[str] = set()

    def run_rows(
        self, kernel: Callable[..., Any], rows: int, threads: int, grain: int, *args: Any
    ) -> list[Any]:
        count = min(threads, rows // grain)
        if count <= 1:
            return [kernel(0, rows, *args)]
        if kernel.__name__ not in self._compiled:
            _compile(kernel, args)
            self._compiled.add(kernel.__name__)
        if len(self._speeds) < count:
            self._speeds = [1.0] * count
        sums = [0.0, *itertools.accumulate(self._speeds[:count])]
        # Every part keeps a row, so that its speed is still measured.
        cuts = [index + round((rows - count) * below / sums[-1]) for index, below in enumerate(sums)]
        errors: list[BaseException] = []
        parts = [_Part(kernel, span + args, errors) for span in itertools.pairwise(cuts)]
        start = perf_counter()
        results = _run_parts(parts, errors)
        if grain < LIGHT_GRAIN:  # a light call is too short to tell a core's speed
            for index, part in enumerate(parts):
                speed = (cuts[index + 1] - cuts[index]) / (part.ended_at - start)
                self._speeds[index] += _ADAPTING * (speed - self._speeds[index])
        return results
