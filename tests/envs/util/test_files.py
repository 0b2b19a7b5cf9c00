"""Writing that spoils nothing, and the message for a missing extra."""

import os
import stat
import threading

import pytest
from file_support import disk_full_after

from meadowgym.envs.util import extras
from meadowgym.envs.util.files import (
    append,
    check_writable,
    check_writable_file,
    csv_text,
    replacing,
    write_file,
)


def test_a_file_is_replaced_only_when_its_draft_is_whole(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    path, link = tmp_path / ("long" * 62 + ".txt"), tmp_path / "link.txt"
    path.touch(0o600)
    link.symlink_to(path)
    for name in (path, link):
        with replacing(name) as draft:
            draft.write_text(name.stem[:4])
    assert link.is_symlink()
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("link", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe, heard = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: heard.append(pipe.read_text()), daemon=True)
    reader.start()
    with replacing(pipe) as draft:
        draft.write_text("hello")
    reader.join(10)
    assert heard == ["hello"]
    assert pipe.is_fifo()


def test_appends_from_several_writers_do_not_mix(tmp_path):
    def write(letter):
        for _ in range(20):
            append(tmp_path / "log", letter * 50_000 + b"\n", separator=b"\n")

    writers = [threading.Thread(target=write, args=(letter,)) for letter in (b"a", b"b", b"c")]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [len(set(line)) for line in (tmp_path / "log").read_bytes().splitlines()] == [1] * 60


def test_a_place_that_takes_no_data_is_reported_beforehand_by_its_name(tmp_path):
    (tmp_path / "file").write_text("kept")
    with pytest.raises(NotADirectoryError, match="file"):
        check_writable(tmp_path / "file")
    with pytest.raises(NotADirectoryError, match="file"):
        check_writable_file(tmp_path / "file" / "games.jsonl")
    with pytest.raises(IsADirectoryError):
        check_writable_file(tmp_path)
    with pytest.raises(OSError, match="run"), disk_full_after(0):
        check_writable(tmp_path / "run")
    check_writable_file(tmp_path / "file")
    assert (tmp_path / "file").read_text() == "kept"


def test_names_stay_text_in_a_spreadsheet():
    assert [csv_text(name) for name in ("=1+1", " @x", "-x", "+x")] == ["'=1+1", "' @x", "'-x", "'+x"]
    assert [csv_text(value) for value in ("mcts:simulations=9", -3, None)] == ["mcts:simulations=9", -3, None]


def test_a_missing_extra_is_one_line_that_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(
        ImportError, match=r'^this needs the web extra .*pip install "\.\[web\]" in a clone.*$'
    ):
        extras.require("web")


def test_a_killed_writers_draft_is_removed_and_a_living_ones_is_not(tmp_path):
    path = tmp_path / "games[1].jsonl"
    with replacing(path) as living:
        living.write_text("slow")
        (dead := living.with_stem(living.stem[:-8] + "0" * 8)).write_text("half")
        os.utime(dead, (0, 0))
        write_file(path, "quick")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "slow")
