"""Files of positions. One position may be pretty-printed, and several stand a line each or in an array."""

import itertools
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..util.files import PathLike
from ..util.json_lines import Kind, objects, write_objects
from .format import Position

MAX_POSITIONS = 100_000  # in one file
POSITION = Kind("position", typed=True)
_LINE_WIDTH = 100


def read_positions(path: PathLike) -> list[Position]:
    """Read a file of positions.

    A position is checked against the rules only when it is used. An error then gives its file and line.

    Args:
        path: A JSON file, plain or gzipped. Its positions may be one per line, pretty-printed one after
            another, or in an array.

    Returns:
        A list of positions, which are dicts.

    Raises:
        ValueError: The file is not valid JSON, has no positions, or has more than 100,000.
        OSError: The file cannot be read.
    """
    with Path(path).open("rb") as raw:
        found: list[Position] = list(itertools.islice(objects(raw, str(path), POSITION), MAX_POSITIONS + 1))
    if len(found) > MAX_POSITIONS:
        raise ValueError(f"{path}: a file may hold at most {MAX_POSITIONS:,} positions")
    return found


def _laid_out(value: Any, indent: str, room: int) -> str:
    text = json.dumps(value)
    if len(text) <= room or not isinstance(value, dict | list):
        return text
    inner = indent + "  "
    labels = (
        [f"{inner}{json.dumps(key)}: " for key in value] if isinstance(value, dict) else [inner] * len(value)
    )
    parts = zip(labels, value.values() if isinstance(value, dict) else value, strict=True)
    lines = ",\n".join(label + _laid_out(item, inner, _LINE_WIDTH - len(label)) for label, item in parts)
    return f"{text[0]}\n{lines}\n{indent}{text[-1]}"


def position_text(position: Position) -> str:
    """JSON for a person to read and edit. Whatever fits on a line stays on one."""
    return _laid_out(position, "", 0) + "\n"


def write_positions(path: PathLike, positions: Iterable[Mapping[str, Any]]) -> None:
    """Write positions to a new file, one per line. An existing file is replaced once the new one is whole.

    Args:
        path: The file to write. It is gzipped if its name ends in `.gz`.
        positions: An iterable of positions, which are dicts.

    Raises:
        OSError: The file cannot be written.
    """
    write_objects(path, POSITION, positions)
