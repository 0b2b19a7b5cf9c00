"""The shipped sets, making a set, and its file."""

import gzip
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support import DATA

from meadowgym import envs
from meadowgym.agents.dandelions.solver import solve
from meadowgym.agents.dreadful_meadows.puzzles import judge
from meadowgym.agents.dreadful_meadows.puzzles.last_turn import final_scores, in_last_turn
from meadowgym.agents.dreadful_meadows.puzzles.rollouts import rollout_scores
from meadowgym.agents.value.agent import Value
from meadowgym.agents.value.rollouts import new_player
from meadowgym.benchmarks import puzzles
from meadowgym.benchmarks.puzzles import making
from meadowgym.benchmarks.puzzles.files import file_of, shipped_names

SAMPLE = DATA / "formats" / "puzzles-1.jsonl"
# A shipped set never changes. Other puzzles get a new version.
DIGESTS = {"dandelions-1": "7f886b60a60d24ae", "sour_solo-1": "4140894b1c55b899"}


@pytest.fixture(scope="module")
def shipped():
    return {name: puzzles.load(name) for name in shipped_names()}


def stored_values(puzzle, state):
    """The legal actions, and the value that the puzzle gives each."""
    moves = state.legal_moves()
    return np.array(list(moves.values())), np.array([puzzle.values[move] for move in moves])


def test_the_shipped_sets_are_unchanged_and_small(shipped):
    assert {name: each.digest for name, each in shipped.items()} == DIGESTS
    assert sum(file_of(name).stat().st_size for name in shipped) < 150_000


@pytest.mark.parametrize(("name", "gap"), [("dandelions-1", 0.05), ("sour_solo-1", 0.75)])
def test_no_shipped_puzzle_is_trivial_or_repeated(shipped, name, gap):
    found = shipped[name]
    assert (len(found), found.made["split"]) == (300, "test")
    assert len({json.dumps(each.position) for each in found.puzzles}) == 300
    assert len({each.player for each in found.puzzles}) == 4
    for each in found.puzzles:
        assert 2 * len(each.best_moves) <= len(each.values) >= 3
        assert min(filter(None, map(each.loss, each.values))) >= gap
        assert (each.margin == 0) or each.kind == "searched"


def test_dandelions_answers_are_the_solvers(shipped):
    found = shipped["dandelions-1"]
    states = found.states()
    shares = solve(found.game, states._records, 8, 10**7)
    rows = np.flatnonzero(~np.isnan(shares).all(axis=1))
    assert len(rows) > 80
    for row in rows:
        actions, values = stored_values(found.puzzles[row], states[row])
        assert shares[row, actions] == pytest.approx(values, abs=6e-5)


def test_sour_solo_answers_hold_when_they_are_searched_again(shipped):
    found = shipped["sour_solo-1"]
    states = envs.View(found.states())._states
    exact = np.array([each.kind == "exact" for each in found.puzzles])
    assert exact.sum() == 150
    assert (in_last_turn(states._records) == exact).all()
    compared = 0
    for row in np.flatnonzero(exact):
        actions, values = stored_values(found.puzzles[row], states[row])
        if (scores := final_scores(states[row]._records, actions, moves=5000)) is not None:
            assert scores == pytest.approx(values, abs=0.006)
            compared += 1
    assert compared > 80

    player = new_player(Value()._evaluator(found.game))
    for row in np.flatnonzero(~exact)[:6]:
        actions, values = stored_values(found.puzzles[row], states[row])
        means = rollout_scores(player, states[row]._records, actions, judge.TURNS, 99, range(48)).mean(axis=0)
        assert values[means.argmax()] == values.max()


def test_the_first_puzzles_mix_the_themes_and_kinds_evenly(shipped):
    found = shipped["sour_solo-1"]
    first = [found.puzzles[place] for place in found.first(50)]
    assert sorted(Counter(each.theme for each in first).values()) == [7] * 6 + [8]
    assert Counter(each.kind for each in first) == {"exact": 26, "searched": 24}  # few searched Harvesters
    assert found.first(60)[:50] == found.first(50) == list(range(50))
    with pytest.raises(ValueError, match="first must be a whole number from 1 to 300, not 301"):
        found.first(301)


def test_a_set_for_another_rule_depends_on_its_seed_and_not_on_threads(tmp_path, monkeypatch):
    monkeypatch.setattr("meadowgym.agents.dandelions.puzzles.MOST_DICE", 7)
    one, again, other = (
        puzzles.make("dandelions", count=6, track=[3, 3, 3, 3, 3], seed=seed, threads=threads)
        for seed, threads in ((1, 1), (1, 2), (2, 1))
    )
    assert one.digest == again.digest != other.digest
    one.save(tmp_path / "mine.jsonl.gz")
    read = puzzles.load(tmp_path / "mine.jsonl.gz")
    assert (read.puzzles, read.digest, read.game.options["track"]) == (one.puzzles, one.digest, [3] * 5)
    assert puzzles.score("dandelions", "solver:simulations=1", set=read).solved.mean == 1


