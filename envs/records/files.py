"""Files of game records: one JSON object a line, gzipped or not. They are read a record at a time."""

import codecs
import gzip
import io
import itertools
import json
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..util.files import PathLike, append, check_writable_file, replacing
from ..util.formats import MIB, at, compact_json, json_object, parse_json
from .format import Record, StoredRecord, check_record

MAX_RECORD_SIZE = 16 * MIB  # characters, unpacked
MAX_RECORD_LINES = 2**20  # of one pretty-printed record, with the blank lines before it
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_LEVEL = 6
_RECORDS_A_WRITE = 256
_LAST_WORD = re.compile(r"[\w.+-]*")  # or what is left of it
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')


class _CutOffError(ValueError):
    """What a killed writer leaves. The records that were added after it are sound."""


def _text(raw: Any) -> io.TextIOWrapper:
    if raw.peek(2).startswith(_GZIP_MAGIC):
        raw = gzip.GzipFile(fileobj=raw)
    return io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), errors="replace")


def _lines(raw: Any, name: str) -> Iterator[str]:
    """Each line, cut short if it is longer than a record may be."""
    number = 1
    try:
        with _text(raw) as text:
            while line := text.readline(MAX_RECORD_SIZE + 1):
                yield line.lstrip("\ufeff")  # files that were joined may each bring a byte-order mark
                number += 1
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        cause = "cut off" if isinstance(error, EOFError) else "damaged"
        raise ValueError(f"{name}, line {number}: the gzip data is {cause}") from None


def _open_brackets(line: str) -> int:
    bare = _STRING.sub("", line) if '"' in line else line
    return bare.count("{") + bare.count("[") - bare.count("}") - bare.count("]")


def _too_big(place: str, start: str) -> ValueError:
    limit = f"may take at most {MAX_RECORD_SIZE // MIB} MiB and {MAX_RECORD_LINES:,} lines"
    if start.lstrip().startswith("["):
        return ValueError(
            f"{place}: a JSON array is read whole, so it {limit}; write a record a line instead"
        )
    return ValueError(f"{place}: a record {limit}")


def _documents(lines: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """Each JSON value's first line number and its text. A pretty-printed one spans lines."""
    held: list[str] = []
    first, depth, size, previous = 1, 0, 0, 0
    for number, line in enumerate(lines, 1):
        if held and held[0].startswith("{") and line.startswith('{"'):
            yield first, "".join(held)  # a new record begins, so the one before it was cut off
            held, depth, size, previous = [], 0, 0, number - 1
        first, size = first if held else number, size + len(line)
        if size > MAX_RECORD_SIZE or number - previous > MAX_RECORD_LINES:
            raise _too_big(f"{name}, line {first}", held[0] if held else line)
        if held or line.strip():
            held.append(line)
            depth += _open_brackets(line)
            if depth <= 0:
                yield first, "".join(held)
                held, depth, size, previous = [], 0, 0, number
    if held:
        yield first, "".join(held)


def _value(text: str, name: str, first: int) -> Any:
    try:
        return parse_json(text.rstrip())
    except json.JSONDecodeError as error:
        cut_off = error.msg.startswith("Unterminated") or _LAST_WORD.fullmatch(error.doc, error.pos)
        cause = "the record is cut off" if cut_off else f"not valid JSON ({error.msg.removesuffix(' at')})"
        kind = _CutOffError if cut_off else ValueError
        raise kind(f"{name}, line {first + error.lineno - 1}, column {error.colno}: {cause}") from None
    except ValueError as error:
        raise ValueError(f"{name}, line {first}: {error}") from None


def _checked(value: object, place: str) -> StoredRecord:
    with at(place):
        record = StoredRecord(json_object("a record", value))
    record.place = place
    check_record(record)
    return record


def _records(raw: Any, name: str) -> Iterator[Record]:
    empty, cut = True, None
    for line, text in _documents(_lines(raw, name), name):
        try:
            value = _value(text, name, line)
        except _CutOffError as error:
            cut = cut or error
            continue
        listed = isinstance(value, list)
        for number, item in enumerate(value if listed else [value], 1):
            empty = False
            yield _checked(item, f"{name}, record {number}" if listed else f"{name}, line {line}")
    if cut or empty:
        raise ValueError(str(cut or f"{name}: the file holds no records"))


def read_records(path: PathLike) -> Iterator[Record]:
    """The records of a file, one at a time: JSON lines, or pretty-printed JSON, gzipped or not.

    Each is checked up to its moves, which `replay` checks. Both raise ValueError with the file and line.
    A record that was cut off is reported last, after all the whole ones.
    """
    with Path(path).open("rb") as raw:
        yield from _records(raw, str(path))


def parse_records(data: bytes, name: str = "the upload") -> Iterator[Record]:
    """`read_records` for a file's bytes. Errors call it `name`."""
    return _records(io.BufferedReader(io.BytesIO(data)), name)


def _line(record: Mapping[str, Any]) -> bytes:
    return compact_json(json_object("a record", record)).encode() + b"\n"


def _wants_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def write_records(path: PathLike, records: Iterable[Mapping[str, Any]]) -> None:
    """Write a new file, gzipped if its name ends in .gz. An earlier file stays until the new one is whole."""
    with replacing(path) as draft, draft.open("wb") as file:
        if _wants_gzip(Path(path)):
            # No name and no time in the header, so that the same records give the same bytes.
            with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as packed:
                packed.writelines(map(_line, records))
        else:
            file.writelines(map(_line, records))


def _appends_gzip(path: Path) -> bool:
    """Whether what is added to this file must be gzipped. A file that holds other things is refused."""
    if not path.is_file() or path.stat().st_size == 0:
        return _wants_gzip(path)
    with path.open("rb") as file:
        start = file.read(io.DEFAULT_BUFFER_SIZE)
    if start.startswith(_GZIP_MAGIC):
        return True
    if start.removeprefix(codecs.BOM_UTF8).lstrip()[:1] not in (b"{", b""):
        raise ValueError(f"{path}: records cannot be added to this file, which is not JSON lines in UTF-8")
    return False


def prepare_to_append(path: PathLike) -> None:
    """Fail before any game is played if records added to this file could not be read back."""
    check_writable_file(path)
    if _appends_gzip(Path(path)) and Path(path).is_file():
        with Path(path).open("rb") as raw:
            deque(_lines(raw, str(path)), maxlen=0)  # nothing after a cut in gzip data can be unpacked
    append(path, b"")


def append_records(path: PathLike, records: Iterable[Mapping[str, Any]]) -> None:
    """Add records to a file, which is made if need be. A full disk leaves no part of a line behind."""
    packed = _appends_gzip(Path(path))
    lines = map(_line, records)
    while data := b"".join(itertools.islice(lines, _RECORDS_A_WRITE)):
        if packed:
            append(path, gzip.compress(data, _GZIP_LEVEL, mtime=0))
        else:
            append(path, data, separator=b"\n")
