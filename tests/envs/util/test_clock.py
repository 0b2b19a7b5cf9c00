import threading
import time

import numba
from numba.core import event

from meadowgym.envs.util.clock import Stopwatch


def test_a_threads_stopwatch_leaves_out_compilation_and_other_threads():
    start = time.process_time()
    with Stopwatch(own_thread=True) as own, Stopwatch() as whole:
        numba.njit(lambda x: x + 1)(3)
        other = threading.Thread(target=lambda: sum(range(10**7)))
        other.start()
        other.join()
    assert 0 < 2 * own.cpu_seconds < whole.cpu_seconds < time.process_time() - start


def test_numba_is_listened_to_only_while_a_stopwatch_runs():
    before = list(event._registered["numba:compiler_lock"])
    with Stopwatch():
        assert event._registered["numba:compiler_lock"] != before
    assert event._registered["numba:compiler_lock"] == before
