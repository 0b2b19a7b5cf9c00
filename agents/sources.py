"""The Python files that a user's agent or network is made of, found by reading their import statements."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages"}
_OURS = __name__.partition(".")[0]


def location(spec: ModuleSpec | None) -> Path | None:
    """A package's folder, or a module's file."""
    if spec is None:
        return None
    places = [*(spec.submodule_search_locations or ()), *[spec.origin] * spec.has_location]
    return Path(str(places[0])).resolve() if places else None


def current_location(name: str) -> Path | None:
    """Where `import name` would lead now, for a name without dots. Nothing is imported."""
    if name in sys.modules:
        return location(getattr(sys.modules[name], "__spec__", None))
    return location(importlib.util.find_spec(name))


def is_users(name: str, place: Path | None) -> bool:
    """Whether a top-level module is the user's own code, and no part of Python, a library or MeadowGym."""
    ours = name in sys.stdlib_module_names or name in (_OURS, "__main__")
    return place is not None and not ours and _INSTALLED.isdisjoint(place.parts)


@functools.lru_cache(maxsize=1024)
def _imports(source: bytes) -> list[str]:
    """Each name has leading dots if it is relative. Its last part may be an attribute, and no module."""
    names: list[str] = []
    with contextlib.suppress(SyntaxError, ValueError):  # a compiled module, or a fault that importing reports
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                start = "." * node.level + (f"{node.module}." if node.module else "")
                names += [start + alias.name for alias in node.names]
    return names


def _modules_on_the_way(name: str, root: Path) -> Iterator[tuple[str, Path]]:
    """The name and file of each module that `import a.b.c` runs."""
    parts, place = name.split("."), root
    for depth, part in enumerate(parts):
        if depth:
            is_package = (place / part / "__init__.py").is_file() or not (place / f"{part}.py").is_file()
            place = place / (part if is_package else f"{part}.py")
        if (file := place if place.is_file() else place / "__init__.py").is_file():
            yield ".".join(parts[: depth + 1]), file
        if not place.is_dir():
            return


@dataclass
class Sources:
    """A module's file, and those of the user's own modules that it imports, directly or not."""

    texts: dict[Path, bytes] = field(default_factory=dict)
    modules: dict[str, Path] = field(default_factory=dict)  # the files that have a module's name
    roots: dict[str, Path] = field(default_factory=dict)  # the top-level modules and packages among them
    unverified: list[Path] = field(default_factory=list)  # files that may be newer than the code in memory

    def add_file(self, path: Path, package: str = "") -> None:
        if path in self.texts:
            return
        self.texts[path] = path.read_bytes()
        for name in _imports(self.texts[path]):
            with contextlib.suppress(ImportError):  # a relative import outside a package
                self._follow(importlib.util.resolve_name(name, package))

    def add_module(self, name: str) -> None:
        """The package that a spec names is followed even if it is installed."""
        top = name.partition(".")[0]
        if top == "__main__":
            if (script := Path(getattr(sys.modules[top], "__file__", ""))).is_file():
                self.modules[top] = script.resolve()
                self.add_file(self.modules[top], sys.modules[top].__package__ or "")
        elif top.isidentifier() and top != _OURS and (root := current_location(top)):
            self.roots[top] = root
            self._follow(name)

    def _follow(self, name: str) -> None:
        top = name.partition(".")[0]
        if top not in self.roots:
            if not (root := current_location(top)) or not is_users(top, root):
                return
            self.roots[top] = root
        for module, path in _modules_on_the_way(name, self.roots[top]):
            self.modules[module] = path
            self.add_file(path, module if path.name == "__init__.py" else module.rpartition(".")[0])

    @property
    def digest(self) -> str:
        """Of the texts alone, so that a copy of them on another machine has the same."""
        return hashlib.sha256(repr(list(self.texts.values())).encode()).hexdigest()

    def edited(self) -> list[Path]:
        """The files that no longer hold what they did."""
        return [path for path, text in self.texts.items() if not path.is_file() or path.read_bytes() != text]
