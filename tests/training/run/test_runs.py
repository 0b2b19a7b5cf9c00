"""The run machinery, driven by a trainer that only counts."""

import csv
import dataclasses
import errno
import json
import re
import shlex
import signal
import sys
import time
import types

import numpy as np
import pytest
from click.testing import CliRunner
from numba.core import event
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from meadowgym import agents, cli, training
from meadowgym.agents.weights.files import Weights, load_weights
from meadowgym.envs.util import clock
from meadowgym.training import trainer
from meadowgym.training.run import ladder, loop
from meadowgym.training.run.folder import RunFolder
from meadowgym.training.settings import setting


@dataclasses.dataclass(frozen=True)
class CounterSettings:
    stride: int = setting(10, "Steps in a slice.", 1, 100)
    share: float = setting(0.5, "Unused.", 0, 1)
    careful: bool = setting(False, "Unused.")
    plays: str = setting("random", "The agent.", choices=("random", "greedy"))


class Counter(trainer.Trainer):
    def __init__(self, setup, settings):
        super().__init__(setup, settings)
        self.slices = 0

    @classmethod
    def default_settings(cls, game):
        return CounterSettings()

    def meanwhile(self):
        """Tests replace this, to disturb a slice."""

    def advance(self, progress):
        self.slices += 1
        self.meanwhile()
        return trainer.Slice(self.settings.stride, {"slices": self.slices, "progress": progress})

    def weights(self):
        game = self.setup.game
        return Weights("ppo", game.env_id, [game.players], game.options, self.state())

    def agent(self):
        return agents.load(self.settings.plays)

    def state(self):
        return {"slices": np.array(self.slices)}

    def restore(self, state):
        self.slices = int(state["slices"])


@pytest.fixture(autouse=True)
def counter_stands_in_for_td(monkeypatch):
    monkeypatch.setitem(sys.modules, "counting", types.SimpleNamespace(Counter=Counter))
    monkeypatch.setitem(trainer._TRAINERS, "td", ("counting", "Counter"))


def run(out, game="dandelions", **choices):
    usual = {"algo": "td", "steps": 50, "evaluations": 0, "threads": 1, "progress_bar": False}
    return training.train(game, out=out, **usual | choices)


def command(*words):
    return CliRunner().invoke(cli.meadowgym, ["train", *map(str, words)])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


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


def test_several_seeds_share_a_plot(tmp_path):
    words = ["dandelions", "--algo", "td", "--steps", 20, "--evaluations", 1, "--eval-games", 50]
    result = command(*words, "--seeds", 2, "--seed", 5, "--out", tmp_path)
    assert result.output.count("did not pass greedy") == 2
    assert [RunFolder(tmp_path / f"seed-{n}").read_config().seed for n in (5, 6)] == [5, 6]
    assert (tmp_path / "curves.png").exists()


def seeds_output(out, *words, game="dandelions"):
    result = command(game, "--algo", "td", "--steps", 20, "--threads", 1, "--quiet", "--out", out, *words)
    assert result.exit_code == 0, result.output
    return result.stdout.partition("\n\n")[2].splitlines()


def test_seeds_end_with_their_results_and_an_interval_over_them(tmp_path, monkeypatch):
    scores = iter([0, 40, 0, 42, 0, 47])  # each seed is evaluated before and after
    pars = {"eval/score_of_random": 10, "eval/score_of_greedy": 36}
    monkeypatch.setattr(ladder.Ladder, "measure", lambda *_: {"eval/score": next(scores)} | pars)
    monkeypatch.setitem(sys.modules, "matplotlib", None)  # four pictures take a second
    lines = seeds_output(tmp_path, "--seeds", 3, "--evaluations", 1, "--harvesters", 5, game="sour_solo")
    assert [line.split()[::3] for line in lines[1:4]] == [["0", "40.0"], ["1", "42.0"], ["2", "47.0"]]
    assert lines[4].split() == ["mean", "43.0", "[34.0,", "52.0]"]  # 43 ± 4.303 * sqrt(13 / 3)
    assert lines[-1].endswith(f": meadowgym eval sour_solo --harvesters 5 --agent {tmp_path}")


