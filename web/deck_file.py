"""`decks.json`, the file of the decks that were entered on the page."""

import contextlib
import hashlib
import re
from pathlib import Path
from typing import Any, NamedTuple

from ..envs.drawing.scene import printable
from ..envs.util.formats import at, compact_json, format_number, parse_json
from .folder import write_private

FORMAT = 1
_WHOLE_DECK = re.compile(rb'("(?:[^"\\]|\\.)*")\s*:\s*(\[[\d\s,\[\]]*?\]\s*\])')  # "name": [[...], [...]]


class DeckFile(NamedTuple):
    decks: list[tuple[str, list[Any]]]  # the name and the rows of each
    damaged: bytes | None = None  # the file's content, if only some of it could be read


def _is_deck(rows: object) -> bool:
    return isinstance(rows, list) and all(
        isinstance(row, list) and all(type(cell) is int for cell in row) for row in rows
    )


def _whole_decks(damaged: bytes) -> list[tuple[str, list[Any]]]:
    decks = []
    for name, rows in _WHOLE_DECK.findall(damaged):
        with contextlib.suppress(ValueError):
            decks.append((printable(parse_json(name)), parse_json(rows)))
    return [(name, rows) for name, rows in decks if _is_deck(rows)]


def read_deck_file(path: Path) -> DeckFile:
    """A damaged file gives the decks that are whole. A file of a newer format is a ValueError."""
    try:
        stored = parse_json(data := path.read_bytes())
    except FileNotFoundError:
        return DeckFile([])
    except ValueError:
        stored = None
    if isinstance(stored, dict) and type(number := stored.get("format")) is int and number > 0:
        with at(path):
            format_number(number, FORMAT)
        if isinstance(decks := stored.get("decks"), dict) and all(map(_is_deck, decks.values())):
            return DeckFile([(printable(name), rows) for name, rows in decks.items()])
    return DeckFile(_whole_decks(data), data)


def backup_path(path: Path, damaged: bytes) -> Path:
    """It is named for its content, so that it never replaces another backup."""
    return path.with_stem(f"{path.stem}-damaged-{hashlib.sha256(damaged).hexdigest()[:8]}")


def write_deck_file(path: Path, decks: dict[str, Any]) -> None:
    """A damaged file is backed up first. The caller holds the folder's lock."""
    if (damaged := read_deck_file(path).damaged) is not None:
        write_private(backup_path(path, damaged), damaged)
    write_private(path, compact_json({"format": FORMAT, "decks": decks}).encode())
