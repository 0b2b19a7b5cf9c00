"""Time an agent's thinking in CPU seconds, leaving out compilation."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Any

from numba.core import event

from ...agents import Agent


class _Compiling(threading.local):
    """What this thread has spent holding numba's lock, under which it compiles or reads its cache."""

    seconds = 0.0
    depth = 0
    since = 0.0


_compiling = _Compiling()


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        if _compiling.depth == 0:
            _compiling.since = time.thread_time()
        _compiling.depth += 1

    def on_end(self, _: Any) -> None:
        if _compiling.depth == 1:
            _compiling.seconds += time.thread_time() - _compiling.since
        _compiling.depth = max(_compiling.depth - 1, 0)


event.register("numba:compiler_lock", _Listener())


class Clock:
    def __init__(self, agent: Agent) -> None:
        # The thread's own clock ignores the pieces that run beside it, but would miss an agent's threads.
        threads = getattr(agent, "threads", 1)
        self._now = time.process_time if isinstance(threads, int) and threads > 1 else time.thread_time
        self.seconds = 0.0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        start = self._now() - _compiling.seconds
        try:
            yield
        finally:
            self.seconds += max(self._now() - _compiling.seconds - start, 0)
