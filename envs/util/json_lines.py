"""Files of JSON objects: one a line, pretty-printed or in an array, gzipped or not."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .files import PathLike, replacing
from .formats import MIB, Stored, at, compact_json, json_object, parse_json

MAX_SIZE = 16 * MIB  # characters of one object, unpacked
MAX_LINES = 2**20  # of one pretty-printed object, with the blank lines before it
GZIP_MAGIC = b"\x1f\x8b"
GZIP_LEVEL = 6
_LAST_WORD = re.compile(r"[\w.+-]*")  # or what is left of it
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_COMMENT = re.compile(r"(?://|#).*|\xa0")  # or a space that JSON does not know
_LAST_COMMA = re.compile(r",(?=\s*+[\]}])")
_CURLY_QUOTE = re.compile(r"[\u201c\u201d]")


class Kind(NamedTuple):
    """What a file holds."""

    noun: str
    typed: bool = False  # people type it, so comments, last commas and a word processor's quotes are allowed


class _CutOffError(ValueError):
    """What a killed writer leaves. The objects that were added after it are sound."""


def _text(raw: Any) -> io.TextIOWrapper:
    if raw.peek(2).startswith(GZIP_MAGIC):
        raw = gzip.GzipFile(fileobj=raw)
    return io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), errors="replace")


def lines(raw: Any, name: str) -> Iterator[str]:
    """Each line, cut short if it is longer than an object may be."""
    number = 1
    try:
        with _text(raw) as text:
            while line := text.readline(MAX_SIZE + 1):
                yield line.lstrip("\ufeff")  # files that were joined may each bring a byte-order mark
                number += 1
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        cause = "cut off" if isinstance(error, EOFError) else "damaged"
        raise ValueError(f"{name}, line {number}: the gzip data is {cause}") from None


def _open_brackets(line: str) -> int:
    bare = _STRING.sub("", line) if '"' in line else line
    return bare.count("{") + bare.count("[") - bare.count("}") - bare.count("]")


def _too_big(place: str, start: str, noun: str) -> ValueError:
    limit = f"may take at most {MAX_SIZE // MIB} MiB and {MAX_LINES:,} lines"
    if start.lstrip().startswith("["):
        return ValueError(
            f"{place}: a JSON array is read whole, so it {limit}; write a {noun} a line instead"
        )
    return ValueError(f"{place}: a {noun} {limit}")


def _documents(source: Iterable[str], name: str, kind: Kind) -> Iterator[tuple[int, str]]:
    """Each JSON value's first line number and its text. A pretty-printed one spans lines."""
    held: list[str] = []
    opening = '{"format"' if kind.typed else '{"'  # a person may begin a line with an inner object
    first, depth, size, previous = 1, 0, 0, 0
    for number, line in enumerate(source, 1):
        if held and held[0].startswith("{") and line.startswith(opening):
            yield first, "".join(held)  # a new object begins, so the one before it was cut off
            held, depth, size, previous = [], 0, 0, number - 1
        first, size = first if held else number, size + len(line)
        if size > MAX_SIZE or number - previous > MAX_LINES:
            raise _too_big(f"{name}, line {first}", held[0] if held else line, kind.noun)
        if held or line.strip():
            held.append(line)
            depth += _open_brackets(line)
            if depth <= 0:
                yield first, "".join(held)
                held, depth, size, previous = [], 0, 0, number
    if held:
        yield first, "".join(held)


def _value(text: str, name: str, first: int, noun: str) -> Any:
    try:
        return parse_json(text.rstrip())
    except json.JSONDecodeError as error:
        cut_off = error.msg.startswith("Unterminated") or _LAST_WORD.fullmatch(error.doc, error.pos)
        cause = f"the {noun} is cut off" if cut_off else f"not valid JSON ({error.msg.removesuffix(' at')})"
        kind = _CutOffError if cut_off else ValueError
        raise kind(f"{name}, line {first + error.lineno - 1}, column {error.colno}: {cause}") from None
    except ValueError as error:
        raise ValueError(f"{name}, line {first}: {error}") from None


def _replaced(pattern: re.Pattern[str], text: str, sign: str = " ") -> str:
    """Overwrite what a pattern finds outside strings. Errors then still name the right column."""
    if not pattern.search(text):  # far quicker than stepping over every string
        return text
    return re.sub(
        f"({_STRING.pattern})|{pattern.pattern}", lambda found: found[1] or sign * len(found[0]), text
    )


def objects(raw: Any, name: str, kind: Kind) -> Iterator[Stored]:
    """The objects of an open binary file, each with its place. One that was cut off is reported last."""
    empty, cut, source = True, None, lines(raw, name)
    if kind.typed:
        source = (_replaced(_COMMENT, _replaced(_CURLY_QUOTE, line, '"')) for line in source)
    for line, text in _documents(source, name, kind):
        try:
            value = _value(_replaced(_LAST_COMMA, text) if kind.typed else text, name, line, kind.noun)
        except _CutOffError as error:
            cut = cut or error
            continue
        listed = isinstance(value, list)
        for number, item in enumerate(value if listed else [value], 1):
            place = f"{name}, {kind.noun} {number}" if listed else f"{name}, line {line}"
            with at(place):
                found = Stored(json_object(f"a {kind.noun}", item))
            empty, found.place = False, place
            yield found
    if cut or empty:
        raise ValueError(str(cut or f"{name}: the file holds no {kind.noun}s"))


def as_line(kind: Kind, value: Mapping[str, Any]) -> bytes:
    return compact_json(json_object(f"a {kind.noun}", value)).encode() + b"\n"


def wants_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def write_objects(path: PathLike, kind: Kind, values: Iterable[Mapping[str, Any]]) -> None:
    """Write a new file, gzipped if its name ends in .gz. An earlier file stays until the new one is whole."""
    text = (as_line(kind, value) for value in values)
    with replacing(path) as draft, draft.open("wb") as file:
        if wants_gzip(Path(path)):
            # No name and no time in the header, so that the same objects give the same bytes.
            with gzip.GzipFile("", "wb", GZIP_LEVEL, file, mtime=0) as packed:
                packed.writelines(text)
        else:
            file.writelines(text)
