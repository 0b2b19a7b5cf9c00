"""A stopwatch that stands still while numba compiles."""

import contextlib
import threading
import time
from collections.abc import Iterator

from numba.core import event


class Stopwatch(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self.seconds = self.cpu_seconds = 0.0
        self._holds = 1  # reasons to stand still: nested compiles, on any thread
        self._since = (0.0, 0.0)
        self._lock = threading.Lock()

    def on_start(self, _: object = None) -> None:
        with self._lock:
            self._holds += 1
            if self._holds == 1:
                self.seconds += time.perf_counter() - self._since[0]
                self.cpu_seconds += time.process_time() - self._since[1]

    def on_end(self, _: object = None) -> None:
        with self._lock:
            self._holds -= 1
            self._since = (time.perf_counter(), time.process_time())


@contextlib.contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    watch = Stopwatch()
    with event.install_listener("numba:compiler_lock", watch):
        watch.on_end()
        yield watch
        watch.on_start()
