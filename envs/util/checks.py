"""Checks on what callers pass in. Each error names the cause and the valid values."""

import contextlib
import functools
import inspect
import os
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

MAX_SEED = 2**63 - 1
MAX_GAMES = 2**22  # in one batch
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def listing(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r:.60}")
    return int(value)


def real_number(name: str, value: object, low: float, high: float) -> float:
    real = isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)
    if not real or not low <= value <= high:  # type: ignore[operator]
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r:.60}")
    return float(value)  # type: ignore[arg-type]


@functools.cache
def machine_memory() -> int | None:
    """In bytes, where the system says. A container may be allowed less than its machine has."""
    limits = []
    with contextlib.suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for file in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # "max" means none
            limits.append(int(Path(file).read_bytes()))
    return min(limits, default=None)


def games_that_fit(games: int, bytes_each: int) -> int:
    """The system may grant more memory than it has, and kill the process that then uses it."""
    needed, memory = whole_number("games", games, 0, MAX_GAMES) * bytes_each, machine_memory()
    if memory is not None and needed > memory:
        raise ValueError(
            f"{games:,} games need {needed / 2**30:.1f} GiB, and this machine has {memory / 2**30:.1f} GiB"
        )
    return games


def seed_number(seed: object) -> int:
    return whole_number("seed", seed, 0, MAX_SEED)


def one_of(name: str, value: object, valid: Collection[str]) -> str:
    if not isinstance(value, str) or value not in valid:
        raise ValueError(f"{name} must be one of {listing(valid)}, not {value!r:.60}")
    return value


def is_function(value: object) -> TypeGuard[Callable[..., Any]]:
    """Unlike `callable`, this leaves out classes and objects such as torch modules."""
    return inspect.isroutine(value) or isinstance(value, functools.partial)


def is_cuda(device: object) -> bool:
    """Whether this is torch's name for an NVIDIA GPU, or that `torch.device`."""
    return re.fullmatch(r"cuda(:[0-9]+)?", str(device)) is not None


def games_on_gpu(device: object) -> bool:
    """Refuse a device on which the games cannot run."""
    if not is_cuda(device) and str(device) != "cpu":
        raise ValueError(f"device must be cpu, cuda or cuda:N, not {device!r:.60}")
    return is_cuda(device)


def sequence(name: str, value: object, what: str) -> list[Any]:
    if not isinstance(value, list | tuple | np.ndarray | range) or getattr(value, "ndim", 1) == 0:
        raise ValueError(f"{name} must be a list of {what}, not {value!r:.60}")
    return list(value)


def integer_array(name: str, values: object, length: int) -> NDArray[np.int64]:
    """`values` as the one array type that kernels take: contiguous, writable int64."""
    array = np.asarray(values)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{name} must have an integer dtype, not {array.dtype}")
    if array.shape != (length,):
        raise ValueError(f"{name} must have shape ({length},), one for each game, not {array.shape}")
    return array if array.dtype == np.int64 and array.flags.carray else array.astype(np.int64, order="C")
