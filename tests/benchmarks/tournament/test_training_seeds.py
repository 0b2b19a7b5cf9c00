"""A folder from `train --seeds` as one agent."""

import csv
import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from meadowgym import agents, envs
from meadowgym.agents.weights.choice import shipped_weights
from meadowgym.agents.weights.files import FILE_NAME, save_weights
from meadowgym.benchmarks import arena, compare, evaluate
from meadowgym.benchmarks.statistics.intervals import mean_of, share_of
from meadowgym.benchmarks.statistics.ratings import estimate_of
from meadowgym.benchmarks.tournament import runner
from meadowgym.benchmarks.tournament.matches import play
from meadowgym.cli import meadowgym
from meadowgym.envs.records.files import read_records

SEEDS = (2, 9, 10)  # not in the order of their names


def save_seed(folder, seed, noise, game="dandelions", **changes):
    """The shipped policy, made worse by noise."""
    weights, rng = shipped_weights("ppo", envs.game(game)), np.random.default_rng(seed)
    arrays = {
        name: (array * rng.normal(1, noise, array.shape)).astype(array.dtype) if array.ndim == 2 else array
        for name, array in weights.arrays.items()
    }
    (run := Path(folder, f"seed-{seed}")).mkdir(parents=True, exist_ok=True)
    save_weights(replace(weights, arrays=arrays, **changes), run / FILE_NAME)


def save_seeds(folder, game):
    for seed, noise in zip(SEEDS, (0, 0.3, 1), strict=True):
        save_seed(folder, seed, noise, game)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_seeds("three", "dandelions")


def width(estimate):
    return estimate.high - estimate.low


def moves(results):
    return [results.record(game)["moves"] for game in range(results.games)]


