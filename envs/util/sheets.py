"""Read the cells of a spreadsheet, as text, however it was saved: CSV of any dialect, or xlsx."""

import csv
import io
import itertools
import math
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer

from .files import PathLike
from .formats import MIB

MAX_FILE_BYTES = 32 * MIB
MAX_UNPACKED_BYTES = 16 * MIB  # of a workbook, without its pictures
MAX_SHEETS = 32
MAX_ROWS, MAX_COLUMNS = 2000, 100  # that are looked at

_ZIP_MAGIC, _XLS_MAGIC = b"PK", b"\xd0\xcf\x11\xe0"
_RESAVE = "save it as .xlsx or .csv"
# Only digits and English headers matter, so Windows-1252 serves for any 8-bit text. A wider choice, or the
# usual test for prose, takes a table's rare signs for Korean, which swallows the separators after them.
_GUESSING: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"],
    "threshold": math.inf,
    "steps": 1,
    "chunk_size": 64,
}
_USUAL_SEPARATORS = ",;\t|"
_OTHER_SEPARATORS = 4  # how many of the text's commonest signs are tried as well
_SAMPLE = 2**14  # characters
_LETTERS = 26


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet shows it
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Sheet(NamedTuple):
    rows: list[Row]  # without the empty ones
    title: str = ""  # in a workbook
    separator: str = ""  # in a text file


def column_letters(column: int) -> str:
    """A, B, ... Z, AA: what a spreadsheet calls a column, counted from 0."""
    before, letter = divmod(column, _LETTERS)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + letter)


def _rows(table: Iterable[list[str]]) -> list[Row]:
    numbered = enumerate(itertools.islice(table, MAX_ROWS), 1)
    rows = (Row(number, [cell.strip() for cell in cells[:MAX_COLUMNS]]) for number, cells in numbered)
    return [row for row in rows if any(row.cells)]


def _split(text: str, separator: str) -> Sheet:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return Sheet(_rows(reader), separator=separator)
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: not a table ({error})") from None


def _text_sheet(data: bytes, fit: Callable[[Sheet], int]) -> Sheet:
    text = str(charset_normalizer.from_bytes(data, **_GUESSING).best())
    text = text.replace("\ufeff", "").rstrip("\x1a\0")  # old programs end a file with these
    if "\0" in text:
        raise ValueError(f"this is neither text nor a workbook: {_RESAVE}")
    signs = Counter(re.findall(r"""[^\w\s"']""", text[:_SAMPLE])).most_common(_OTHER_SEPARATORS)
    separators = dict.fromkeys([*_USUAL_SEPARATORS, *(sign for sign, _ in signs), " "])
    return max((_split(text, separator) for separator in separators), key=fit)


def _bare_workbook(data: bytes) -> io.BytesIO:
    """A copy with the XML parts alone, so that openpyxl meets no more than the limit."""
    bare = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(bare, "w") as copy:
        parts = [part for part in source.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise OverflowError
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            with source.open(part) as member:
                copy.writestr(part.filename, member.read(part.file_size))
    return bare


def _cell_text(saved: Any, typed: Any) -> str:
    if saved.value is None:
        # A formula that was never worked out shows as itself, lest it pass for an empty cell.
        return str(typed.value) if typed.data_type == "f" and saved.data_type == "n" else ""
    return f"{saved.value:.12g}" if isinstance(saved.value, float) else str(saved.value)


def _worksheet(saved: Any, typed: Any) -> Sheet:
    tables = (sheet.iter_rows(1, MAX_ROWS, 1, MAX_COLUMNS) for sheet in (saved, typed))
    return Sheet(_rows(list(map(_cell_text, *pair)) for pair in zip(*tables, strict=True)), title=saved.title)


def _workbook_sheets(data: bytes) -> list[Sheet]:
    import openpyxl

    try:
        bare = _bare_workbook(data)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            books = [openpyxl.load_workbook(bare, read_only=True, data_only=saved) for saved in (True, False)]
            pairs = list(zip(*(book.worksheets for book in books), strict=True))
            if len(pairs) > MAX_SHEETS:
                raise OverflowError
            return [_worksheet(saved, typed) for saved, typed in pairs if saved.sheet_state == "visible"]
    except OverflowError:
        raise ValueError(
            f"a workbook may have {MAX_SHEETS} sheets and {MAX_UNPACKED_BYTES // MIB} MiB of cells at most"
        ) from None
    except Exception:  # zipfile, the XML parser and openpyxl raise a dozen kinds between them
        raise ValueError(f"this workbook is damaged, or is not an .xlsx: {_RESAVE}") from None


def read_sheets(path: PathLike, fit: Callable[[Sheet], int]) -> list[Sheet]:
    """A workbook's visible sheets, or a text file's one, split at the separator that has the best `fit`."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"a spreadsheet may take at most {MAX_FILE_BYTES // MIB} MiB")
    if data.startswith(_XLS_MAGIC):
        raise ValueError(f"this is an old .xls workbook, or one with a password: {_RESAVE}")
    if data.startswith(_ZIP_MAGIC) and b"\0" in data:
        return _workbook_sheets(data)
    return [_text_sheet(data, fit)]
