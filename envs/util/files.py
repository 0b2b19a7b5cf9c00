"""Write files so that a crash or a full disk never spoils what was there."""

import contextlib
import errno
import glob
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ABANDONED = 24 * 3600  # seconds: a draft that has lain this long was left by a killed writer
_LOCKED_BYTE = 2**31 - 2  # far past the data, as a lock on Windows keeps readers out too
_STEM_IN_DRAFTS = 40  # so that a draft's name is never too long where the file's is not


class FileInUseError(PermissionError):
    """Windows will not replace a file that a spreadsheet, or another program, has open."""


def _failure(code: int, path: PathLike) -> OSError:
    return OSError(code, os.strerror(code), str(path))


@contextlib.contextmanager
def _naming(path: PathLike, draft: Path | None = None) -> Iterator[None]:
    """Make an error that names no file, or the draft, name the user's file."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        raise _failure(error.errno, path) from None


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout: it can be written to, but must never be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def _refuse_unwritable(path: Path) -> None:
    if path.is_dir():
        raise _failure(errno.EISDIR, path)
    if path.exists() and not os.access(path, os.W_OK):
        raise _failure(errno.EACCES, path)


def _new_draft(target: Path, named: Path) -> Path:
    """A draft's path beside `target`. The abandoned drafts of the same file are removed."""
    start = f".{named.stem[:_STEM_IN_DRAFTS]}-"
    for old in target.parent.glob(glob.escape(start) + "[0-9a-f]" * 8 + glob.escape(named.suffix)):
        with contextlib.suppress(OSError):
            if time.time() - old.stat().st_mtime > _ABANDONED:
                old.unlink()
    return target.with_name(start + secrets.token_hex(4) + named.suffix)


def _put_in_place(draft: Path, target: Path, rescue: bool) -> None:
    try:
        draft.replace(target)
    except PermissionError:
        reason = "it cannot be replaced, perhaps as another program has it open"
        if rescue:
            kept = draft.with_name(draft.name.removeprefix("."))
            draft.rename(kept)
            reason += f". The new version is {kept}"
        raise FileInUseError(errno.EACCES, reason, str(target)) from None


@contextlib.contextmanager
def replacing(path: PathLike, rescue: bool = True) -> Iterator[Path]:
    """Yield a draft to write, with the same suffix. It takes `path`'s place only once it is whole.

    If that file is in use, `rescue` keeps the draft under another name.
    """
    path = Path(path)
    _refuse_unwritable(path)
    if _is_stream(path):
        with _naming(path):
            yield path
        return
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = _new_draft(target, path)
    try:
        with _naming(path, draft):
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            _put_in_place(draft, target, rescue)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_file(path: PathLike, data: str | bytes) -> None:
    """Replace a file. Libraries write to memory first, as many fail untidily when the disk is full."""
    with replacing(path) as draft:
        draft.write_bytes(data.encode() if isinstance(data, str) else data)


def _lock(file: BinaryIO) -> None:
    """Keep other processes' appends out until the file is closed, where the system can."""
    with contextlib.suppress(OSError, ImportError):
        if sys.platform == "win32":
            import msvcrt

            file.seek(_LOCKED_BYTE)
            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)


def append(path: PathLike, data: bytes, separator: bytes = b"") -> None:
    """Add all of `data` to a file, or none of it. `separator` goes first if the file does not end in it."""
    path = Path(path)
    with _naming(path):
        if _is_stream(path):
            path.write_bytes(data)
            return
        with path.open("ab+", buffering=0) as file:
            _lock(file)
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - len(separator), 0))
            rest = memoryview(data if file.read() in (b"", separator) else separator + data)
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except BaseException:
                file.truncate(size)
                raise


def check_writable(folder: PathLike) -> None:
    """Make a folder if need be, and fail now, before long work, if it takes no data."""
    if Path(folder).exists() and not Path(folder).is_dir():
        raise _failure(errno.ENOTDIR, folder)
    # On Windows, `tempfile` would try one name after another in a folder that it may not write to.
    probe = Path(folder, f".probe-{secrets.token_hex(4)}")
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        probe.write_bytes(b"probe")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    finally:
        with contextlib.suppress(OSError):
            probe.unlink()


def check_writable_file(path: PathLike) -> None:
    """The same for a file that will be written later. One that exists is left as it is."""
    path = Path(path)
    _refuse_unwritable(path)
    if not _is_stream(path):
        check_writable(path.parent)


def refuse_overwriting(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse to write over a file that the same job reads, under any of its names."""
    read = [Path(path) for path in inputs if Path(path).is_file()]
    for output in map(Path, outputs):
        if output.is_file() and any(map(output.samefile, read)):
            raise ValueError(f"{output} is an input, so it cannot be an output too: choose another name")


def csv_text(value: object) -> object:
    """A value for a CSV cell. Text that a spreadsheet would run as a formula gets a leading quote."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value
