"""Ctrl-C, and the event that stands for it on other threads, end a kernel."""

import contextlib
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from meadowgym.envs.compiler.interrupts import heed_interrupts, stopped_by
from meadowgym.envs.compiler.jit import kernel


@kernel
def _count_to(limit, reached):
    for count in range(limit):
        reached[0] = count
        heed_interrupts(count, 1024)


def test_an_event_ends_a_kernel_on_its_own_thread_and_in_its_own_block():
    event, reached = threading.Event(), np.zeros(1, int)
    with stopped_by(event):
        _count_to(5000, reached)
        event.set()
        with ThreadPoolExecutor(1) as other:
            other.submit(_count_to, 5000, reached).result()
        with pytest.raises(KeyboardInterrupt):
            _count_to(5000, reached)
    assert reached == 1023
    _count_to(5000, reached)
    assert reached == 4999


def test_a_signals_handler_runs_inside_a_kernel():
    limit, reached = 2**36, np.zeros(1, int)

    def press_once_begun():
        while not reached[0]:
            pass
        signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        threading.Thread(target=press_once_begun).start()
        _count_to(limit, reached)
    signal.signal(signal.SIGINT, usual)
    assert 0 < reached < limit - 1
