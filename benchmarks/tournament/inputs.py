"""The code and files that an agent's spec stands for, so that a change to them is noticed."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from ...agents.importing import sources_of
from ...agents.loading import parse, seed_folders
from ...agents.policy.module import place_and_class
from ...agents.sources import Sources
from ...agents.weights.files import FILE_NAME

_CLASS_IN_FILE = re.compile(r".+\.py:\w+(:.*)?")


def code_of(text: str) -> list[Sources]:
    """The user's code that a spec names: its class, and any network or other class among its options."""
    spec = parse(text)
    places = [spec.place] * (spec.kind == "class")
    for name, value in spec.options.items():
        is_network = name == "module" and spec.kind != "class"
        if isinstance(value, str) and (is_network or _CLASS_IN_FILE.fullmatch(value)):
            places.append(place_and_class(value)[0])
    return list(map(sources_of, places))


def data_files(text: str) -> list[Path]:
    """The weights that a spec names, and any model among its options."""
    spec = parse(text)
    named = [*spec.options.values(), spec.place if spec.kind == "weights" else None]
    named += map(str, seed_folders(spec).values())
    paths = [path for name in named if isinstance(name, str) for path in (Path(name), Path(name, FILE_NAME))]
    return list(filter(os.path.isfile, paths))  # which, unlike Path's test, takes any text


def _folder_files(text: str) -> list[Path]:
    """Those in any folder that a class's options name."""
    spec = parse(text)
    options = spec.options.values() if spec.kind == "class" else ()
    folders = [Path(name) for name in options if isinstance(name, str) and os.path.isdir(name)]  # noqa: PTH112
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def refuse_unknown_code(text: str) -> None:
    """Pieces are named by the files of the code, so they cannot be saved where other code may be playing."""
    for code in code_of(text):
        if not code.texts and "__main__:" in text:
            raise ValueError(f"to save pieces, put the class of {text} in a file, where edits can be seen")
        for path in code.unverified:
            raise ValueError(f"{path} may have changed since it was imported: restart Python to save pieces")


def inputs_digest(specs: Sequence[str]) -> str:
    """A digest of all that is known to decide how the agents of these specs play."""
    facts: list[object] = []
    for text in specs:
        facts += [code.digest for code in code_of(text)]
        facts += [hashlib.sha256(path.read_bytes()).digest() for path in data_files(text)]
        facts += [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in _folder_files(text)]
    return hashlib.sha256(repr(facts).encode()).hexdigest()
