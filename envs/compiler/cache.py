"""A disk cache for compiled functions.

numba's own cache watches one file a function, so it runs old rules after an edit elsewhere, and its
index can mix up signatures when several processes write at once. Here an entry is one file, written
atomically and named by the function's fingerprint.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.compiler import CompileResult, compile_result

from ..util.files import replacing
from .fingerprints import digest
from .pipeline import RuleLibrary, target

KEPT_VERSIONS = 3  # of each function, so that switching between installs does not recompile
_GRACE_SECONDS = 24 * 3600  # newer ones stay too, as several branches may be in use
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(os.environ.get("MEADOWGYM_CACHE_DIR") or platformdirs.user_cache_dir("meadowgym"))


def _checksum(payload: bytes) -> bytes:
    return hashlib.sha256(payload).digest()


class KernelCache:
    """Stands in for a dispatcher's cache. Without a usable folder, the function runs uncached."""

    def __init__(self, function: Any, fingerprint: Callable[[Any, Any], str]) -> None:
        self._function, self._fingerprint = function, fingerprint

    @property
    def cache_path(self) -> str:
        return str(cache_folder())

    def _path(self, signature: Any, codegen: Any) -> Path:
        libraries = numba.__version__, llvmlite.__version__, np.__version__
        settings = numba.config.BOUNDSCHECK, numba.config.OPT, numba.config.DEBUGINFO_DEFAULT
        variant = digest(str(signature), sys.version, libraries, target(codegen), settings)
        name = f"{self._function.__module__}.{self._function.__name__}"
        return cache_folder() / f"{name}-{variant}-{self._fingerprint(self._function, signature)}.nbc"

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
        self._save(self._path(signature, compiled.codegen), self._pack(compiled))

    def _save(self, path: Path, packed: Any) -> None:
        payload = serialize.dumps(packed)
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with replacing(path, rescue=False) as draft:
                draft.write_bytes(_checksum(payload) + payload)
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


class PtxCache(KernelCache):
    """Keeps a GPU kernel's PTX."""

    def _path(self, signature: Any, codegen: Any) -> Path:
        path = super()._path(signature, codegen)
        return path.with_name(f"ptx-{path.name}")  # its rule's entry has the plain name

    def _unpack(self, context: Any, payload: Any) -> Any:
        return payload

    def save_ptx(self, signature: Any, codegen: Any, ptx: str) -> None:
        self._save(self._path(signature, codegen), ptx)


def _prune(newest: Path) -> None:
    versions = newest.parent.glob(newest.name.rsplit("-", 1)[0] + "-*.nbc")
    for old in sorted(versions, key=lambda path: path.stat().st_mtime)[:-KEPT_VERSIONS]:
        if time.time() - old.stat().st_mtime > _GRACE_SECONDS:
            old.unlink()
