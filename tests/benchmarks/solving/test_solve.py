"""The search for the best known play, from Python and from the command line."""

import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner
from support import DATA

from meadowgym import envs
from meadowgym.agents.value import move_queue
from meadowgym.agents.value.beam import beam_bytes
from meadowgym.benchmarks import evaluate, solve
from meadowgym.benchmarks.solving import search
from meadowgym.benchmarks.tournament import runner
from meadowgym.cli import meadowgym
from meadowgym.envs.compiler.jit import kernel
from meadowgym.envs.records.format import last_position

SOLO = envs.read_positions(DATA / "formats" / "positions-1.jsonc")[0]
SAMPLE = "solve sour_solo --games 2 --width 4 --json"


@pytest.fixture(scope="module")
def found():
    return solve("sour_solo", games=8, seed=5, split="validation", width=48)


def proven(solutions):
    return [last_position(solutions.record(game)).scores[0, 0] for game in range(solutions.games)]


def test_each_score_has_a_record_that_proves_it_and_beats_value(found):
    by_value = evaluate("sour_solo", "value", games=8, seed=5, split="validation")
    assert found.scores.tolist() == proven(found)
    assert found.value_scores.mean() == by_value.score.mean
    assert (found.scores >= found.value_scores).all() and found.gain.low > 0
    assert [found.record(game)["bag"] for game in range(8)] == [
        by_value.record(game)["bag"] for game in range(8)
    ]
    assert "lower bound" in str(found) and found.record(0)["clairvoyant"]


def test_a_deal_has_one_answer_whatever_else_is_searched(found, tmp_path, monkeypatch):
    where = {"deals": found.deals[5:2:-1], "width": 48, "pieces": tmp_path}
    assert solve("sour_solo", threads=1, **where).scores.tolist() == found.scores[5:2:-1].tolist()
    monkeypatch.setattr(runner, "play", lambda shard: pytest.fail("played again"))
    assert solve("sour_solo", **where).scores.tolist() == found.scores[5:2:-1].tolist()
    with pytest.raises(pytest.fail.Exception):  # another width has other pieces
        solve("sour_solo", threads=1, **where | {"width": 49})


def test_a_target_ends_each_search_at_its_first_win(found):
    target = int(np.median(found.value_scores)) + 1
    stopped = solve("sour_solo", deals=found.deals, width=512, target=target)
    easy = found.value_scores >= target
    assert (stopped.scores[easy] == found.value_scores[easy]).all()
    assert stopped.won.all() and min(proven(stopped)) >= target
    hopeless = solve("sour_solo", deals=found.deals[:1], width=8, target=500)
    assert hopeless.open_deals == found.deals[:1] and "does not show that there is none" in str(hopeless)


@pytest.mark.filterwarnings("ignore::meadowgym.agents.UntrainedWarning")
@pytest.mark.parametrize(
    "options",
    [
        {"cards": "random"},
        {"cards": "blank", "sour": "leaf"},
        {"cards": DATA / "formats" / "deck-1.csv", "harvesters": 3, "sour_set": 3, "reward": "win"},
        {"max_rounds": 3},
        {"positions": [SOLO]},
    ],
)
def test_it_takes_every_option_and_a_position(options):
    solutions = solve("sour_solo", games=2, width=16, **options)
    assert solutions.scores.tolist() == proven(solutions)
    assert (solutions.scores >= solutions.value_scores).all()


def test_memory_is_proportional_to_the_width_and_too_much_is_refused(monkeypatch):
    game = envs.game("sour_solo")
    assert beam_bytes(game, 400_000) == pytest.approx(4 * beam_bytes(game, 100_000), rel=0.02)
    monkeypatch.setattr(search, "machine_memory", lambda: 2**20)
    with pytest.raises(ValueError, match="lower the width or the threads"):
        solve(game)
    with pytest.raises(ValueError, match="solve needs a game for one"):
        solve("dandelions")


@kernel
def _through_the_queue(heap, priorities, popped):
    size = 0
    for place in range(len(priorities)):
        size = move_queue.push(heap, size, priorities[place], 0.0, place, 0)
    for place in range(size):
        popped[place] = heap[0].node
        size = move_queue.pop(heap, size)


def test_the_queue_gives_the_best_move_first_and_drops_what_does_not_fit():
    priorities, popped = np.random.default_rng(0).random(60, np.float32), np.empty(50, int)
    _through_the_queue(np.zeros(50, move_queue.MOVE), priorities, popped)
    assert popped.tolist() == np.argsort(-priorities[:50]).tolist()


def test_the_command_keeps_format_1_and_writes_its_proofs(tmp_path):
    words = [*SAMPLE.split(), "--record", tmp_path / "best.jsonl", "--csv", tmp_path / "best.csv"]
    printed = json.loads(CliRunner().invoke(meadowgym, list(map(str, words)), catch_exceptions=False).stdout)
    sample = json.loads((DATA / "formats" / "solutions-1.json").read_text())
    assert printed.keys() >= sample.keys() and printed["solutions"][0].keys() >= sample["solutions"][0].keys()
    rows = list(csv.DictReader((tmp_path / "best.csv").read_text().splitlines()))
    scores = [last_position(record).scores[0, 0] for record in envs.read_records(tmp_path / "best.jsonl")]
    assert scores == [int(row["score"]) for row in rows] == [each["score"] for each in printed["solutions"]]
    assert "--overwrite" in CliRunner().invoke(meadowgym, list(map(str, words))).stderr


@pytest.mark.parametrize("source", [[], ["--positions", "p.json"]])
def test_the_flag_target_stops_the_search(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    envs.write_positions("p.json", [SOLO])
    printed = json.loads(CliRunner().invoke(meadowgym, [*SAMPLE.split(), "--target", "9", *source]).stdout)
    assert (printed["stops_at_target"], printed["options"]["target"], printed["gain"]["mean"]) == (True, 9, 0)
