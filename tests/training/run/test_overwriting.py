"""Replacing a run, without losing it to a new one that fails."""

import csv
import errno
import signal

import pytest
from run_support import Counter, contents, run
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from meadowgym.agents.weights.files import load_weights
from meadowgym.training.run import loop

pytestmark = pytest.mark.usefixtures("counter_stands_in_for_td")


def test_a_run_is_replaced_only_when_asked(tmp_path):
    run(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match=r"already holds a run.*--resume.*--overwrite"):
        run(tmp_path)
    with pytest.raises(FileNotFoundError):
        run(tmp_path, overwrite=True, init=tmp_path / "absent.npz")
    assert contents(tmp_path) == before
    assert run(tmp_path, overwrite=True, steps=20).steps == 20
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("failing", ["meanwhile", "agent"])
def test_overwrite_keeps_the_old_run_if_the_new_one_fails_before_a_checkpoint(tmp_path, monkeypatch, failing):
    run(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(Counter, failing, lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(tmp_path, overwrite=True, seed=1, evaluations=1, eval_games=8)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("stop", "error"),
    [(lambda _: signal.raise_signal(signal.SIGINT), KeyboardInterrupt), (lambda _: 1 / 0, ZeroDivisionError)],
)
def test_an_overwrite_that_is_stopped_before_a_checkpoint_keeps_both_runs(tmp_path, stop, error):
    run(tmp_path)
    before, handler = contents(tmp_path), signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.warns(UserWarning, match="still holds the earlier run.*stopped"), pytest.raises(error):
        run(tmp_path, overwrite=True, seed=1, callback=stop)
    signal.signal(signal.SIGINT, handler)
    assert contents(tmp_path).items() >= before.items()
    assert load_weights(tmp_path / "stopped").training["steps"] == 10
    assert run(tmp_path / "stopped", resume=True, seed=1).steps == 50


@pytest.mark.parametrize("checkpoint_seconds", [0, 1000])
def test_a_run_that_replaces_another_has_all_its_own_logs(tmp_path, checkpoint_seconds):
    run(tmp_path)
    run(tmp_path, overwrite=True, steps=21, settings={"stride": 7}, checkpoint_seconds=checkpoint_seconds)
    rows = csv.DictReader((tmp_path / "progress.csv").read_text().splitlines())
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("minutes")
    assert [int(row["steps"]) for row in rows] == [event.step for event in events] == [0, 7, 14, 21]
    assert run(tmp_path, resume=True, steps=28).history[-1]["train/slices"] == 4


def test_overwrite_keeps_the_old_run_if_the_new_one_cannot_be_saved(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run(tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(loop, "save_weights", full_disk)  # the last of a run's first files
    with pytest.raises(OSError, match="No space"):
        run(tmp_path, overwrite=True, seed=1)
    assert contents(tmp_path) == before
