"""Import a user's agent or network, so that it runs the code that its files hold now.

Python keeps one module of a name, but `old/agent.py` and `new/agent.py` may each have a `strategy.py` beside
them. The first to be imported keeps the name. The other has it only while its own file or constructor runs.
"""

import contextlib
import hashlib
import importlib
import importlib.util
import os
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from ..envs.util.checks import listing
from .sources import Sources, current_location, is_users, location

Modules = dict[str, ModuleType]

_lock = threading.RLock()  # an arena loads agents from several threads
_imported: dict[str, Sources] = {}  # by the name of each module that a spec has named
_set_aside: defaultdict[Path, Modules] = defaultdict(dict)  # a folder's modules whose names others have


def _search_in(folder: Path) -> None:
    """Let imports find a folder's modules, without hiding any that is installed."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _take(modules: Modules, tops: Collection[str]) -> Modules:
    """Remove these top-level modules with their submodules, and return them."""
    return {name: modules.pop(name) for name in list(modules) if name.partition(".")[0] in tops}


def _forget_edited() -> None:
    """Drop all the modules of an agent that has an edited file, so that they are imported again."""
    for name, sources in list(_imported.items()):
        if not (edited := sources.edited()):
            continue
        del _imported[name]
        if name == "__main__":  # it is running, and keeps the modules that it has
            continue
        sys.modules.pop(name, None)
        for modules in (sys.modules, *_set_aside.values()):
            specs = {top: getattr(modules.get(top), "__spec__", None) for top in sources.roots}
            _take(modules, [top for top, root in sources.roots.items() if location(specs[top]) == root])
        for path in edited:  # bytecode is trusted if the edit kept the file's size and its second
            with contextlib.suppress(OSError):
                Path(importlib.util.cache_from_source(path)).unlink()


class _Siblings:
    """Finds the modules of a folder whose names would otherwise lead to other code of the user's."""

    def __init__(self, folder: Path) -> None:
        self.specs: dict[str, ModuleSpec] = {}
        for name in filter(str.isidentifier, {path.name.partition(".")[0] for path in folder.iterdir()}):
            spec = PathFinder.find_spec(name, [str(folder)])
            other = current_location(name) if spec else None
            if spec is None or other is None or other == location(spec) or not is_users(name, other):
                continue
            if spec.has_location:
                self.specs[name] = spec
            elif other.is_dir() and not (other / "__init__.py").exists():  # both are plain folders
                spec.submodule_search_locations = [str(folder / name)]
                self.specs[name] = spec

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return self.specs.get(name)


@contextlib.contextmanager
def own_imports(place: str) -> Iterator[Collection[str]]:
    """In this block, imports find a Python file's own siblings. It yields the names that they displace."""
    with _lock:
        if not place.endswith(".py"):
            _search_in(Path.cwd())
            yield ()
            return
        folder = Path(place).resolve().parent
        _search_in(folder)
        finder = _Siblings(folder)
        displaced = _take(sys.modules, finder.specs)
        sys.modules.update(_take(_set_aside[folder], finder.specs))
        sys.meta_path.insert(0, finder)
        try:
            yield finder.specs
        finally:
            sys.meta_path.remove(finder)
            _set_aside[folder].update(_take(sys.modules, finder.specs))
            sys.modules.update(displaced)


def _refuse_mixing(sources: Sources, displaced: Collection[str], added_folders: list[str]) -> None:
    """The two cases in which an import would still lead to another agent's module."""
    for each in (sources, *_imported.values()):
        if late := sorted(each.in_functions.intersection(displaced)):
            raise ImportError(
                f"there are two modules called {late[0]}: rename one, or have {next(iter(each.texts))} and "
                "its modules import it at the top of a file, and not inside a function"
            )
    for name, root in sources.roots.items():
        meant = PathFinder.find_spec(name, added_folders)
        if name not in displaced and meant and meant.has_location and location(meant) != root:
            raise ImportError(
                f"{location(meant)} has the name of {root}, which is in use: rename one of them"
            )


def _run_file(name: str, path: Path, displaced: Collection[str]) -> None:
    search_path, sources = list(sys.path), Sources()
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        try:
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        finally:  # a run that fails may still have imported its siblings
            sources.add_file(path)
            _imported[name] = sources
        _refuse_mixing(sources, displaced, list(Counter(sys.path) - Counter(search_path)))
    except BaseException:
        del sys.modules[name]
        sys.path[:] = search_path
        sources.in_functions.clear()  # it will never play
        raise


def _import_module(name: str) -> None:
    try:
        importlib.import_module(name)
    finally:
        if name not in _imported:
            _imported[name] = Sources()
            _imported[name].add_module(name)


def _load(place: str) -> tuple[ModuleType, Sources]:
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise ValueError(f"there is no file {place}")
    try:
        with _lock:
            _forget_edited()
            with own_imports(place) as displaced:
                if is_file:  # named by its place, so that two files called agent.py never clash
                    path = Path(place).resolve()
                    name = f"meadowgym_user_{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"
                    if name not in sys.modules:
                        _run_file(name, path, displaced)
                else:
                    _import_module(name := place)
                return sys.modules[name], _imported[name]
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {place}: {type(error).__name__}: {error}") from error


def sources_of(place: str) -> Sources:
    """Import a Python file, or a module that is installed or in the working folder, and list its code."""
    return _load(place)[1]


def find_class(place: str, name: str) -> Any:
    """Call it within `own_imports(place)`, as a constructor may import or unpickle too."""
    module = _load(place)[0]
    found = getattr(module, name, None)
    if not callable(found):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise ValueError(f"{place} has no class {name!r:.60}; it has {listing(classes) or 'none'}")
    return found
