"""The run machinery, driven by a trainer that only counts."""

import csv
import json
import re
import shlex
import signal
import sys
import time
import types

import numpy as np
import pytest
from numba.core import event
from run_support import Counter, command, contents, run
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from meadowgym import training
from meadowgym.agents.weights.files import load_weights
from meadowgym.envs.util import clock
from meadowgym.training.run import ladder
from meadowgym.training.run.folder import RunFolder

pytestmark = pytest.mark.usefixtures("counter_stands_in_for_td")


def test_a_run_leaves_its_logs_curve_configuration_and_agent(tmp_path):
    done = run(tmp_path, evaluations=2, eval_games=100, steps=40, settings={"plays": "greedy"})

    rows = list(csv.DictReader((tmp_path / "progress.csv").read_text().splitlines()))
    assert [row["steps"] for row in rows] == ["0", "10", "20", "30", "40"]
    assert [row["train/progress"] for row in rows] == ["", "0.0", "0.25", "0.5", "0.75"]
    assert [bool(row["eval/win_share_against_greedy"]) for row in rows] == [True, False, True, False, True]
    assert done.history[-1]["eval/win_share_against_random"] > 0.6
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [(e.step, e.value) for e in board.Scalars("train/slices")] == [(10, 1), (20, 2), (30, 3), (40, 4)]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    config = json.loads((tmp_path / "config.json").read_text())
    assert (config["format"], config["steps"], config["settings"]["stride"]) == (1, 40, 10)
    assert load_weights(tmp_path).training["steps"] == done.steps == 40


def test_evaluation_keeps_to_the_validation_split(tmp_path, monkeypatch):
    splits, evaluate = set(), ladder.benchmarks.evaluate

    def watched(*args, **kwargs):
        result = evaluate(*args, **kwargs)
        splits.add(result.stamp["split"])
        return result

    monkeypatch.setattr(ladder.benchmarks, "evaluate", watched)
    run(tmp_path, evaluations=1, eval_games=8)
    assert splits == {"validation"}


def test_the_stamped_command_gives_the_same_configuration(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    run(first, players=3, track=[2, 2, 2, 2, 2], seed=7, settings={"share": 0.1234567, "careful": True})
    words = shlex.split(load_weights(first).training["command"])
    assert command(*words[2:], "--out", second, "--evaluations", 0).exit_code == 0
    assert (second / "config.json").read_text() == (first / "config.json").read_text()


def test_two_runs_cannot_share_a_folder(tmp_path):
    with RunFolder(tmp_path).claimed(), pytest.raises(ValueError, match="another run is training"):
        run(tmp_path)


def test_an_unwritable_folder_is_reported_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(Counter, "meanwhile", lambda _: pytest.fail("it trained"))
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="file"):
        run(tmp_path / "file" / "run")


def test_ctrl_c_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(
        Counter, "meanwhile", lambda self: self.slices == 3 and signal.raise_signal(signal.SIGINT)
    )
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        stopped = command("dandelions", "--algo", "td", "--steps", 50, "--evaluations", 0, "--out", tmp_path)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, old)
    assert (stopped.exit_code, load_weights(tmp_path).training["steps"]) == (130, 30)
    assert "--resume" in stopped.output
    done = training.train("dandelions", out=tmp_path, resume=True, evaluations=0)
    assert [row["train/slices"] for row in done.history[1:]] == [1, 2, 3, 4, 5]


def test_a_crash_goes_back_to_the_last_checkpoint(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Counter, "meanwhile", lambda self: 1 / (4 - self.slices))
        with pytest.raises(ZeroDivisionError):
            run(tmp_path, checkpoint_seconds=0)
    assert load_weights(tmp_path).training["steps"] == 30
    assert [row["steps"] for row in run(tmp_path, resume=True).history] == [0, 10, 20, 30, 40, 50]


