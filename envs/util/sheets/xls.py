"""The .xls workbooks of Excel 97 to 2003.

xlrd loops for ever on some damaged files, taking more and more memory. So it runs in a process of its own.
"""

import marshal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from .cells import MAX_COLUMNS, MAX_ROWS, Sheet, cell_text, worksheet

_READER = Path(__file__).with_name("xls_reader.py")
_SECONDS = 20  # a deck takes less than one


def xls_sheets(data: bytes, most_sheets: int) -> Iterator[Sheet]:
    """The first sheets. A hidden sheet has no rows."""
    command = [sys.executable, str(_READER), *map(str, (most_sheets, MAX_ROWS, MAX_COLUMNS))]
    done = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS, check=True)
    for title, table, ranges in marshal.loads(done.stdout):
        merges = [(range(top + 1, end + 1), range(*columns)) for top, end, *columns in ranges]
        yield worksheet(title, (list(map(cell_text, row)) for row in table), merges)
