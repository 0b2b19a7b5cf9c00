"""Every game at the table, a file each. A change is on the disk before the page hears of it.

No lock is held while an agent thinks, so one that hangs blocks no other request, and another server may share
the folder. Instead a change is written only if the file is still the one that it was made from.
"""

import contextlib
import re
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any

from ..catalogue import Catalogue
from ..folder import write_private
from ..refusals import Refusal
from .files import decode_match, encode_match, read_summary
from .match import Match

MAX_GAMES = 10_000
MOVED_ON = "The game had already moved on, perhaps in another tab. This is how it stands now."
_IN_MEMORY = 32  # the others are played through again when they are next used
_SUFFIX = ".jsonl"
_ID = re.compile(r"[0-9A-Za-z_-]{1,64}")
_GONE = "There is no such game here. It was deleted, or its address is wrong."
_UNREADABLE = "This game cannot be opened: its file is damaged, or is from a later release."


def _version(match: Match) -> tuple[object, ...]:
    """It differs after any change that must be written."""
    return match.revision, astuple(match.assistance), match.steps_done


class GameStore:
    """Matches by their ids."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._folder, self._catalogue = catalogue.folder, catalogue
        self._recent: OrderedDict[str, tuple[bytes, Match]] = OrderedDict()  # each with its file's content
        self._lock = threading.Lock()  # guards that

    def _path(self, game_id: str) -> Path:
        if not _ID.fullmatch(game_id):
            raise Refusal(404, _GONE)
        return self._folder.games / f"{game_id}{_SUFFIX}"

    def _ids(self) -> list[str]:
        return [path.stem for path in self._folder.games.glob(f"*{_SUFFIX}") if _ID.fullmatch(path.stem)]

    def _read(self, game_id: str) -> bytes:
        try:
            return self._path(game_id).read_bytes()
        except FileNotFoundError:
            raise Refusal(404, _GONE) from None
        except OSError as error:
            raise Refusal(400, _UNREADABLE, error) from None

    def _remember(self, game_id: str, data: bytes, match: Match) -> None:
        with self._lock:
            self._recent[game_id] = data, match
            if len(self._recent) > _IN_MEMORY:
                self._recent.popitem(last=False)

    def _take(self, game_id: str, data: bytes) -> Match:
        """The match that `data` describes, which leaves the memory until it is remembered again."""
        with self._lock:
            remembered, match = self._recent.pop(game_id, (None, None))
        if match and remembered == data:
            return match
        try:
            return decode_match(data, self._catalogue)
        except (ValueError, OSError) as error:
            raise Refusal(400, _UNREADABLE, f"{self._path(game_id).name}: {error}") from None

    def _write(self, game_id: str, match: Match, previous: bytes | None = None) -> bytes:
        """Write a new game, or one whose file must still hold `previous`. Return the new content."""
        data = encode_match(match)
        try:
            with self._folder.locked():
                if previous is not None and self._read(game_id) != previous:
                    raise Refusal(409, MOVED_ON)
                write_private(self._path(game_id), data)
        except OSError as error:
            raise Refusal(
                507, f"The game cannot be kept, so nothing was changed: {error.strerror}."
            ) from None
        return data

    def add(self, match: Match) -> str:
        if len(self._ids()) >= MAX_GAMES:
            raise Refusal(429, f"The table keeps {MAX_GAMES:,} games, which is the most. Delete one first.")
        game_id = secrets.token_hex(12)
        self._remember(game_id, self._write(game_id, match), match)
        return game_id

    @contextlib.contextmanager
    def holding(self, game_id: str) -> Iterator[Match]:
        """A match that no other thread has. If a change fails part of the way, the file's version stands."""
        data = self._read(game_id)
        match = self._take(game_id, data)
        saved = _version(match)
        try:
            yield match
            if _version(match) != saved:
                data = self._write(game_id, match, previous=data)
                saved = _version(match)
        finally:
            if _version(match) == saved:
                self._remember(game_id, data, match)

    def delete(self, game_id: str) -> None:
        with self._folder.locked():
            try:
                self._path(game_id).unlink()
            except FileNotFoundError:
                raise Refusal(404, _GONE) from None

    def _listed(self, game_id: str, played: float) -> dict[str, Any]:
        path = self._path(game_id)
        try:
            summary = read_summary(path)
        except (ValueError, OSError):
            summary = {"title": "Unknown game", "status": f"{path.name} is damaged, or from a later release."}
        return summary | {"id": game_id, "played": played}

    def listing(self, count: int) -> dict[str, Any]:
        """The games that were played last, latest first."""
        times = {}
        for game_id in self._ids():
            with contextlib.suppress(FileNotFoundError):  # it was deleted meanwhile
                times[game_id] = self._path(game_id).stat().st_mtime
        latest = sorted(times, key=times.__getitem__, reverse=True)[:count]
        return {"games": [self._listed(game_id, times[game_id]) for game_id in latest], "total": len(times)}
