"""Write rows of figures as aligned text, Markdown or CSV."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...envs.util.files import PathLike, csv_text, replacing
from .intervals import Estimate

_DIGITS = 6


def printable(text: str) -> str:
    """Text that stays on one line and sends a terminal no commands."""
    return "".join(char if char.isprintable() else " " for char in text)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e6:.1f} us"


def aligned(rows: Sequence[Mapping[str, str]]) -> str:
    """A table under its column names, with the first column to the left and the others to the right."""
    lines = [list(rows[0]), *([printable(cell) for cell in row.values()] for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines)


def markdown(rows: Sequence[Mapping[str, str]]) -> str:
    lines = [list(rows[0]), ["---"] + ["---:"] * (len(rows[0]) - 1), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.{_DIGITS}g}" if math.isfinite(value) else ""
    return csv_text(value)


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, Estimate):
            flat |= {name: value.mean, f"{name}_low": value.low, f"{name}_high": value.high}
        else:
            flat[name] = value
    return {name: _cell(value) for name, value in flat.items()}


def write_csv(path: PathLike, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write rows that share their keys. An estimate takes three columns: NAME, NAME_low and NAME_high."""
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        for number, row in enumerate(map(_flat, rows)):
            if number == 0:
                writer.writerow(row)
            writer.writerow(row.values())


def json_values(value: Any) -> Any:
    """Estimates become objects. JSON has no infinity, so the ends of a single deal's interval are null."""
    if isinstance(value, Estimate):
        return {end: number if math.isfinite(number) else None for end, number in value._asdict().items()}
    if isinstance(value, dict):
        return {key: json_values(item) for key, item in value.items()}
    return list(map(json_values, value)) if isinstance(value, list) else value