def test_resuming_keeps_the_options_and_may_lengthen_the_run(tmp_path):
    run(tmp_path, players=3, settings={"stride": 25})
    assert (
        command("dandelions", "--resume", "--out", tmp_path, "--steps", 90, "--evaluations", 0).exit_code == 0
    )
    weights = load_weights(tmp_path)
    assert (weights.players, weights.training["steps"], weights.arrays["slices"]) == ([3], 100, 4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"players": 3}, "players=2"),
        ({"seed": 1}, "seed=0"),
        ({"algo": "ppo"}, "algo='td'"),
        ({"settings": {"stride": 5}}, "stride=10"),
        ({"game": "sour_solo"}, "plays dandelions"),
        ({"overwrite": True}, "one of resume and overwrite"),
    ],
)
def test_resuming_refuses_another_run(tmp_path, change, message):
    run(tmp_path)
    with pytest.raises(ValueError, match=message):
        run(tmp_path, resume=True, **change)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("checkpoint.npz", lambda data: data[: len(data) // 2], "cut off or damaged"),
        ("checkpoint.npz", lambda data: b"", "cut off or damaged"),
        ("config.json", lambda data: data[:-20], "cannot resume"),
        ("config.json", lambda data: data.replace(b'"seed"', b'"sead"'), "wrong or missing"),
        ("config.json", lambda data: data.replace(b'"seed": 0', b'"seed": "x"'), "seed must be"),
        ("config.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "newer"),
        ("config.json", lambda data: data.replace(b'"players": 2', b'"cards": "a.csv"'), "cards"),
    ],
)
def test_a_damaged_file_gets_one_line_and_stays(tmp_path, name, damage, message):
    run(tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    before = contents(tmp_path)
    result = command("dandelions", "--resume", "--out", tmp_path)
    (line,) = result.output.splitlines()
    assert result.exit_code == 1 and name in line and message in line
    assert contents(tmp_path) == before


def test_a_checkpoint_of_other_shapes_is_refused(tmp_path, monkeypatch):
    run(tmp_path)
    monkeypatch.setattr(Counter, "state", lambda self: {"slices": np.zeros(3, int)})
    with pytest.raises(ValueError, match="do not fit"):
        run(tmp_path, resume=True)
    monkeypatch.setattr(Counter, "upgraded", lambda self, state: {"slices": state["slices"].repeat(3)})
    monkeypatch.setattr(Counter, "restore", lambda self, state: None)
    assert run(tmp_path, resume=True).steps == 50


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"algo": "dqn"}, "one of ppo, td"),
        ({"minutes": 1}, "not in both"),
        ({"steps": None, "minutes": float("nan")}, "minutes must be a number"),
        ({"steps": 0}, "steps must be a whole number"),
        ({"settings": {"strid": 1}}, "the settings are stride, share, careful, plays"),
        ({"settings": {"stride": "2.5"}}, "stride must be a whole number from 1 to 100"),
        ({"settings": {"share": "nan"}}, "share must be a number from 0 to 1"),
        ({"settings": {"careful": "maybe"}}, "one of true, false"),
        ({"settings": {"plays": "me"}}, "one of random, greedy"),
        ({"callback": "print"}, "callback must be a function"),
        ({"resume": True}, "no run to resume"),
        ({"minuets": 3}, "no option 'minuets'"),
    ],
)
def test_a_wrong_choice_names_the_valid_ones_and_makes_no_folder(tmp_path, choices, message):
    with pytest.raises(ValueError, match=message):
        run(tmp_path / "run", **choices)
    assert not (tmp_path / "run").exists()


