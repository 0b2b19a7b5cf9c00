"""Keep two long jobs from writing to one folder. It stands apart, as filelock is slow to import."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock


@contextlib.contextmanager
def exclusive_use(folder: Path, refusal: str) -> Iterator[None]:
    """Hold a folder's lock, or raise `ValueError(refusal)` at once if another job has it."""
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(refusal) from None
    try:
        yield
    finally:
        lock.release()
