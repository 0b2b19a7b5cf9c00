"""A form that describes a real table: sections of tiles, each tile a piece with a few fields.

A guide declares a field and reads its value in one call, so it builds the form and the position together.
The page only sends back the values that were changed.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from ...envs.util.checks import one_of

Value = TypeVar("Value")


@dataclass
class Field:
    name: str
    label: str
    value: str
    choices: list[str]
    menu: bool  # whether the choices are a drop-down list, and not buttons


@dataclass
class Tile:
    name: str
    title: str  # over its fields
    caption: str = ""
    icon: str = ""
    cell: tuple[int, int] | None = None  # its column and row, from 1, if the section is a map
    marked: bool = False  # it stands out from the others
    fields: list[Field] = field(default_factory=list)


@dataclass
class Section:
    title: str
    note: str
    tiles: list[Tile]


class Form:
    """With `pieces` false, only the fields that are declared `anytime` are offered."""

    def __init__(self, values: Mapping[str, str], pieces: bool = True) -> None:
        self._values, self._pieces = values, pieces
        self.sections: list[Section] = []
        self.changed: list[str] = []  # the titles of the tiles that differ from what they were
        self.missing: list[str] = []  # and of those that wait for a choice

    def add(self, title: str, tiles: list[Tile], note: str = "") -> None:
        if offered := [tile for tile in tiles if tile.fields]:
            self.sections.append(Section(title, note, offered))

    def pick(
        self,
        tile: Tile,
        label: str,
        choices: Mapping[Value, str],
        was: Value,
        *,
        menu: bool = False,
        anytime: bool = False,
    ) -> Value:
        """One of the keys of `choices`, which gives each its own words. `was` need not be among them."""
        if not (self._pieces or anytime):
            return was
        name, meanings = f"{tile.name}: {label}", {words: key for key, words in choices.items()}
        value = meanings[one_of(label, self._values[name], meanings)] if name in self._values else was
        tile.fields.append(Field(name, label, choices.get(value, ""), list(meanings), menu))
        if value not in choices:
            self.missing.append(tile.title)
        if value != was and tile.title not in self.changed:
            self.changed.append(tile.title)
        return value

    def count(
        self, tile: Tile, label: str, numbers: Iterable[int], was: int, *, anytime: bool = False
    ) -> int:
        return self.pick(tile, label, {n: str(n) for n in numbers}, was, menu=True, anytime=anytime)
