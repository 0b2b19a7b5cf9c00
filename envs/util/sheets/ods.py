"""The .ods workbooks of LibreOffice and other OpenDocument programs."""

import itertools
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, fromstring

from .cells import MAX_COLUMNS, MAX_ROWS, Merge, Sheet, cell_text, worksheet

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}
_ERRORS = ("#", "Err:")  # how they begin. Some programs save the value 0 beside one


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _text(cell: Element) -> str:
    shown = "\n".join("".join(paragraph.itertext()) for paragraph in cell.iterfind(f"{_TEXT}p"))
    kind = cell.get(f"{_OFFICE}value-type")
    if shown.startswith(_ERRORS):
        return shown
    if kind in ("float", "percentage", "currency") and (number := cell.get(f"{_OFFICE}value")):
        return cell_text(float(number))
    if kind is None and cell.find(f"{_TEXT}p") is None:  # empty, or a formula that was never calculated
        return cell.get(f"{_TABLE}formula", "")
    return cell.get(f"{_OFFICE}{kind}-value") or shown


def _repeats(
    elements: Iterable[Element], what: str, first: int, most: int
) -> Iterator[tuple[Element, range]]:
    """Equal rows or cells are saved once. Give each with the numbers of those that it stands for."""
    start, end = first, first + most
    for element in elements:
        if numbers := range(start, min(start + _count(element, f"{what}-repeated"), end)):
            yield element, numbers
            start = numbers.stop


def _sheet(sheet: Element) -> Sheet:
    table: list[list[str]] = []
    merges: list[Merge] = []
    for row, numbers in _repeats(sheet.iter(f"{_TABLE}table-row"), "rows", 1, MAX_ROWS):
        cells: list[str] = []
        for cell, columns in _repeats(row, "columns", 0, MAX_COLUMNS):
            cells += [_text(cell)] * len(columns)
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height * width > 1:
                corners = itertools.product(numbers, columns)
                merges += [(range(top, top + height), range(left, left + width)) for top, left in corners]
        table += [cells] * len(numbers)
    return worksheet(sheet.get(f"{_TABLE}name", ""), table, merges)


def ods_sheets(content: bytes) -> Iterator[Sheet]:
    """Each sheet, from the archive's content.xml. A hidden sheet has no rows."""
    root = fromstring(content)
    for element in root.iter():
        if element.tag in _SPACES:
            element.text = " "
    hiding = root.iterfind(f".//{_STYLE}table-properties[@{_TABLE}display='false']/..")
    hidden = {style.get(f"{_STYLE}name") for style in hiding}
    for sheet in root.iterfind(f"{_OFFICE}body/*/{_TABLE}table"):
        yield Sheet([]) if sheet.get(f"{_TABLE}style-name") in hidden else _sheet(sheet)
