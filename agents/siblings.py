"""Let two agents each have a module of the same name.

Python keeps one module of a name, but `old/agent.py` and `new/agent.py` may each have a `strategy.py` beside
them. The first to be found keeps the name. The other has it only while its own agent's code runs, so such
agents take turns under a lock. Agents that share no names are left alone.
"""

import contextlib
import importlib
import sys
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from .sources import current_location, is_users, location

Modules = dict[str, ModuleType]

IMPORT_LOCK = threading.RLock()  # an arena loads agents from several threads
_set_aside: defaultdict[Path, Modules] = defaultdict(dict)  # a folder's modules whose names others have
_added_folders: set[Path] = set()  # to sys.path, for the files in them
_displaced_folders: set[Path] = set()  # whose modules give way to another folder's at times


def _take(modules: Modules, tops: Collection[str]) -> Modules:
    """Remove these top-level modules with their submodules, and return them."""
    names = [top for top in tops if top in modules]
    if packages := tuple(f"{name}." for name in names if hasattr(modules[name], "__path__")):
        names += [name for name in list(modules) if name.startswith(packages)]
    return {name: modules.pop(name) for name in names}


def forget(roots: dict[str, Path]) -> None:
    """Drop the top-level modules that have these names and locations, so that they are imported again."""
    for modules in (sys.modules, *_set_aside.values()):
        specs = {top: getattr(modules.get(top), "__spec__", None) for top in roots}
        _take(modules, [top for top, root in roots.items() if location(specs[top]) == root])


def _is_namespace_package(path: Path) -> bool:
    """Python takes any folder without `__init__.py` for one, but most hold only data."""
    has_code = any(path.glob("*.py")) or any(path.glob("*/*.py"))
    return has_code and not (path / "__init__.py").exists()


class Siblings:
    """The modules beside a Python file or, for a module's name, in the working folder.

    It is also a finder for `sys.meta_path`, of those whose names would lead to other code of the user's.
    """

    def __init__(self, place: str) -> None:
        file = Path(place).resolve() if place.endswith(".py") else None
        self._folder = file.parent if file else Path.cwd()
        self.shadowed: dict[str, ModuleSpec] = {}
        with IMPORT_LOCK:
            if str(self._folder) not in sys.path:  # at the end, so that it hides no library
                sys.path.append(str(self._folder))
                _added_folders.add(self._folder)
            importlib.invalidate_caches()
            names = {path.name.partition(".")[0] for path in self._folder.iterdir() if path != file}
            for name in filter(str.isidentifier, names - {"__init__"}):
                self._note_if_shadowed(name, only_by_agents=file is None)

    def _note_if_shadowed(self, name: str, only_by_agents: bool) -> None:
        spec = PathFinder.find_spec(name, [str(self._folder)])
        other = current_location(name) if spec else None
        if spec is None or other is None or other == location(spec) or not is_users(name, other):
            return
        if only_by_agents and other.parent not in _added_folders:
            return
        if not spec.has_location:
            if not (_is_namespace_package(other) and _is_namespace_package(self._folder / name)):
                return
            spec.submodule_search_locations = [str(self._folder / name)]
        self.shadowed[name] = spec
        _displaced_folders.add(other.parent)

    @property
    def share_a_name(self) -> bool:
        return bool(self.shadowed) or self._folder in _displaced_folders

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return self.shadowed.get(name)

    @contextlib.contextmanager
    def in_place(self) -> Iterator[None]:
        """In this block, or this decorated function, imports and pickles find these modules."""
        with IMPORT_LOCK if self.share_a_name else contextlib.nullcontext():
            if not self.shadowed or sys.meta_path[0] is self:
                yield
                return
            displaced = _take(sys.modules, self.shadowed)
            sys.modules.update(_take(_set_aside[self._folder], self.shadowed))
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                _set_aside[self._folder].update(_take(sys.modules, self.shadowed))
                sys.modules.update(displaced)

    def keep_in_place_for(self, player: object, *methods: str) -> None:
        """An agent may import or unpickle in play too."""
        if self.share_a_name:
            for name in methods:
                setattr(player, name, self.in_place()(getattr(player, name)))
