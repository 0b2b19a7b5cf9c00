"""The .xls workbooks of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from .cells import MAX_COLUMNS, Sheet, cell_text, worksheet


class _ReadOnce(dict[int, int]):
    """The sector that follows each sector. xlrd would follow a damaged, circular chain for ever."""

    def __getitem__(self, sector: int) -> int:
        return self.pop(sector)


def workbook_stream(data: bytes) -> bytes:
    """The part of the file that holds the sheets."""
    container = xlrd.compdoc.CompDoc(data, logfile=io.StringIO())
    container.SSAT = _ReadOnce(enumerate(container.SSAT))
    return bytes(container.get_named_stream("Workbook") or container.get_named_stream("Book"))


def _text(cell: Any) -> str:
    """xlrd gives errors, truth values and dates as numbers, which must not pass for counts."""
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value))
    return "a date" if cell.ctype == xlrd.XL_CELL_DATE else cell_text(cell.value)


def _sheet(sheet: Any) -> Sheet:
    table = (list(map(_text, sheet.row_slice(row, 0, MAX_COLUMNS))) for row in range(sheet.nrows))
    merges = [(range(top + 1, end + 1), range(*columns)) for top, end, *columns in sheet.merged_cells]
    return worksheet(sheet.name, table, merges)


def xls_sheets(stream: bytes) -> Iterator[Sheet]:
    """Each sheet, from `workbook_stream`. A hidden sheet has no rows."""
    book = xlrd.open_workbook(
        file_contents=stream, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
    )
    for index, sheet in enumerate(book):
        yield Sheet([]) if sheet.visibility else _sheet(sheet)
        book.unload_sheet(index)
