"""Other people's machines, imitated by their documented behaviour."""

import builtins
import errno
import io
import os
import sys
import types
from pathlib import Path

import pytest

from meadowgym import envs
from meadowgym.envs.engine.threads import available_cores
from meadowgym.envs.util import files
from meadowgym.training.run.logs import write_table


def deny(*_, **__):
    raise PermissionError(errno.EACCES, "Access is denied")


def test_windows_keeps_both_versions_of_a_file_that_a_spreadsheet_has_open(tmp_path, monkeypatch):
    (path := tmp_path / "results.csv").write_text("old")
    monkeypatch.setattr(os, "replace", deny)
    with pytest.raises(PermissionError, match="another program has it open") as caught:
        files.write_file(path, "new")
    (kept,) = set(tmp_path.iterdir()) - {path}
    assert (path.read_text(), kept.read_text(), kept.suffix) == ("old", "new", ".csv")
    assert kept.name in str(caught.value)


def test_windows_lets_a_run_go_on_while_its_log_is_open(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "replace", deny)
    with pytest.warns(UserWarning, match="open in another program"):
        write_table(tmp_path / "log.csv", [{"steps": 1}])
    assert not list(tmp_path.iterdir())


def test_windows_locks_an_append_without_fcntl(tmp_path, monkeypatch):
    locked = []
    msvcrt = types.SimpleNamespace(LK_LOCK=1, locking=lambda file, *_: locked.append(os.lseek(file, 0, 1)))
    monkeypatch.setattr(files, "sys", types.SimpleNamespace(platform="win32"))
    monkeypatch.setitem(sys.modules, "msvcrt", msvcrt)
    monkeypatch.setitem(sys.modules, "fcntl", None)
    for line in (b"a\n", b"b\n"):
        files.append(tmp_path / "games", line, b"\n")
    assert (tmp_path / "games").read_bytes() == b"a\nb\n"
    assert len(locked) == 2 and min(locked) > 4


def test_windows_tries_a_forbidden_folder_once(tmp_path, monkeypatch):
    tries = []
    for owner, name in ((os, "open"), (Path, "open")):
        monkeypatch.setattr(owner, name, lambda *_, **__: deny(tries.append(1)))
    with pytest.raises(PermissionError, match=tmp_path.name):
        files.check_writable(tmp_path)
    assert len(tries) == 1


def test_macos_counts_cores_without_affinity(monkeypatch):
    import psutil

    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.delattr(psutil.Process, "cpu_affinity", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    assert available_cores() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has cgroups")
def test_a_container_uses_no_more_threads_than_its_quota(monkeypatch):
    quota, real_open, real_exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or real_exists(path))
    monkeypatch.setattr(
        builtins,
        "open",
        lambda path, *more, **named: (
            io.StringIO("250000 100000") if path == quota else real_open(path, *more, **named)
        ),
    )
    assert envs.batch("dandelions", 1).states().threads == 3
