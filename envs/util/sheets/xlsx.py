"""Excel's .xlsx workbooks, in the usual and the Strict form."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

from .cells import MAX_COLUMNS, MAX_ROWS, Merge, Sheet, cell_text, worksheet

# As far as cells go, a Strict workbook differs only in these namespaces. openpyxl knows the usual ones.
_STRICT, _USUAL = b"http://purl.oclc.org/ooxml/", b"http://schemas.openxmlformats.org/"
_NAMESPACES = {
    _STRICT + b"spreadsheetml/main": _USUAL + b"spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": _USUAL + b"officeDocument/2006/relationships",
}
_ASKS_TO_CALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')


def _usual_workbook(parts: Mapping[str, bytes]) -> io.BytesIO:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            for strict, usual in _NAMESPACES.items():
                part = part.replace(strict, usual)
            archive.writestr(name, part)
    return file


def _text(saved: Any, typed: Any, calculated: bool) -> str:
    """A formula that was never calculated shows as itself, so that it is not taken for a blank or a 0."""
    no_result = saved.value is None or (saved.value == 0 and not calculated)
    if typed.data_type == "f" and saved.data_type == "n" and no_result:
        return str(typed.value)
    return "" if saved.value is None else cell_text(saved.value)


def _merges(sheet: Any) -> Iterator[Merge]:
    """openpyxl lists them only outside its read-only mode, where it builds every cell that they cover."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:
        for _, element in ElementTree.iterparse(source):
            if element.tag.endswith("}mergeCell"):
                left, top, right, bottom = range_boundaries(element.get("ref"))
                yield range(top or 1, (bottom or MAX_ROWS) + 1), range((left or 1) - 1, right or MAX_COLUMNS)
            element.clear()


def _sheet(saved: Any, typed: Any, calculated: bool) -> Sheet:
    rows = zip(*(sheet.iter_rows(1, MAX_ROWS, 1, MAX_COLUMNS) for sheet in (saved, typed)), strict=True)
    table = ([_text(value, formula, calculated) for value, formula in zip(*row, strict=True)] for row in rows)
    return worksheet(saved.title, table, _merges(saved))


def xlsx_sheets(parts: Mapping[str, bytes]) -> Iterator[Sheet]:
    """Each sheet, from the XML parts of the workbook's archive. A hidden sheet has no rows."""
    import openpyxl

    # A script that writes formulas saves 0 for each, and asks the spreadsheet to calculate them.
    calculated = not _ASKS_TO_CALCULATE.search(parts.get("xl/workbook.xml", b""))
    file = _usual_workbook(parts)
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
        books = [openpyxl.load_workbook(file, read_only=True, data_only=saved) for saved in (True, False)]
    for saved, typed in zip(*(book.worksheets for book in books), strict=True):
        with warnings.catch_warnings(action="ignore"):
            sheet = _sheet(saved, typed, calculated) if saved.sheet_state == "visible" else Sheet([])
        yield sheet
