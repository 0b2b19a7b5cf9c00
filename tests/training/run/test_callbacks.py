"""What a run's callback is given, and what it may do."""

import csv

import numpy as np
import pytest
from run_support import run
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from meadowgym.agents.weights.files import load_weights
from meadowgym.training.run import ladder, loop

pytestmark = pytest.mark.usefixtures("counter_stands_in_for_td")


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
