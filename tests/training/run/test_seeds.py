"""Training several seeds as one experiment."""

import dataclasses
import sys

import pytest
from run_support import command, run

from meadowgym.training.run import ladder
from meadowgym.training.run.folder import RunFolder

pytestmark = pytest.mark.usefixtures("counter_stands_in_for_td")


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


def test_seeds_that_are_not_there_do_not_resume(tmp_path):
    assert "no run to resume" in command("dandelions", "--seeds", 2, "--resume", "--out", tmp_path).output


def test_seeds_of_two_experiments_do_not_resume_as_one(tmp_path):
    run(tmp_path / "seed-0", settings={"stride": 5})
    run(tmp_path / "seed-1", seed=1)
    result = command("dandelions", "--seeds", 2, "--resume", "--out", tmp_path)
    assert result.exit_code == 1 and "seed-1 differs from" in result.output and "settings" in result.output


def test_seeds_that_had_yet_to_start_resume_with_the_settings_of_the_first(tmp_path):
    run(tmp_path / "seed-0", players=3, settings={"stride": 25})
    assert (
        command("dandelions", "--seeds", 2, "--resume", "--out", tmp_path, "--evaluations", 0).exit_code == 0
    )
    first, second = (RunFolder(tmp_path / f"seed-{n}").read_config() for n in (0, 1))
    assert second == dataclasses.replace(first, seed=1)
