"""Scoring an agent on puzzles, from Python and from the command line."""

import csv
import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from support import DATA

from meadowgym import envs
from meadowgym.benchmarks import puzzles
from meadowgym.cli import meadowgym

SAMPLE = DATA / "formats" / "puzzles-1.jsonl"


def run(*words):
    return CliRunner().invoke(meadowgym, ["puzzles", *map(str, words)])


class Scripted:
    def __init__(self, *moves):
        self.moves = iter(moves)

    def choose(self, turn):
        return next(self.moves)


@pytest.fixture(scope="module")
def four():
    """One position four times, with made-up values."""
    sample = puzzles.load(SAMPLE)
    values = dict.fromkeys(sample.puzzles[0].values, 0.2)
    best, tied, fair = list(values)[:3]
    values |= {best: 1.0, tied: 1.0, fair: 0.9}
    labels = [("a", "exact"), ("b", "exact"), ("a", "searched"), ("b", "exact")]
    listed = [puzzles.Puzzle(theme, kind, values, sample.puzzles[0].position) for theme, kind in labels]
    return puzzles.PuzzleSet("four", sample.game, "points", listed), (best, tied, fair)


def test_equal_moves_solve_and_an_illegal_answer_loses_as_the_worst(four):
    chosen, moves = four
    with pytest.warns(puzzles.IllegalAnswerWarning, match="1 of 4 puzzles.*puzzle 3: the move 'pass' is not"):
        results = puzzles.score("dandelions", Scripted(*moves, "pass"), set=chosen)
    assert [(each["solved"], each["lost"]) for each in results.answers] == [
        (True, 0),
        (True, 0),
        (False, 0.1),
        (False, 0.8),
    ]
    assert results.solved == pytest.approx((0.5, 0.150, 0.850), abs=1e-3)
    assert results.lost == pytest.approx((0.225, 0, 0.840), abs=1e-3)
    assert (results.illegal, results.themes["a"].illegal, results.themes["b"].illegal) == (1, 0, 1)
    assert {name: each.lost.mean for name, each in results.themes.items()} == {"a": 0.05, "b": 0.4}
    assert {name: each.puzzles for name, each in results.kinds.items()} == {"exact": 3, "searched": 1}
    assert "illegal answer to 1 of 4" in str(results)
    json.dumps(results.to_dict(), allow_nan=False)


def test_an_action_out_of_range_is_illegal_and_an_error_stops_the_run(four):
    with pytest.warns(puzzles.IllegalAnswerWarning, match="action -1 is outside 0 to 17"):
        assert puzzles.score("dandelions", Scripted(-1), set=four[0], first=1).illegal == 1
    with pytest.raises(ValueError, match=r"Scripted failed to give a move.*StopIteration"):
        puzzles.score("dandelions", Scripted(), set=four[0])


@pytest.mark.parametrize("clairvoyant", [False, True])
def test_only_a_clairvoyant_agent_gets_a_future(clairvoyant):
    class Spy:
        def act(self, view):
            seen.append(view._states._records["chance"])
            return view.random_actions()

    seen, Spy.clairvoyant = [], clairvoyant
    results = puzzles.score("dandelions", Spy(), set=SAMPLE)
    assert np.concatenate(seen).astype(bool).tolist() == [clairvoyant] * 3
    assert ("sees the future" in str(results)) == results.to_dict()["clairvoyant"] == clairvoyant


@pytest.mark.parametrize("game", ["dandelions", "sour_solo"])
def test_stronger_agents_solve_more_and_lose_less(game):
    chosen = puzzles.load(f"{game}-1")
    weak, fair, strong = (puzzles.score(game, spec, set=chosen) for spec in ("random", "easy", "value"))
    chance = np.mean([len(each.best_moves) / len(each.values) for each in chosen.puzzles])
    assert not weak.solved.excludes(chance)
    assert weak.solved.high < fair.solved.mean < strong.solved.low
    assert weak.lost.low > fair.lost.mean > strong.lost.mean
    # An answer depends on the seed and the puzzle alone.
    assert puzzles.score(game, "easy", set=chosen, first=20, threads=1).answers == fair.answers[:20]
    assert puzzles.score(game, "easy", set=chosen, seed=1).answers != fair.answers