@pytest.mark.parametrize("spec", ["{}", "mine={}:sample=true", "ppo:sample=true,weights={}"])
def test_the_seeds_take_the_deals_in_turn_and_play_as_they_would_alone(spec):
    found = evaluate("dandelions", "greedy", spec.format("three"), games=40)
    alone = [moves(evaluate("dandelions", "greedy", spec.format(f"three/seed-{n}"), games=40)) for n in SEEDS]
    assert moves(found) == [alone[game // 2 % 3][game] for game in range(40)] != alone[0]
    seated = [found.record(game)["training_seeds"] for game in (0, 1, 2, 4, 6)]
    assert seated == [[None, 2], [2, None], [None, 9], [None, 10], [None, 2]]


def test_every_figure_with_the_folder_widens_and_no_other_changes():
    save_seeds("solo", "sour_solo")
    found = arena("sour_solo", ["solo", "greedy", "random"], games=48, threads=1)
    plain = arena("sour_solo", ["greedy", "random"], games=48, threads=1)
    scores, rival = (found._parts(name)[0].scores for name in ("solo", "greedy"))
    standing = found.standings["solo"]
    assert standing.score == pytest.approx(mean_of(scores.reshape(-1, 3).mean(axis=0)))
    assert found.differences[0].score == pytest.approx(mean_of((scores - rival).reshape(-1, 3).mean(axis=0)))
    shares = [standing.win_share, standing.awards["bronze"], found.differences[0].win_share]
    shares += [found.head_to_head["solo"]["greedy"], found.head_to_head["greedy"]["solo"]]
    assert min(map(width, shares)) > 0.6
    over_deals = found._resampled
    assert width(found.ratings["solo"]) > 2 * width(estimate_of(over_deals["solo"]))
    lead = estimate_of(over_deals["solo"] - over_deals["greedy"])
    assert found.lead("solo", "greedy").mean == lead.mean
    assert width(found.lead("solo", "greedy")) > 2 * width(lead)

    assert found.standings["greedy"].score == plain.standings["greedy"].score
    assert found.differences[2] == plain.differences[0]
    assert found.head_to_head["greedy"]["random"] == plain.head_to_head["greedy"]["random"]
    assert "training_seed" not in json.dumps([plain.to_dict(), plain.record(0), next(plain._seat_rows())])


def test_an_opponents_seeds_count_and_two_folders_meet_in_every_pairing():
    against = evaluate("dandelions", "greedy", "three", games=600)
    assert width(against.win_share) > 2 * width(share_of(against._parts("greedy")[0].shares))
    for seed in range(2):
        save_seed("two", seed, 0.1)
    found = arena("dandelions", [Path("three"), "two"], games=12)
    assert found.training_seeds == {"three": 3, "two": 2}
    assert len({tuple(found.record(game)["training_seeds"]) for game in range(0, 12, 2)}) == 6


def test_every_output_tells_of_the_seeds():
    def run(flags):
        line = f"arena dandelions mine=three greedy --games 6 {flags}"
        return CliRunner().invoke(meadowgym, line.split(), catch_exceptions=False)

    def column(path, name):
        rows = csv.DictReader(Path(path).read_text().splitlines())
        return {(row["agent"], row[name]) for row in rows}

    printed = run("--csv a.csv --scores scores.csv --record a.jsonl --table a.md").stdout
    assert "They include the spread between the 3 training seeds of mine." in printed
    assert "mine (3 training seeds)" in Path("a.md").read_text()
    assert [agent["training_seeds"] for agent in json.loads(run("--json").stdout)["agents"]] == [3, None]
    assert column("a.csv", "training_seeds") == {("mine", "3"), ("greedy", "")}
    assert column("scores.csv", "training_seed") == {("greedy", ""), *(("mine", str(n)) for n in SEEDS)}
    assert next(iter(read_records("a.jsonl")))["training_seeds"] == [2, None]
    assert run(f"--csv three/seed-9/{FILE_NAME}").exit_code == 1


def test_pieces_resume_until_a_seed_changes_and_shards_play_in_another_process(monkeypatch):
    expected, played = moves(evaluate("dandelions", "three", games=32)), []

    def play_as_ray_does(shard):
        played.append(shard)
        return play(pickle.loads(pickle.dumps(shard)))

    monkeypatch.setattr(runner, "play", play_as_ray_does)
    for _ in range(2):
        assert moves(evaluate("dandelions", "three", games=32, pieces="pieces")) == expected
        assert len(played) == 2
    save_seed("three", 9, 1)
    assert moves(evaluate("dandelions", "three", games=32, pieces="pieces")) != expected
    with pytest.raises(ValueError, match="not those that the run began with"):
        play_as_ray_does(played[0])


def test_one_seed_gives_that_runs_figures_and_says_so():
    save_seed("one", 0, 0)
    found = evaluate("dandelions", "one", games=20)
    assert found.score == evaluate("dandelions", "one/seed-0", games=20).score
    assert "no spread between training seeds for one" in str(found)


def test_a_folder_with_weights_of_its_own_is_that_run():
    shutil.copy(Path("three", "seed-2", FILE_NAME), "three")
    assert evaluate("dandelions", "three", games=2).training_seeds == {}


@pytest.mark.parametrize(
    ("spoil", "games", "message"),
    [
        (lambda: Path("three", "seed-11").mkdir(), 8, r"seed-11 has no agent\.npz yet"),
        (lambda: save_seed("three", 9, 0, "sour_solo"), 8, r"seed-9.* was trained on meadowgym/sour"),
        (lambda: save_seed("three", 9, 0, options={"reward": "score"}), 8, "not seeds of one experiment"),
        (lambda: None, 4, "3 training seeds, and each needs a deal: play at least 6 games"),
    ],
)
def test_what_cannot_be_measured_is_refused(spoil, games, message):
    spoil()
    with pytest.raises(ValueError, match=message):
        evaluate("dandelions", "three", games=games)


@pytest.mark.parametrize("spec", ["three", "ppo:weights=three"])
def test_elsewhere_one_seed_must_be_named(spec):
    with pytest.raises(ValueError, match=r"name one seed's folder, such as three.seed-2"):
        agents.load(spec)
    with pytest.raises(ValueError, match="name one seed's folder"):
        compare("dandelions", spec, {"players": [2, 3]})
