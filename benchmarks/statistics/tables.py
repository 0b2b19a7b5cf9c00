"""Write rows of figures as aligned text, Markdown, LaTeX or CSV."""

import csv
import dataclasses
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...envs.util.checks import one_of
from ...envs.util.files import PathLike, csv_text, replacing, write_file
from .intervals import Estimate

_DIGITS = 6
_MARKDOWN_SIGNS = re.compile(r"[\\`*_|<>&~$!]|\](?=[(\[:])")
_LATEX_SIGNS = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # or a row's first cell would be an argument of the last \\
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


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


def _plain_markdown(rows: Sequence[Mapping[str, str]]) -> str:
    """Unlike `markdown`, it reads no cell as markup."""
    escaped = [{name: _MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(row[name])) for name in row} for row in rows]
    return markdown(escaped)


def _latex(rows: Sequence[Mapping[str, str]]) -> str:
    head, *body = (
        " & ".join(printable(cell).translate(_LATEX_SIGNS) for cell in line) + r" \\"
        for line in [rows[0], *(row.values() for row in rows)]
    )
    begin = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"])


_WRITERS = {".md": _plain_markdown, ".tex": _latex}


def table_suffix(path: PathLike) -> str:
    return one_of("a table's file type", Path(path).suffix.lower(), _WRITERS)


def write_table(path: PathLike, rows: Sequence[Mapping[str, str]]) -> None:
    """As Markdown or LaTeX, by the file's suffix."""
    write_file(path, _WRITERS[table_suffix(path)](rows) + "\n")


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
    if dataclasses.is_dataclass(value):
        return json_values(vars(value))
    if isinstance(value, dict):
        return {key: json_values(item) for key, item in value.items()}
    return list(map(json_values, value)) if isinstance(value, list) else value
