"""Share a kernel's rows between threads.

Kernels release the GIL, so plain threads run them at once. Unlike numba's own parallel loops, this
needs no second compile, survives a fork, and may be used from several threads.
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from .checks import whole_number

MAX_THREADS = 1024


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument. None means every core."""
    return available_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="meadowgym")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def run_rows(kernel: Callable[..., Any], rows: int, threads: int, grain: int, *args: Any) -> None:
    """Call `kernel(start, stop, *args)` over `rows` rows, giving each thread at least `grain` of them."""
    parts = min(threads, rows // grain)
    if parts <= 1:
        kernel(0, rows, *args)
        return
    edges = [rows * part // parts for part in range(parts + 1)]
    others = [_pool().submit(kernel, edges[part], edges[part + 1], *args) for part in range(1, parts)]
    try:
        kernel(0, edges[1], *args)
    finally:
        wait(others)
    for other in others:
        other.result()
