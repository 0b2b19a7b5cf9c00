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
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.compiler import CompileResult, compile_result

from .pipeline import RuleLibrary

KEPT_VERSIONS = 3  # of each function, so that switching between installs does not recompile
_GRACE_SECONDS = 24 * 3600  # newer ones stay too, as several branches may be in use
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cache_folder() -> Path:
    return Path(os.environ.get("MEADOWGYM_CACHE_DIR") or platformdirs.user_cache_dir("meadowgym"))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def _checksum(payload: bytes) -> bytes:
    return hashlib.sha256(payload).digest()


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


class KernelCache:
    """Stands in for a dispatcher's cache. Without a usable folder, the function runs uncached."""

    def __init__(self, function: Any, modules_for: Callable[[str, Any], Iterable[str]]) -> None:
        self._module = function.__module__
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._modules_for = modules_for
        sources(function.__module__)  # hash the text that was imported, not a later edit

    @property
    def cache_path(self) -> str:
        return str(cache_folder())

    def _path(self, signature: Any, codegen: Any) -> Path:
        toolchain = sys.version, numba.__version__, np.__version__, codegen.magic_tuple()
        variant = _digest(str(signature), toolchain, numba.config.BOUNDSCHECK)
        modules = sorted(self._modules_for(self._module, signature))
        version = _digest([sorted(sources(name).items()) for name in modules])
        return cache_folder() / f"{self._name}-{variant}-{version}.nbc"

    def _pack(self, compiled: Any) -> Any:
        return compiled._reduce()

    def _unpack(self, context: Any, payload: Any) -> Any:
        return CompileResult._rebuild(context, *payload)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            entry = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, payload = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        # Damaged machine code would load without complaint, and then crash or break a rule.
        return self._unpack(context, pickle.loads(payload)) if checksum == _checksum(payload) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # its addresses hold in this process only
            return
        path = self._path(signature, compiled.codegen)
        payload = serialize.dumps(self._pack(compiled))
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                draft = Path(scratch, "entry")
                draft.write_bytes(_checksum(payload) + payload)
                draft.replace(path)
            _prune(path)

    def flush(self) -> None:
        """numba calls this to force a recompile. Entries are named by content, so none is stale."""


class RuleCache(KernelCache):
    """Keeps a rule's LLVM code, so that a new kernel need not translate the rules again."""

    def _pack(self, compiled: Any) -> Any:
        compiled.fndesc.typemap = compiled.fndesc.calltypes = None  # large, and not always picklable
        return compiled.library.bitcode(), compiled.fndesc, compiled.signature

    def _unpack(self, context: Any, payload: Any) -> Any:
        bitcode, description, signature = payload
        library = RuleLibrary.from_bitcode(context.codegen(), bitcode)
        return compile_result(
            target_context=context, library=library, fndesc=description, signature=signature
        )


def _prune(newest: Path) -> None:
    versions = newest.parent.glob(newest.name.rsplit("-", 1)[0] + "-*.nbc")
    for old in sorted(versions, key=lambda path: path.stat().st_mtime)[:-KEPT_VERSIONS]:
        if time.time() - old.stat().st_mtime > _GRACE_SECONDS:
            old.unlink()
