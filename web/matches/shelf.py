"""Every game at the table, a file each. A change is on the disk before the page hears of it."""

import contextlib
import re
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from ..catalogue import Catalogue
from ..refusals import Refusal
from .files import read_match, read_summary, write_match
from .match import Match

MAX_GAMES = 10_000
_IN_MEMORY = 32  # the others are read again when they are next used
_SUFFIX = ".jsonl"
_KEY = re.compile(r"[0-9A-Za-z_-]{1,64}")
_GONE = "There is no such game here. It was deleted, or its address is wrong."


def _stamp(path: Path) -> tuple[int, ...]:
    """It changes when a file is written, as by another server with the same folder."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


class Shelf:
    """Matches by their unguessable keys."""

    def __init__(self, folder: Path, catalogue: Catalogue) -> None:
        self._folder, self._catalogue = folder, catalogue
        self._recent: OrderedDict[str, tuple[tuple[int, ...], Match]] = OrderedDict()
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()  # of those two

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}{_SUFFIX}"

    def _keys(self) -> list[str]:
        paths = self._folder.glob(f"*{_SUFFIX}")
        return [path.stem for path in paths if _KEY.fullmatch(path.stem)]

    @contextlib.contextmanager
    def _alone_with(self, key: str) -> Iterator[Path]:
        with self._lock:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:
            if not (_KEY.fullmatch(key) and self._path(key).is_file()):
                raise Refusal(404, _GONE)
            yield self._path(key)

    def _remember(self, key: str, match: Match) -> None:
        with self._lock:
            self._recent[key] = _stamp(self._path(key)), match
            if len(self._recent) > _IN_MEMORY:
                self._recent.popitem(last=False)

    def _take(self, key: str) -> Match:
        with self._lock:
            stamp, match = self._recent.pop(key, (None, None))
        if match and stamp == _stamp(self._path(key)):
            return match
        try:
            return read_match(self._path(key), self._catalogue)
        except (ValueError, OSError) as error:
            message = "This game cannot be opened: its file is damaged, or is from a later release."
            raise Refusal(400, message, f"{self._path(key).name}: {error}") from None

    def _write(self, key: str, match: Match) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            write_match(self._path(key), match)
        except OSError as error:
            raise Refusal(
                507, f"The game cannot be kept, so nothing was changed: {error.strerror}."
            ) from None

    def add(self, match: Match) -> str:
        if len(self._keys()) >= MAX_GAMES:
            raise Refusal(429, f"The table keeps {MAX_GAMES:,} games, which is the most. Delete one first.")
        self._write(key := secrets.token_hex(12), match)
        self._remember(key, match)
        return key

    @contextlib.contextmanager
    def holding(self, key: str) -> Iterator[Match]:
        """A match to ourselves. If a change to it fails part of the way, the file's version stands."""
        with self._alone_with(key):
            match = self._take(key)
            saved = match.revision, astuple(match.assistance)
            try:
                yield match
                if saved != (changed := (match.revision, astuple(match.assistance))):
                    self._write(key, match)
                    saved = changed
            finally:
                if saved == (match.revision, astuple(match.assistance)):
                    self._remember(key, match)

    def delete(self, key: str) -> None:
        with self._alone_with(key) as path:
            path.unlink()

    def _listed(self, key: str, played: float) -> dict[str, Any]:
        try:
            summary = read_summary(self._path(key))
        except (ValueError, OSError):
            summary = {"title": "A game that cannot be opened", "status": self._path(key).name}
        return summary | {"id": key, "played": played}

    def listing(self, count: int) -> dict[str, Any]:
        """The games that were played last, latest first."""
        times = {}
        for key in self._keys():
            with contextlib.suppress(FileNotFoundError):  # it was deleted meanwhile
                times[key] = self._path(key).stat().st_mtime
        latest = sorted(times, key=times.__getitem__, reverse=True)[:count]
        return {"games": [self._listed(key, times[key]) for key in latest], "total": len(times)}
