"""A set keeps a folder as one small archive."""

import contextlib
import tarfile
import tempfile
from pathlib import Path


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def pack(path, folder, patterns):
    with tarfile.open(path, "w:xz") as archive:
        for pattern in patterns:
            files = sorted(Path(folder).glob(pattern))
            assert files, f"no file matches {pattern}"
            for file in files:
                archive.add(file, file.relative_to(folder), filter=_anonymous)


@contextlib.contextmanager
def unpacked(path):
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(path) as archive:
            archive.extractall(scratch, filter="data")
        yield Path(scratch)