def test_a_set_for_another_deck_has_both_kinds_and_keeps_its_deck(tmp_path, monkeypatch):
    monkeypatch.setattr(making, "_GAMES_A_ROUND", 4)
    monkeypatch.setattr(judge, "TURNS", 1)
    deck = shutil.copy(DATA / "formats" / "deck-1.csv", tmp_path)
    made = puzzles.make("sour_solo", count=2, cards=deck, sour="leaf", threads=1)
    made.save(tmp_path / "mine.jsonl")
    Path(deck).unlink()
    read = puzzles.load(tmp_path / "mine.jsonl")
    assert sorted(each.kind for each in read.puzzles) == ["exact", "searched"]
    assert read.game.deck == envs.game("sour_solo", cards=DATA / "formats" / "deck-1.csv").deck
    assert {read.states().outcome(row)["sour"] for row in range(2)} == {"leaf"}


def test_options_with_too_few_puzzles_say_so(monkeypatch):
    monkeypatch.setattr("meadowgym.agents.dandelions.puzzles.MOST_DICE", 7)
    monkeypatch.setattr(making, "_MOST_GAMES_A_PUZZLE", 1)
    with pytest.warns(UserWarning, match=r"32 games gave \d+ of the 30 puzzles"):
        assert 0 < len(puzzles.make("dandelions", count=30)) < 30
    monkeypatch.setattr("meadowgym.agents.dandelions.puzzles.GAP", 2)
    with pytest.raises(ValueError, match="32 games gave 0 of the 30 puzzles"):
        puzzles.make("dandelions", count=30)


def test_the_sample_of_format_1_opens():
    sample = puzzles.load(SAMPLE)
    assert (len(sample), sample.unit, sample.digest) == (3, "win share", "b20bd397b092419e")
    assert sample.puzzles[0].values == {"6": 1.0, "2": 0.8333, "4 cw": 0.6389, "4 ccw": 0.5301, "3": 0.4826}


def header(**changes):
    return lambda lines: lines[0].update(changes)


def second_puzzle(**changes):
    return lambda lines: lines[2].update(changes)


DAMAGE = [
    (header(format=2), "line 1: format 2 is newer than this release reads"),
    (header(puzzles=10_001), "line 1: puzzles must be a whole number from 1 to 10,000"),
    (header(game="chess"), "line 1: game must be one of"),
    (header(game=["chess"]), "line 1: game must be one of"),
    (header(unit=None), "line 1: unit must be text"),
    (header(option={}), "line 1: a key of the header must be one of"),
    (header(game="sour_solo", options={"cards": "deck.csv"}), "line 1: cards must be one of standard"),
    (header(options={"track": [3] * 5}), "line 2: the position has the option track="),
    (lambda lines: lines.pop(0), "line 1: this is no set of puzzles"),
    (lambda lines: lines.pop(), "line 1: the header promises 3 puzzles, but 2 follow"),
    (lambda lines: lines.append(lines[1]), "line 5: the header promises 3 puzzles, and this is one more"),
    (lambda lines: lines[2].pop("kind"), 'line 3: a puzzle needs the key "kind"'),
    (second_puzzle(theme="a\nb"), "line 3: theme must be text of 1 to 40 characters"),
    (second_puzzle(margin=-1), "line 3: margin must be a number from 0"),
    (second_puzzle(values=[]), "line 3: values must be a JSON object"),
    (lambda lines: lines[2]["values"].popitem(), "line 3: values needs every legal move, and lacks"),
    (lambda lines: lines[2]["values"].update({"7": 0}), "line 3: the move '7' is not legal"),
    (lambda lines: lines[1]["values"].update({"4 cw ": 0}), "line 2: values has the move '4 cw' twice"),
    (
        lambda lines: lines[1]["values"].update({"4 cw": float("nan")}),
        "line 2: the value of '4 cw' must be",
    ),
    (lambda lines: lines[2]["position"]["seats"][0].update(pawn=99), "line 3: .*pawn"),
    (lambda lines: lines[2]["position"].update(stopped="forfeit"), "line 3: the game is over"),
]


@pytest.mark.parametrize(("damage", "message"), DAMAGE)
def test_damage_is_refused_with_its_place_and_cause(tmp_path, damage, message):
    lines = [json.loads(line) for line in SAMPLE.read_text().splitlines()]
    damage(lines)
    (tmp_path / "bad.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(ValueError, match=rf"bad\.jsonl, {message}"):
        puzzles.load(tmp_path / "bad.jsonl")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file holds no puzzles"),
        (SAMPLE.read_bytes()[:-40], r"line 4, column \d+: the puzzle is cut off"),
        (gzip.compress(SAMPLE.read_bytes())[:-20], "the gzip data is cut off"),
    ],
    ids=["empty", "cut", "gzip"],
)
def test_a_file_that_was_cut_off_is_refused(tmp_path, data, message):
    (tmp_path / "bad").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        puzzles.load(tmp_path / "bad")
