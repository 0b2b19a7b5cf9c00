"""Import a user's agent or network, so that it runs the code that its files hold now."""

import contextlib
import hashlib
import importlib
import importlib.util
import os
import sys
import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Any

from ..envs.util.checks import listing
from .siblings import IMPORT_LOCK, Siblings, forget
from .sources import Sources

_STARTED = time.time()
_imported: dict[str, Sources] = {}  # by the name of each module that a spec has named


def _forget_edited() -> None:
    """Drop all the modules of an agent that has an edited file, so that they are imported again."""
    for name, sources in list(_imported.items()):
        if not (edited := sources.edited()):
            continue
        del _imported[name]
        if name == "__main__":  # it is running, and keeps the modules that it has
            continue
        sys.modules.pop(name, None)
        forget(sources.roots)
        for path in edited:  # bytecode is trusted if the edit kept the file's size and its second
            with contextlib.suppress(OSError):
                Path(importlib.util.cache_from_source(path)).unlink()


def _may_be_stale(path: Path) -> bool:
    """Whether a file that the caller imported may have been edited since."""
    bytecode = Path(importlib.util.cache_from_source(path))
    compiled = bytecode.stat().st_mtime if bytecode.exists() else _STARTED
    return path.stat().st_mtime > min(compiled, _STARTED)


def _trace(name: str, file: Path | None, earlier: Collection[str]) -> Sources:
    """`earlier` names the modules that were imported before this one."""
    sources = Sources()
    if file:
        sources.add_file(file)
    else:
        sources.add_module(name)
    known = {path for each in _imported.values() for path in each.texts if path not in each.unverified}
    callers = [path for module, path in sources.modules.items() if module in earlier and path not in known]
    sources.unverified = list(filter(_may_be_stale, callers))
    return sources


def _refuse_mixing(sources: Sources, names: set[str], added_folders: Collection[str]) -> None:
    """Code that adds a folder to `sys.path` still gets any module of that name that was imported before."""
    for name in sources.modules.keys() & (names - {"__main__"}):
        traced, root = sources.modules[name], sources.roots[name.partition(".")[0]]
        added = (Path(folder, traced.relative_to(root.parent)) for folder in added_folders)
        meant = next(filter(Path.is_file, added), traced).resolve()
        used = Path(getattr(sys.modules[name], "__file__", None) or meant).resolve()
        if used != meant:
            raise ImportError(f"{meant} has the name of {used}, which is in use: rename one of them")


def _run(name: str, file: Path | None) -> None:
    if file is None:
        importlib.import_module(name)
        return
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))


def _import(name: str, file: Path | None, siblings: Siblings) -> None:
    search_path, earlier = list(sys.path), set(sys.modules)
    try:
        try:
            _run(name, file)
        finally:  # a run that fails may still have imported its siblings
            sources = _imported[name] = _trace(name, file, earlier)
        _refuse_mixing(sources, earlier - siblings.shadowed.keys(), Counter(sys.path) - Counter(search_path))
    except BaseException:
        if name not in earlier:
            sys.modules.pop(name, None)
        sys.path[:] = search_path
        raise


def _load(place: str) -> tuple[ModuleType, Sources]:
    name, file = place, None
    if place.endswith(".py"):
        if not (file := Path(place).resolve()).is_file():
            raise ValueError(f"there is no file {place}")
        # Named by its place, so that two files called agent.py never clash.
        name = f"meadowgym_user_{hashlib.sha256(os.fsencode(file)).hexdigest()[:16]}"
    try:
        with IMPORT_LOCK:
            _forget_edited()
            with (siblings := Siblings(place)).in_place():
                if name not in sys.modules or name not in _imported:
                    _import(name, file, siblings)
                return sys.modules[name], _imported[name]
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {place}: {type(error).__name__}: {error}") from error


def sources_of(place: str) -> Sources:
    """Import a Python file, or a module that is installed or in the working folder, and list its code."""
    return _load(place)[1]


def find_class(place: str, name: str) -> Any:
    """Call it with its `Siblings` in place, as a constructor may import or unpickle too."""
    module = _load(place)[0]
    found = getattr(module, name, None)
    if not callable(found):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise ValueError(f"{place} has no class {name!r:.60}; it has {listing(classes) or 'none'}")
    return found
