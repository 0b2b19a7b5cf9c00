"""The decks that a request may name: built in, from the command line, or entered on the page and kept."""

import tempfile
import threading
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from ..envs.drawing.scene import printable
from ..envs.engine.parts import Part
from ..envs.util.checks import one_of, sequence
from ..envs.util.files import replacing
from ..envs.util.formats import at, compact_json, format_number, json_object, parse_json
from ..games import TITLES
from .guides import DeckGuide
from .refusals import Refusal

FORMAT = 1
MAX_DECKS = 100
_NAME_LENGTH = 60

DECK_GUIDE = Part[DeckGuide]("deck_guide")


def _unused(name: str, taken: Container[str]) -> str:
    found, copies = name, 1
    while found in taken:
        copies += 1
        found = f"{name} ({copies})"
    return found


class Decks:
    """`path` is the file of the kept ones. It is read at each use, as another server may share it."""

    def __init__(self, files: Iterable[str], path: Path) -> None:
        self.guide = DECK_GUIDE.of(next(filter(DECK_GUIDE.is_in, TITLES)))
        self._path, self._lock = path, threading.Lock()
        self._given: dict[str, Any] = {name: name for name in self.guide.BUILT_IN}
        for file in files:
            if file not in self.guide.BUILT_IN:
                name = file if Path(file).name in self._given else Path(file).name
                self._given[_unused(name, self._given)] = self.guide.load(file)
        self.kept()  # fail now, before anything is written over a damaged file

    def kept(self) -> dict[str, Any]:
        """The rows of each. One whose name the command line has taken is numbered."""
        if not self._path.exists():
            return {}
        decks: dict[str, Any] = {}
        with at(self._path):
            stored = json_object("the file", parse_json(self._path.read_bytes()))
            format_number(stored.get("format"), FORMAT)
            for name, rows in json_object("decks", stored.get("decks")).items():
                decks[_unused(name, self._given | decks)] = sequence(f"the deck {name!r:.60}", rows, "rows")
        return decks

    @property
    def names(self) -> list[str]:
        return [*self._given, *self.kept()]

    def find(self, option: str, name: object) -> Any:
        decks = self._given | self.kept()
        return decks[one_of(option, name, decks)]

    def _write(self, decks: dict[str, Any]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._path) as draft:
            draft.write_text(compact_json({"format": FORMAT, "decks": decks}), encoding="utf-8")

    def keep(self, name: str, rows: list[Any], replaces: str | None = None) -> str:
        """Check a deck and keep it, under a name that no other has, which is returned."""
        if not 0 < len(name := printable(name).strip()) <= _NAME_LENGTH:
            raise ValueError(f"a deck needs a name of 1 to {_NAME_LENGTH} characters")
        rows = self.guide.load(rows)
        with self._lock:
            decks = {other: cards for other, cards in self.kept().items() if other != replaces}
            if len(decks) >= MAX_DECKS:
                raise Refusal(429, f"The table keeps {MAX_DECKS} decks, which is the most. Delete one first.")
            name = _unused(name, self._given | decks)
            self._write(decks | {name: rows})
        return name

    def keep_upload(self, file_name: str, data: bytes) -> str:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "upload")).write_bytes(data)
            try:
                rows = self.guide.load(path)
            except ValueError as error:
                raise ValueError(str(error).replace(str(path), "this deck cannot be read")) from None
        return self.keep(Path(file_name).stem[:_NAME_LENGTH], rows)

    def delete(self, name: str) -> None:
        with self._lock:
            decks = self.kept()
            if decks.pop(name, None) is None:
                raise Refusal(404, "No deck of that name is kept here.")
            self._write(decks)
