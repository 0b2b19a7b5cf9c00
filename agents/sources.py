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
from typing import NamedTuple

_INSTALLED = {"site-packages", "dist-packages"}
_OURS = __name__.partition(".")[0]


class _Import(NamedTuple):
    name: str  # with leading dots if it is relative. Its last part may be an attribute, not a module
    in_function: bool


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
def _imports(source: bytes) -> list[_Import]:
    def walk(node: ast.AST, in_function: bool) -> Iterator[_Import]:
        if isinstance(node, ast.Import):
            yield from (_Import(alias.name, in_function) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = "." * node.level + (f"{node.module}." if node.module else "")
            yield from (_Import(start + alias.name, in_function) for alias in node.names)
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):  # no expression holds a statement
                yield from walk(
                    child, in_function or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
                )

    try:
        return list(walk(ast.parse(source), False))
    except (SyntaxError, ValueError):  # a compiled module, or a fault that importing it reports
        return []


def _files_on_the_way(name: str, root: Path) -> Iterator[tuple[Path, str]]:
    """Each file that `import a.b.c` runs, with the package that its relative imports start from."""
    parts, place = name.split("."), root
    for depth, part in enumerate(parts):
        if depth:
            place = place / part if (place / part / "__init__.py").is_file() else _module_in(place, part)
        if place.is_file():
            yield place, ".".join(parts[:depth])
            return
        if (place / "__init__.py").is_file():
            yield place / "__init__.py", ".".join(parts[: depth + 1])


def _module_in(folder: Path, name: str) -> Path:
    file = folder / f"{name}.py"
    return file if file.is_file() else folder / name


@dataclass
class Sources:
    """A module's file, and those of the user's own modules that it imports, directly or not."""

    texts: dict[Path, bytes] = field(default_factory=dict)
    roots: dict[str, Path] = field(default_factory=dict)  # the top-level modules and packages among them
    in_functions: set[str] = field(default_factory=set)  # the roots that are imported inside a function

    def add_file(self, path: Path, package: str = "") -> None:
        if path in self.texts:
            return
        self.texts[path] = path.read_bytes()
        for name, in_function in _imports(self.texts[path]):
            with contextlib.suppress(ImportError):  # a relative import outside a package
                self._follow(importlib.util.resolve_name(name, package), in_function)

    def add_module(self, name: str) -> None:
        """The package that a spec names is followed even if it is installed."""
        top = name.partition(".")[0]
        if top == "__main__":
            if (script := Path(getattr(sys.modules[top], "__file__", ""))).is_file():
                self.add_file(script)
        elif top.isidentifier() and top != _OURS and (root := current_location(top)):
            self.roots[top] = root
            self._follow(name, False)

    def _follow(self, name: str, in_function: bool) -> None:
        top = name.partition(".")[0]
        if top not in self.roots:
            if not (root := current_location(top)) or not is_users(top, root):
                return
            self.roots[top] = root
        if in_function:
            self.in_functions.add(top)
        for path, package in _files_on_the_way(name, self.roots[top]):
            self.add_file(path, package)

    @property
    def digest(self) -> str:
        """Of the texts alone, so that a copy of them on another machine has the same."""
        return hashlib.sha256(repr(list(self.texts.values())).encode()).hexdigest()

    def edited(self) -> list[Path]:
        """The files that no longer hold what they did."""
        return [path for path, text in self.texts.items() if not path.is_file() or path.read_bytes() != text]