def test_one_seed_has_no_interval_and_unevaluated_seeds_have_no_results(tmp_path):
    head, _, _, note, _ = seeds_output(tmp_path, "--seeds", 2, "--evaluations", 0)
    assert head.split() == ["seed", "steps", "minutes"] and "no results" in note
    head, row, note, _, others = seeds_output(
        tmp_path, "--seeds", 1, "--overwrite", "--evaluations", 1, "--eval-games", 8
    )
    assert head.endswith("wins v greedy") and row.endswith("%") and "two or more seeds" in note
    assert "also holds seed-1" in others
    run(tmp_path)
    assert "in place of the seeds" in seeds_output(tmp_path, "--seeds", 2, "--resume", "--evaluations", 0)[-1]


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


def test_seeds_that_are_not_there_do_not_resume(tmp_path):
    assert "no run to resume" in command("dandelions", "--seeds", 2, "--resume", "--out", tmp_path).output


def test_a_callback_is_given_each_updates_metrics_and_logs_its_own(tmp_path, monkeypatch):
    seen = []

    def callback(metrics):
        seen.append(dict(metrics))
        metrics["mine"] = np.float32(metrics["train/slices"] * 10)

    monkeypatch.setattr(loop, "LOG_ROWS", 2)
    done = run(tmp_path, steps=40, evaluations=2, eval_games=8, callback=callback)
    assert [(each["steps"], each["progress"]) for each in seen] == [
        (10, 0.25),
        (20, 0.5),
        (30, 0.75),
        (40, 1),
    ]
    assert seen[0].keys() == {"steps", "minutes", "cpu_minutes", "progress", "train/slices", "train/progress"}
    assert seen[1].keys() - seen[0].keys() == ladder.columns(2) and seen[2].keys() == seen[0].keys()
    assert [row.get("mine") for row in done.history] == [None, 15, 35]
    rows = csv.DictReader((tmp_path / "progress.csv").read_text().splitlines())
    assert [row["mine"] for row in rows] == ["", "15.0", "35.0"]
    assert [e.value for e in EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("mine")] == [
        15,
        35,
    ]


def test_a_callback_ends_a_run_which_is_evaluated_and_resumes(tmp_path):
    done = run(
        tmp_path, steps=10_000, evaluations=1, eval_games=8, callback=lambda m: np.int64(m["steps"]) > 20
    )
    assert done.steps == done.history[-1]["steps"] == load_weights(tmp_path).training["steps"] == 30
    assert "eval/win_share_against_greedy" in done.history[-1]
    assert run(tmp_path, resume=True, steps=50).history[-1]["train/slices"] == 5


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (lambda m: 1 / 0, ZeroDivisionError, "division"),
        (lambda m: m.update(mine=float("nan")), ValueError, "metric mine must be a finite number, not nan"),
        (lambda m: m.update(mine="1"), ValueError, "must be a finite number"),
        (lambda m: m.update(mine=np.ones(2)), ValueError, "must be a finite number"),
        (lambda m: m.update({1: 1}), ValueError, "name each metric"),
        (lambda m: m.update(steps=0), ValueError, "cannot set steps"),
        (lambda m: m.update({"eval/win_share_against_greedy": 1}), ValueError, "cannot set eval/win"),
        (lambda m: {"mine": 1}, ValueError, "must return True"),
    ],
)
def test_a_fault_in_a_callback_loses_no_work(tmp_path, fault, error, message):
    with pytest.raises(error, match=message):
        run(tmp_path, callback=lambda metrics: fault(metrics) if metrics["steps"] == 30 else None)
    assert load_weights(tmp_path).training["steps"] == 30
    assert [row["train/slices"] for row in run(tmp_path, resume=True).history[1:]] == [1, 2, 3, 4, 5]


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


def test_seeds_of_two_experiments_do_not_resume_as_one(tmp_path):
    run(tmp_path / "seed-0", settings={"stride": 5})
    run(tmp_path / "seed-1", seed=1)
    result = command("dandelions", "--seeds", 2, "--resume", "--out", tmp_path)
    assert result.exit_code == 1 and "seed-1 differs from" in result.output and "settings" in result.output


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


def test_seeds_that_had_yet_to_start_resume_with_the_settings_of_the_first(tmp_path):
    run(tmp_path / "seed-0", players=3, settings={"stride": 25})
    assert (
        command("dandelions", "--seeds", 2, "--resume", "--out", tmp_path, "--evaluations", 0).exit_code == 0
    )
    first, second = (RunFolder(tmp_path / f"seed-{n}").read_config() for n in (0, 1))
    assert second == dataclasses.replace(first, seed=1)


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
