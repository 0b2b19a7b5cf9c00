"""A table in a text file, with any encoding and separator."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import charset_normalizer

from .cells import Sheet, text_table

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


def _split(text: str, separator: str) -> Sheet:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return text_table(reader, separator)
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: not a table ({error})") from None


def text_sheet(data: bytes, fit: Callable[[Sheet], int]) -> Sheet:
    """The table, split at the separator that has the best `fit`."""
    text = str(charset_normalizer.from_bytes(data, **_GUESSING).best())
    text = text.replace("\ufeff", "").rstrip("\x1a\0")  # old programs end a file with these
    if "\0" in text:
        raise ValueError("this is neither text nor a workbook: save it as .xlsx or .csv")
    signs = Counter(re.findall(r"""[^\w\s"']""", text[:_SAMPLE])).most_common(_OTHER_SEPARATORS)
    separators = dict.fromkeys([*_USUAL_SEPARATORS, *(sign for sign, _ in signs), " "])
    return max((_split(text, separator) for separator in separators), key=fit)
