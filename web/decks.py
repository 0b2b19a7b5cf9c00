"""The decks that a request may name: built in, from the command line, or entered on the page and kept."""

import tempfile
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from ..envs.drawing.scene import printable
from ..envs.engine.parts import Part
from ..envs.util.checks import one_of
from ..games import TITLES
from .deck_file import backup_path, read_deck_file, write_deck_file
from .folder import TableFolder
from .guides import DeckGuide
from .refusals import Refusal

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
    """The kept ones are read from the folder at each use, as another server may share it."""

    def __init__(self, files: Iterable[str], folder: TableFolder) -> None:
        self.guide = DECK_GUIDE.of(next(filter(DECK_GUIDE.is_in, TITLES)))
        self._folder = folder
        self._given: dict[str, Any] = {name: name for name in self.guide.BUILT_IN}
        for file in files:
            if file not in self.guide.BUILT_IN:
                name = file if Path(file).name in self._given else Path(file).name
                self._given[_unused(name, self._given)] = self.guide.load(file)
        self.kept()  # fail now if the file is from a later release

    def kept(self) -> dict[str, Any]:
        """The rows of each. One whose name the command line has taken is numbered."""
        decks: dict[str, Any] = {}
        for name, rows in read_deck_file(self._folder.decks).decks:
            decks[_unused(name, self._given | decks)] = rows
        return decks

    def damage_notice(self) -> str | None:
        """What to tell the person, if the file of the kept decks is damaged."""
        path = self._folder.decks
        if (damaged := read_deck_file(path).damaged) is None:
            return None
        return (
            f"{path} is damaged, so decks may be missing. Those that are still whole are offered. "
            f"When you next change a deck, the damaged file is kept as {backup_path(path, damaged).name}."
        )

    @property
    def names(self) -> list[str]:
        return [*self._given, *self.kept()]

    def find(self, option: str, name: object) -> Any:
        decks = self._given | self.kept()
        return decks[one_of(option, name, decks)]

    def keep(self, name: str, rows: list[Any], replaces: tuple[str, list[Any]] | None = None) -> str:
        """Check a deck and keep it, under a name that no other has, which is returned.

        `replaces` is the name and the rows of the deck that was edited. If that deck has been changed
        elsewhere since, both versions are kept.
        """
        if not 0 < len(name := printable(name).strip()) <= _NAME_LENGTH:
            raise ValueError(f"a deck needs a name of 1 to {_NAME_LENGTH} characters")
        if (rows := self.guide.load(rows)) == self.guide.EMPTY_SHEET:
            raise ValueError("no card asks for any Candy: fill in the recipes first")
        with self._folder.locked():
            decks = dict(deck for deck in self.kept().items() if deck != replaces)
            if len(decks) >= MAX_DECKS:
                raise Refusal(429, f"The table keeps {MAX_DECKS} decks, which is the most. Delete one first.")
            name = _unused(name, self._given | decks)
            write_deck_file(self._folder.decks, decks | {name: rows})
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
        with self._folder.locked():
            decks = self.kept()
            if decks.pop(name, None) is None:
                raise Refusal(404, "No deck of that name is kept here.")
            write_deck_file(self._folder.decks, decks)
