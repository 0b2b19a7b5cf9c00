"""A hash of all that goes into a compiled function: its bytecode, and every value that it reaches by name.

It reads what is in memory, as the compiler does. So it does not matter how a name was imported, or
whether a file has been edited since, and an edit to plain Python recompiles nothing.
"""

import enum
import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np

_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}  # their versions stand for them
_PLAIN = int | float | complex | str | bytes | range | slice | enum.Enum | np.generic | numba.types.Type


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


_COMPILER = digest([path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))])


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _describe(value: Any, names: list[str], reached: list[Any]) -> Any:
    """Plain data that stands for a value. Functions and hooks are only named, and are added to `reached`."""
    if isinstance(value, _PLAIN | np.dtype):
        return repr(value)
    if isinstance(value, np.ndarray):
        return repr(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_varnames, _describe(value.co_consts, names, reached)
    if isinstance(value, tuple | list | dict):
        items = value.items() if isinstance(value, dict) else value
        return getattr(value, "_fields", ()), [_describe(item, names, reached) for item in items]
    if isinstance(value, ModuleType | type):
        if _is_library(value.__module__ if isinstance(value, type) else value.__name__):
            return value.__name__
        used = [(name, vars(value)[name]) for name in (*names, "_fields") if name in vars(value)]
        rest = [name for name in names if name not in vars(value)]  # modules may import one another
        return value.__name__, _describe(used, rest, reached)
    if callable(value) and hasattr(value, "__name__"):
        reached.append(inspect.unwrap(value))  # the Python behind a rule, a kernel or an intrinsic
        return getattr(value, "__module__", ""), value.__name__
    return sorted(map(repr, value)) if isinstance(value, frozenset) else type(value).__name__


@functools.cache
def _own_part(function: Any) -> tuple[str, list[Any]]:
    """The hash of one function, and the functions and hooks that it names."""
    reached: list[Any] = []
    if not inspect.isfunction(function) or _is_library(function.__module__):
        return "", reached
    names = list(dict.fromkeys(_names(function.__code__)))
    # This package is hashed whole, and its globals include tables that grow as games are imported.
    scope = {} if function.__module__.startswith(f"{__package__}.") else function.__globals__
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    named = [scope[name] for name in names if name in scope]
    values = function.__code__, function.__defaults__, vars(function), cells, named
    return digest(function.__module__, function.__qualname__, _describe(values, names, reached)), reached


def fingerprint(function: Any, bodies_of: Callable[[Any], Iterable[Any]]) -> str:
    """`bodies_of` gives the functions that a hook may stand for, and none for anything else."""
    hashes: dict[Any, str] = {}
    waiting = [function]
    while waiting:
        if (found := inspect.unwrap(waiting.pop())) not in hashes:
            hashes[found], reached = _own_part(found)
            waiting += [*reached, *bodies_of(found)]
    return digest(_COMPILER, list(hashes.values()))
