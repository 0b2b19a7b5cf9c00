"""Files of game records: one JSON object a line, gzipped or not. They are read a record at a time."""

import codecs
import gzip
import io
import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..engine.deals import Deal
from ..positions.values import plain_word
from ..util.files import PathLike, append, check_writable_file
from ..util.json_lines import GZIP_LEVEL, GZIP_MAGIC, Kind, as_line, lines, objects, wants_gzip, write_objects
from .format import Record, check_record, record_at

_RECORD = Kind("record")
_RECORDS_A_WRITE = 256


class PositionError(ValueError):
    """A file was read, and holds an impossible position. Whoever typed it can mend it by the message."""


def read_records(path: PathLike) -> Iterator[Record]:
    """Read a file of records, one record at a time. The moves are not checked until `envs.replay`.

    Args:
        path: A file of JSON lines or pretty-printed JSON, plain or gzipped.

    Yields:
        Each record, as a dict.

    Raises:
        ValueError: The file has no records, or a record is invalid. The message gives the file and the line.
            A record that was cut off is reported after all the whole records.
        OSError: The file cannot be read.
    """
    with Path(path).open("rb") as raw:
        for record in objects(raw, str(path), _RECORD):
            check_record(record)
            yield record


def _as_records(raw: Any, name: str, deal: Deal | None = None) -> Iterator[Record]:
    for found in objects(raw, name, _RECORD._replace(typed=True)):
        if "seats" not in map(plain_word, found) or "moves" in found:
            check_record(found)
            yield found
            continue
        try:
            yield record_at(found, deal)
        except ValueError as error:
            raise PositionError(str(error)) from None


def read_games(path: PathLike) -> Iterator[Record]:
    """`read_records` for a file that may hold positions too. Each of those becomes a record with no moves."""
    with Path(path).open("rb") as raw:
        yield from _as_records(raw, str(path))


def parse_games(data: bytes, name: str = "the upload", deal: Deal | None = None) -> Iterator[Record]:
    """`read_games` for a file's bytes. Errors call it `name`, and `deal` draws what a position hides."""
    return _as_records(io.BufferedReader(io.BytesIO(data)), name, deal)


def write_records(path: PathLike, records: Iterable[Mapping[str, Any]]) -> None:
    """Write records to a new file, one per line. An existing file is replaced once the new one is whole.

    Args:
        path: The file to write. It is gzipped if its name ends in `.gz`.
        records: An iterable of records, which are dicts.

    Raises:
        OSError: The file cannot be written.
    """
    write_objects(path, _RECORD, records)


def _appends_gzip(path: Path) -> bool:
    """Whether what is added to this file must be gzipped. A file that holds other things is refused."""
    if not path.is_file() or path.stat().st_size == 0:
        return wants_gzip(path)
    with path.open("rb") as file:
        start = file.read(io.DEFAULT_BUFFER_SIZE)
    if start.startswith(GZIP_MAGIC):
        return True
    if start.removeprefix(codecs.BOM_UTF8).lstrip()[:1] not in (b"{", b""):
        raise ValueError(f"{path}: records cannot be added to this file, which is not JSON lines in UTF-8")
    return False


def prepare_to_append(path: PathLike) -> None:
    """Fail before any game is played if records added to this file could not be read back."""
    check_writable_file(path)
    if _appends_gzip(Path(path)) and Path(path).is_file():
        with Path(path).open("rb") as raw:
            deque(lines(raw, str(path)), maxlen=0)  # nothing after a cut in gzip data can be unpacked
    append(path, b"")


def append_records(path: PathLike, records: Iterable[Mapping[str, Any]]) -> None:
    """Add records to a file, which is made if need be. A full disk leaves no part of a line behind."""
    packed = _appends_gzip(Path(path))
    text = (as_line(_RECORD, record) for record in records)
    while data := b"".join(itertools.islice(text, _RECORDS_A_WRITE)):
        if packed:
            append(path, gzip.compress(data, GZIP_LEVEL, mtime=0))
        else:
            append(path, data, separator=b"\n")
