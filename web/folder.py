"""The folder in which the table keeps its games, decks and key. Several servers may share it."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

import filelock

from ..envs.util.files import check_writable, replacing

_PRIVATE_FILE, _PRIVATE_FOLDER = 0o600, 0o700
_LOCK_SECONDS = 30.0  # the lock is held only to read and write a file, so a longer wait means a stuck server
_LOCK_POLL_SECONDS = 0.005


def write_private(path: Path, data: bytes) -> None:
    """Replace a file with one that only its owner can read, even while it is being written."""
    _make_private(path)  # the new file takes the old one's mode
    with replacing(path, rescue=False) as draft:
        draft.touch(_PRIVATE_FILE)
        draft.write_bytes(data)


def _make_private(path: Path) -> None:
    with contextlib.suppress(OSError):  # the file is not there yet, or its disk has no modes
        path.chmod(path.stat().st_mode & _PRIVATE_FOLDER)


class TableFolder:
    """Made if need be, and refused if it cannot be written.

    The mode of an existing folder is left alone, as it may hold other things. The table's own files in it
    are made private.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.games, self.decks, self.key = path / "games", path / "decks.json", path / "key"
        try:
            self._create()
            check_writable(self.path)
            check_writable(self.games)
        except OSError as error:
            raise OSError(
                f"the table cannot keep its games in {error.filename}: {error.strerror}; "
                "name another folder with --folder"
            ) from None
        for own in (self.games, self.decks, self.key):
            _make_private(own)

    def _create(self) -> None:
        for folder in (self.path, self.games):
            with contextlib.suppress(FileExistsError):
                folder.mkdir(_PRIVATE_FOLDER, parents=True)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep all other threads and servers from changing the folder. Every change must be made inside."""
        self._create()
        lock = filelock.FileLock(self.path / "table.lock", mode=_PRIVATE_FILE)
        try:
            held = lock.acquire(_LOCK_SECONDS, _LOCK_POLL_SECONDS)
        except filelock.Timeout:
            raise OSError(errno.EBUSY, "another meadowgym play has locked the table's folder") from None
        with held:
            yield
