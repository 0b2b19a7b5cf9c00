"""Read the cells of a spreadsheet, as text, however it was saved: CSV of any dialect, xlsx, xls or ods."""

from .cells import MAX_COLUMNS, MAX_ROWS, Row, Sheet, column_letters
from .reading import MAX_FILE_BYTES, MAX_SHEETS, MAX_UNPACKED_BYTES, read_sheets

__all__ = [
    "MAX_COLUMNS",
    "MAX_FILE_BYTES",
    "MAX_ROWS",
    "MAX_SHEETS",
    "MAX_UNPACKED_BYTES",
    "Row",
    "Sheet",
    "column_letters",
    "read_sheets",
]
