"""A disk cache for compiled functions.

numba's own cache watches one file a function, so it runs old rules after an edit elsewhere, and its
index can mix up signatures when several processes write at once. Here an entry is one file, written
atomically and named by a hash of every source that can reach the compiled code.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.compiler import CompileResult

KEPT_VERSIONS = 3  # of each function, so that switching between installs does not recompile
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cache_folder() -> Path:
    return Path(os.environ.get("MEADOWGYM_CACHE_DIR") or platformdirs.user_cache_dir("meadowgym"))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def _imports(module: Any, source: str) -> Iterator[str]:
    """The loaded modules that `source` imports relatively, at its top level."""
    for dots, path, names in _RELATIVE_IMPORT.findall(source):
        package = module.__package__.rsplit(".", len(dots) - 1)[0]
        base = f"{package}.{path}" if path else package
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            yield f"{base}.{name}" if f"{base}.{name}" in sys.modules else base


@functools.cache
def _read(name: str) -> tuple[str, frozenset[str]]:
    module = sys.modules[name]
    source = Path(module.__file__ or "").read_text(encoding="utf-8")
    return _digest(source), frozenset(_imports(module, source)) & sys.modules.keys()


@functools.cache
def sources(name: str) -> dict[str, str]:
    """The hash of module `name` and of each module that it imports relatively, however indirectly."""
    found: dict[str, str] = {}
    waiting = [name]
    while waiting:
        if (module := waiting.pop()) not in found:
            found[module], imports = _read(module)
            waiting.extend(imports)
    return found


class DiskCache:
    """Stands in for a dispatcher's cache. Without a usable folder, the function runs uncached."""

    def __init__(self, function: Any, modules_for: Callable[[Any], Iterable[str]]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._modules_for = modules_for
        sources(function.__module__)  # hash the text that was imported, not a later edit

    @property
    def cache_path(self) -> str:
        return str(cache_folder())

    def _path(self, signature: Any, codegen: Any) -> Path:
        toolchain = sys.version, numba.__version__, np.__version__, codegen.magic_tuple()
        variant = _digest(str(signature), toolchain, numba.config.BOUNDSCHECK)
        version = _digest([sorted(sources(name).items()) for name in sorted(self._modules_for(signature))])
        return cache_folder() / f"{self._name}-{variant}-{version}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            payload = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except Exception:  # a missing or damaged entry only costs a compile
            return None
        return CompileResult._rebuild(context, *payload)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # its addresses hold in this process only
            return
        path = self._path(signature, compiled.codegen)
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                draft = Path(scratch, "entry")
                draft.write_bytes(serialize.dumps(compiled._reduce()))
                draft.replace(path)
            _prune(path)

    def flush(self) -> None:
        """numba calls this to force a recompile. Entries are named by content, so none is stale."""


def _prune(newest: Path) -> None:
    versions = newest.parent.glob(newest.name.rsplit("-", 1)[0] + "-*.nbc")
    for old in sorted(versions, key=lambda path: path.stat().st_mtime)[:-KEPT_VERSIONS]:
        old.unlink()
