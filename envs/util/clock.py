"""A stopwatch that stands still while numba compiles."""

import threading
import time
from typing import Any, Self

from numba.core import event

_COMPILING = "numba:compiler_lock"  # numba holds it while it compiles or reads its cache
_lock = threading.RLock()
_running: set["Stopwatch"] = set()


class _Relay(event.Listener):  # type: ignore[misc]
    """One listener for all running stopwatches, as numba's list of listeners has no lock."""

    def on_start(self, _: Any, step: int = 1) -> None:
        with _lock:
            for watch in _running:
                if watch._thread in (None, threading.get_ident()):
                    watch._hold(step)

    def on_end(self, _: Any) -> None:
        self.on_start(None, -1)


_relay = _Relay()


class Stopwatch:
    """Adds up the time spent in its `with` blocks. `own_thread` leaves out other threads' CPU time."""

    def __init__(self, own_thread: bool = False) -> None:
        self.seconds = self.cpu_seconds = 0.0
        self._thread = threading.get_ident() if own_thread else None
        self._holds = 0  # reasons to stand still: nested compiles
        self._since = self._now()

    def _now(self) -> tuple[float, float]:
        return time.perf_counter(), time.thread_time() if self._thread else time.process_time()

    def _hold(self, step: int) -> None:
        now = self._now()
        if not self._holds and step > 0:
            self.seconds += now[0] - self._since[0]
            self.cpu_seconds += now[1] - self._since[1]
        self._holds, self._since = max(self._holds + step, 0), now

    def __enter__(self) -> Self:
        with _lock:
            if not _running:
                event.register(_COMPILING, _relay)
            _running.add(self)
            self._holds, self._since = 0, self._now()
        return self

    def __exit__(self, *_: object) -> None:
        with _lock:
            self._hold(1)
            _running.remove(self)
            if not _running:
                event.unregister(_COMPILING, _relay)
