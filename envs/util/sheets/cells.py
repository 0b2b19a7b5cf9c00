"""A sheet's cells as a spreadsheet shows them, whatever kind of file they came from."""

import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

MAX_ROWS, MAX_COLUMNS = 2000, 100  # that are looked at

Place: TypeAlias = tuple[int, int]  # a row's number, from 1, and a column, from 0
Merge: TypeAlias = tuple[range, range]  # the row numbers and the columns that a merged cell covers

_LETTERS = 26


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet shows it
    cells: list[str]  # a merged cell's text is in every cell that it covers
    merged: Mapping[int, Place] = {}  # for each column that a merged cell covers, its top left corner

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def origin(self, column: int) -> Place:
        """Where a cell's text was typed. All the parts of a merged cell have the same origin."""
        return self.merged.get(column, (self.number, column))


class Sheet(NamedTuple):
    rows: list[Row]  # without the empty ones
    title: str = ""  # in a workbook
    separator: str = ""  # in a text file


def column_letters(column: int) -> str:
    """A, B, ... Z, AA: what a spreadsheet calls a column, counted from 0."""
    before, letter = divmod(column, _LETTERS)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + letter)


def cell_text(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _origins(merges: Iterable[Merge]) -> dict[int, dict[int, Place]]:
    """For each row and column that a merged cell covers, that cell's top left corner."""
    origins: dict[int, dict[int, Place]] = {}
    for rows, columns in set(merges):
        if columns := range(columns.start, min(columns.stop, MAX_COLUMNS)):
            for number in range(rows.start, min(rows.stop, MAX_ROWS + 1)):
                covered = origins.setdefault(number, {})
                if covered.keys() & columns:
                    raise ValueError("merged cells overlap")
                covered.update(dict.fromkeys(columns, (rows.start, columns.start)))
    return origins


def _rows(table: Iterable[list[str]]) -> list[Row]:
    strip = functools.cache(str.strip)  # a workbook may use one long text in every cell
    numbered = enumerate(itertools.islice(table, MAX_ROWS), 1)
    return [Row(number, list(map(strip, cells[:MAX_COLUMNS]))) for number, cells in numbered]


def text_table(table: Iterable[list[str]], separator: str) -> Sheet:
    """Each row is as long as its line."""
    return Sheet([row for row in _rows(table) if any(row.cells)], separator=separator)


def worksheet(title: str, table: Iterable[list[str]], merges: Iterable[Merge]) -> Sheet:
    """Each row has every column. A merged cell hides whatever the cells under it still hold."""
    origins = _origins(merges)
    rows = _rows(table)
    rows += [Row(number + 1, []) for number in range(len(rows), max(origins, default=0))]
    for row in rows:
        row.cells.extend([""] * (MAX_COLUMNS - len(row.cells)))
        for column, (top, left) in origins.get(row.number, {}).items():
            row.cells[column] = rows[top - 1].cell(left)
    return Sheet([row._replace(merged=origins.get(row.number, {})) for row in rows if any(row.cells)], title)