def test_minutes_count_learning_but_not_compiling_or_the_callback(tmp_path, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(
        clock, "time", types.SimpleNamespace(perf_counter=lambda: now[0], process_time=time.process_time)
    )

    def slow(self):
        now[0] += 10
        with event.trigger_event("numba:compiler_lock"), event.trigger_event("numba:compiler_lock"):
            now[0] += 1000

    monkeypatch.setattr(Counter, "meanwhile", slow)
    done = run(tmp_path, steps=None, minutes=1, callback=lambda _: slow(None))
    assert (done.steps, done.minutes) == (60, 1)


def test_greedy_is_passed_only_once_the_learner_stays_clearly_ahead():
    def minutes(*scores):
        rows = [
            {"minutes": i, "eval/score": s, "eval/score_low": s - 2, "eval/score_of_greedy": 36}
            for i, s in enumerate(scores)
        ]
        row = ladder.passing([*rows, {"minutes": 99}], players=1)
        return row and row["minutes"]

    assert minutes(2, 40, 37, 41, 50) == 3
    assert minutes(2, 40, 30) is None


@pytest.mark.parametrize(
    ("begun", "asked"),
    [([], []), ([], ["--seeds", 2]), (["--seeds", 2, "--seed", 4], []), (["--seeds", 2], ["--seeds", 2])],
)
def test_a_bare_resume_gives_the_command_for_a_run_of_another_trainer(tmp_path, monkeypatch, begun, asked):
    monkeypatch.chdir(tmp_path)
    command("dandelions", "--algo", "td", "--steps", 20, "--evaluations", 0, *begun)
    refused = command("dandelions", "--resume", "--steps", 40, *asked)
    assert refused.exit_code == 1 and "dandelions-td holds a run" in refused.output
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["dandelions-td"]
    advised = shlex.split(re.search(r"`meadowgym train (.*)`", refused.output)[1])
    assert command(*advised, "--evaluations", 0).exit_code == 0
    assert [load_weights(path).training["steps"] for path in tmp_path.rglob("agent.npz")] == [40] * (
        2 if begun else 1
    )


def test_a_run_needs_neither_tensorboard_nor_matplotlib(tmp_path, monkeypatch):
    for name in ("tensorboard", "matplotlib"):
        monkeypatch.setitem(sys.modules, name, None)
    run(tmp_path, evaluations=1, eval_games=8)
    written = {path.name for path in tmp_path.iterdir()} - {".lock"}
    assert written == {"config.json", "checkpoint.npz", "agent.npz", "progress.csv"}


def test_a_full_disk_under_the_logs_gets_one_line(tmp_path):
    """No file may grow past 3,000 bytes, which TensorBoard's log is the first to reach."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    run(tmp_path / "first")  # so that nothing is compiled or imported under the limit

    def fill_the_disk(self):
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))

    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Counter, "meanwhile", fill_the_disk)
            result = command(
                "dandelions", "--algo", "td", "--steps", 1000, "--evaluations", 0, "--out", tmp_path
            )
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    (line,) = result.output.splitlines()
    assert result.exit_code == 1 and "events.out.tfevents" in line and "File too large" in line
    assert run(tmp_path, resume=True).steps == 50


def test_settings_are_listed_with_their_meaning():
    assert "stride=10" in command("dandelions", "--algo", "td", "--list-settings").output.splitlines()[0]


@pytest.mark.parametrize("left", [["config.json"], ["checkpoint.npz"], ["config.json", "checkpoint.npz"]])
def test_the_advice_after_a_run_is_killed_as_it_starts_works(tmp_path, left):
    run(tmp_path)
    for path in RunFolder(tmp_path).files():
        if path.name not in left:
            path.unlink()
    with pytest.raises(FileExistsError) as refusal:
        run(tmp_path)
    advised = re.search(r"--(\w+)", str(refusal.value))[1]
    assert run(tmp_path, **{advised: True}).steps == 50


def test_weights_tell_each_command_that_made_them(tmp_path):
    run(tmp_path)
    first = load_weights(tmp_path).training["command"]
    run(tmp_path, resume=True, steps=70)
    run(tmp_path, resume=True, steps=70)  # it learns nothing
    told = load_weights(tmp_path).training
    assert told["command"] == first
    assert told["resumed"] == [{"steps": 50, "command": first.replace("50", "70") + " --resume"}]


def test_a_choice_that_can_have_no_effect_gives_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="eval_games has no effect"):
        run(tmp_path, eval_games=50)
    with pytest.warns(UserWarning, match="that long already"):
        run(tmp_path, resume=True, steps=20)
