"""Tell the kinds of spreadsheet apart by their content, and keep each within the limits."""

import io
import itertools
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from ..files import PathLike
from ..formats import MIB
from .cells import Sheet
from .ods import ods_sheets
from .text import text_sheet
from .xls import xls_sheets
from .xlsx import xlsx_sheets

MAX_FILE_BYTES = 32 * MIB
MAX_UNPACKED_BYTES = 16 * MIB  # of a workbook, without its pictures
MAX_SHEETS = 32

_ZIP_MAGIC, _XLS_MAGIC = b"PK", b"\xd0\xcf\x11\xe0"


class _TooLarge(Exception):
    """A workbook is past one of the limits."""


def _xml_parts(data: bytes) -> dict[str, bytes]:
    """An archive's members, without its pictures."""
    found = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise _TooLarge
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            with archive.open(part) as member:
                found[part.filename] = member.read(part.file_size)
    return found


def _each_sheet(data: bytes) -> Iterator[Sheet]:
    if data.startswith(_ZIP_MAGIC):
        parts = _xml_parts(data)
        return ods_sheets(parts["content.xml"]) if "content.xml" in parts else xlsx_sheets(parts)
    if len(data) > MAX_UNPACKED_BYTES:
        raise _TooLarge
    return xls_sheets(data, MAX_SHEETS + 1)


def _workbook_sheets(data: bytes) -> list[Sheet]:
    try:
        if len(sheets := list(itertools.islice(_each_sheet(data), MAX_SHEETS + 1))) > MAX_SHEETS:
            raise _TooLarge
    except _TooLarge:
        raise ValueError(
            f"a workbook may have {MAX_SHEETS} sheets and {MAX_UNPACKED_BYTES // MIB} MiB of cells at most"
        ) from None
    except (ImportError, MemoryError):
        raise
    except Exception:  # zipfile, the XML parser, openpyxl and xlrd raise a dozen kinds between them
        raise ValueError(
            "this workbook is damaged, has a password, or is of an unknown kind: save it as .xlsx or .csv"
        ) from None
    return sheets


def read_sheets(path: PathLike, fit: Callable[[Sheet], int]) -> list[Sheet]:
    """A workbook's sheets, or a text file's one, split at the separator that has the best `fit`."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"a spreadsheet may take at most {MAX_FILE_BYTES // MIB} MiB")
    if data.startswith(_XLS_MAGIC) or (data.startswith(_ZIP_MAGIC) and b"\0" in data):
        return _workbook_sheets(data)
    return [text_sheet(data, fit)]
