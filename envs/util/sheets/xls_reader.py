"""The script that `xls.py` runs: it reads a workbook from stdin, and writes its sheets as plain values."""

import contextlib
import io
import marshal
import sys
from collections.abc import Iterator
from typing import Any

import xlrd


def _value(cell: Any) -> object:
    """xlrd gives errors, truth values and dates as numbers, which must not pass for counts."""
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    return "a date" if cell.ctype == xlrd.XL_CELL_DATE else cell.value


def _sheets(data: bytes, sheets: int, rows: int, columns: int) -> Iterator[Any]:
    book = xlrd.open_workbook(
        file_contents=data, logfile=sys.stdout, formatting_info=True, on_demand=True, ragged_rows=True
    )
    for index in range(min(book.nsheets, sheets)):
        sheet = book.sheet_by_index(index)
        table = [list(map(_value, sheet.row(row)[:columns])) for row in range(min(sheet.nrows, rows))]
        yield (sheet.name, [], []) if sheet.visibility else (sheet.name, table, sheet.merged_cells)
        book.unload_sheet(index)


if __name__ == "__main__":
    with contextlib.redirect_stdout(io.StringIO()):  # xlrd prints its warnings
        found: list[Any] = list(_sheets(sys.stdin.buffer.read(), *map(int, sys.argv[1:])))
    sys.stdout.buffer.write(marshal.dumps(found))
