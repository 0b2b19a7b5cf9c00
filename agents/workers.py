"""Do jobs on several threads, which stop together when one of them fails."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Sequence
from queue import SimpleQueue
from typing import TypeVar

from ..envs.compiler.interrupts import stopped_by

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_log = logging.getLogger("meadowgym")


def on_threads(
    work: Callable[[_Job], _Result], jobs: Sequence[_Job], threads: int, seconds_to_stop: float | None
) -> Generator[tuple[int, _Result], None, None]:
    """Each job's number and result, in any order. With one thread, the caller's does the work.

    After a failure, the other jobs have `seconds_to_stop` to notice it, or with None as long as they need,
    also after a first Ctrl-C. That is for jobs whose calls are paid for.
    The threads are daemons, so that Ctrl-C need not wait for an agent that hangs or thinks for long.
    """
    if threads == 1:
        yield from enumerate(map(work, jobs))
        return
    stop = threading.Event()
    waiting: SimpleQueue[tuple[int, _Job] | None] = SimpleQueue()
    answers: SimpleQueue[tuple[int, _Result] | BaseException] = SimpleQueue()

    def worker() -> None:
        try:
            with stopped_by(stop):
                while not stop.is_set() and (job := waiting.get()) is not None:
                    answers.put((job[0], work(job[1])))
        except BaseException as error:
            answers.put(error)

    for job in (*enumerate(jobs), *[None] * threads):
        waiting.put(job)
    workers = [threading.Thread(target=worker, name="meadowgym-arena", daemon=True) for _ in jobs[:threads]]
    try:
        for thread in workers:
            thread.start()
        for _ in jobs:
            if isinstance(answer := answers.get(), BaseException):
                stop.set()
                deadline = None if seconds_to_stop is None else time.monotonic() + seconds_to_stop
                for thread in workers:  # one that is in compiled code when Python exits may abort the process
                    thread.join(None if deadline is None else max(deadline - time.monotonic(), 0))
                raise answer
            yield answer
    except KeyboardInterrupt:
        if seconds_to_stop is None:
            stop.set()
            _log.warning("Waiting for the calls that are under way. Press Ctrl-C again to give them up.")
            for thread in filter(threading.Thread.is_alive, workers):
                thread.join()
        raise
    finally:
        stop.set()