def test_the_runs_of_a_folder_of_seeds_take_the_puzzles_in_turn(tmp_path):
    for seed in (0, 1):
        (tmp_path / f"seed-{seed}").mkdir()
        shutil.copy(DATA / "formats" / "value-dandelions-1.npz", tmp_path / f"seed-{seed}" / "agent.npz")
    both = puzzles.score("dandelions", f"mine={tmp_path}", set=SAMPLE)
    assert (both.stamp["agent"], both.stamp["training_seeds"]) == ("mine", 2)
    assert both.answers == puzzles.score("dandelions", tmp_path / "seed-0", set=SAMPLE).answers
    with pytest.raises(ValueError, match="2 training seeds, and each needs a puzzle"):
        puzzles.score("dandelions", tmp_path, set=SAMPLE, first=1)


def test_a_game_object_must_have_all_the_options_of_the_set():
    assert puzzles.score(envs.game("dandelions"), "random", set=SAMPLE).stamp["set"] == str(SAMPLE)
    with pytest.raises(ValueError, match="`meadowgym puzzles dandelions --track 3,3,3,3,3 --make"):
        puzzles.score(envs.game("dandelions", track=[3] * 5), "random", set=SAMPLE)


def test_the_table_the_json_and_the_csv_agree_and_name_the_set(tmp_path):
    words = "dandelions", "--agent", "greedy", "--first", 50
    table, found = run(*words).stdout, json.loads(run(*words, "--json", "--csv", tmp_path / "a.csv").stdout)
    digest = puzzles.load("dandelions-1").digest
    assert table.startswith(f"greedy on 50 of the 300 puzzles of dandelions-1 (digest {digest})")
    assert "win share lost" in table
    assert (found["format"], found["set_digest"], found["unit"]) == (1, digest, "win share")
    assert found["solved"]["mean"] == sum(each["solved"] for each in found["answers"]) / 50
    assert f"{found['solved']['mean']:.1%} [{found['solved']['low']:.1%}" in table
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [(row["by"], row["puzzles"]) for row in rows] == [
        ("all", "50"),
        ("kind", "50"),
        *[("theme", "10")] * 5,
    ]
    assert float(rows[0]["lost_high"]) == pytest.approx(found["lost"]["high"], rel=1e-5)
    assert rows[0]["set_digest"] == digest


def test_the_command_that_a_refusal_gives_makes_a_set_that_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("meadowgym.agents.dandelions.puzzles.MOST_DICE", 7)
    refusal = run("dandelions", "--agent", "random", "--track", "3,3,3,3,3")
    words = [*refusal.stderr.split("`")[1].split()[2:], "--count", 3]
    assert run(*words).stdout.startswith("Wrote 3 puzzles (3 exact) to mine.jsonl.gz")
    assert "already exists" in run(*words).stderr
    assert run(*words, "--overwrite").exit_code == 0
    scoring = "dandelions", "--agent", "random", "--set", "mine.jsonl.gz"
    assert json.loads(run(*scoring, "--json").stdout)["options"]["track"] == [3] * 5
    assert "is an input" in run(*scoring, "--csv", "mine.jsonl.gz").stderr
    assert "hold for track=3,3,3,3,3, not for track=5,4,3,2,1" in run(*scoring, "--track", "5,4,3,2,1").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dreadful_meadows --agent random", "dreadful_meadows has no puzzles"),
        ("dreadful_meadows --make a.jsonl", "dreadful_meadows has no puzzles"),
        ("dandelions --players 3 --agent random", "has puzzles only for 2"),
        ("dandelions --reward score --make a.jsonl", "reward must be win"),
        ("sour_solo --reward win --make a.jsonl", "reward must be score"),
        ("sour_solo --cards dear --agent random", "`meadowgym puzzles sour_solo --cards dear --make"),
        ("sour_solo --agent random --set dandelions-1", "holds puzzles of dandelions, not of sour_solo"),
        ("sour_solo --agent random --set sour_solo-9", "give a file, or one of dandelions-1, sour_solo-1"),
        ("dandelions", "give --agent SPEC to score an agent, or --make FILE"),
        ("dandelions --agent random --count 5", "--count is for --make"),
        ("dandelions --make a.jsonl --first 5", "--first is for scoring"),
        ("dandelions --make a.jsonl --count 0", "count must be a whole number from 1 to 10,000"),
    ],
)
def test_a_command_that_cannot_be_met_says_why(line, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*line.split())
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_results_keep_the_keys_of_format_1():
    sample = json.loads((DATA / "formats" / "puzzle-results-1.json").read_text())
    found = puzzles.score("dandelions", "greedy", first=3).to_dict()
    assert found.keys() >= sample.keys() and found["answers"][0].keys() >= sample["answers"][0].keys()
