"""meadowgym eval, arena and hint."""

import csv
import gc
import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from file_support import disk_full_after
from support import DATA

from meadowgym import agents, benchmarks, envs
from meadowgym.benchmarks.tournament import runner
from meadowgym.cli import meadowgym
from meadowgym.envs.records.files import read_records, write_records
from meadowgym.envs.records.format import last_position

SAMPLE = "arena sour_solo random greedy --games 4 --json --csv arena.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("=$x^$.py").write_text("class Noisy:\n def choose(self, turn):\n  print('hm')\n  return 'fly'")


def run(line, fails=False):
    result = CliRunner().invoke(meadowgym, line.split(), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def keys(value, place=""):
    """A JSON value's keys, all the way down."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return {place}.union(*(keys(item, f"{place}/{key}") for key, item in items))


def test_eval_agrees_with_python_and_is_stamped():
    found = json.loads(run("eval dandelions --agent random --players 3 --games 30 --seed 2 --json").stdout)
    results = benchmarks.evaluate("dandelions", "random", "greedy", games=30, seed=2, players=3)
    assert [agent["name"] for agent in found["agents"]] == ["random", "greedy"]
    assert found["agents"][0]["score"] == results.score._asdict()
    stamp = found["env"], found["options"]["players"], found["split"], found["seed"], found["games"]
    assert stamp == ("meadowgym/dandelions-v0", 3, "test", 2, 30)


def test_the_table_has_intervals_and_awards():
    table = run("eval sour_solo --agent greedy --games 20 --cards dear").stdout
    results = benchmarks.evaluate("sour_solo", "greedy", games=20, cards="dear")
    for text in ("cards=dear", "20 test deals", "gold", f"{results.score:.1f}"):
        assert text in table


def test_format_1_keeps_its_keys_and_columns():
    sample = json.loads((DATA / "formats" / "arena-1.json").read_text())
    assert keys(json.loads(run(SAMPLE).stdout)) >= keys(sample)
    columns = (DATA / "formats" / "arena-1.csv").read_text().splitlines()[0]
    assert Path("arena.csv").read_text().startswith(columns)


def test_one_game_gives_strict_json():
    found = json.loads(
        run("eval sour_solo --agent random --games 1 --json").stdout, parse_constant=pytest.fail
    )
    assert found["agents"][0]["score"]["low"] is None


def test_a_noisy_failing_agent_with_an_odd_name_spoils_no_output():
    outputs = "--json --csv new/a.csv --plot a.png --record a.jsonl.gz"
    result = run(f"arena dandelions random =$x^$.py:Noisy --games 4 {outputs}")
    assert len(json.loads(result.stdout)["forfeits"]) == 4
    assert "Noisy forfeited 4 of 4 games" in result.stderr
    rows = list(csv.DictReader(Path("new/a.csv").read_text().splitlines()))
    assert [row["agent"] for row in rows] == ["random", "'=$x^$.py:Noisy"]
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert [last_position(game).outcome()["ended_by"] for game in read_records("a.jsonl.gz")] == 4 * [
        "forfeit"
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--csv .", "Is a directory"),
        ("--record =$x^$.py/games", "Not a directory"),
        ("--pieces =$x^$.py", "Not a directory"),
        ("--plot a.doc", ".png, .svg, .pdf"),
        ("--csv a --record a", "different files"),
        ("--overwrite", "is for --record"),
        ("--opponent nobody", "no agent 'nobody'"),
    ],
)
def test_mistakes_are_found_before_any_game(flags, message, monkeypatch):
    monkeypatch.setattr(runner, "play", pytest.fail)
    assert message in run(f"eval dandelions --agent random {flags}", fails=True).stderr


@pytest.mark.parametrize("line", ["eval dandelions --agent random", "arena dandelions random greedy"])
def test_records_are_replaced_only_when_asked(line, monkeypatch):
    Path("games.jsonl").touch()
    run(f"{line} --games 4 --record games.jsonl")
    with monkeypatch.context() as patch:
        patch.setattr(runner, "play", pytest.fail)
        assert "--overwrite" in run(f"{line} --games 2 --record games.jsonl", fails=True).stderr
    with pytest.raises(FileExistsError, match="overwrite=True"):
        benchmarks.evaluate("sour_solo", "random", games=1).save_records("games.jsonl")
    assert len(list(read_records("games.jsonl"))) == 4
    run(f"{line} --games 2 --record games.jsonl --overwrite")
    assert len(list(read_records("games.jsonl"))) == 2


@pytest.fixture
def games():
    """Two unfinished records, with a finished one between them."""
    whole = benchmarks.evaluate("sour_solo", "random", games=1).record(0)
    early, late = ({**whole, "moves": whole["moves"][:moves]} for moves in (0, 20))
    del early["result"], late["result"]
    write_records("games.jsonl", [early, whole, late])
    write_records("over.jsonl", [whole])
    return early, late


def test_hint_gives_the_agents_move_and_values(games):
    lines = [
        json.loads(line)
        for line in run("hint games.jsonl --agent greedy --seed 3 --json").stdout.splitlines()
    ]
    assert [line["record"] for line in lines] == [1, 3]
    for line, record in zip(lines, games, strict=True):
        states = last_position(record)
        assert line["move"] == states.move_text(agents.load("greedy", 3).act(envs.View(states))[0])
        assert set(line["values"]) == set(states.legal_moves())
        assert line["values"][line["move"]] == pytest.approx(next(iter(line["values"].values())), abs=0.01)
    assert f"Record 1, seat 0: {lines[0]['move']}" in run("hint games.jsonl --agent greedy --seed 3").stdout
    assert '"values"' not in run("hint games.jsonl --agent random --json").stdout


@pytest.mark.usefixtures("games")
def test_hint_says_why_it_has_none():
    assert "every game in it is over" in run("hint over.jsonl --agent random", fails=True).stderr
    refused = run("hint games.jsonl --agent =$x^$.py:Noisy", fails=True)
    assert "games.jsonl, line 1: =$x^$.py:Noisy gave no move: the move 'fly' is not legal" in refused.stderr
    assert not refused.stdout


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cards.csv", "eval sour_solo --agent random --cards cards.csv --csv"),
        ("run/agent.npz", "eval dandelions --agent run --record"),
        ("run/agent.npz", "eval dandelions --agent random --opponent champion:weights=run/agent.npz --csv"),
        ("=$x^$.py", "arena dandelions random =$x^$.py:Noisy --csv"),
        ("link.svg", "replay game.svg --picture"),
        ("cards.csv", "deck template --overwrite --cards cards.csv"),
    ],
)
def test_an_output_that_names_an_input_is_refused(name, words):
    Path("run").mkdir()
    for file in ("run/agent.npz", "game.svg"):
        Path(file).write_text("precious")
    Path("link.svg").symlink_to("game.svg")
    run("deck template cards.csv --cards dear")
    before = Path(name).read_bytes()
    assert f"{name} is an input" in run(f"{words} {name}", fails=True).stderr
    assert Path(name).read_bytes() == before


@pytest.mark.filterwarnings("error")  # as a library's failed tidying would give
@pytest.mark.parametrize("room", [100, 3000])
@pytest.mark.parametrize(
    "words", ["eval dandelions --agent random --games 2 --plot x.pdf", "deck template x.xlsx"]
)
def test_a_full_disk_gives_one_line(words, room):
    run(words)
    Path(name := words.split()[-1]).unlink()
    with disk_full_after(room):
        assert run(words, fails=True).stderr == f"Error: {name}: File too large\n"
        gc.collect()
    assert not list(Path().glob("*x*.[px][dl]*"))


def test_an_arena_takes_labels_and_writes_its_matrix_table_and_raw_scores():
    line = "arena dandelions my_<b>=value greedy --games 20 --scores scores.csv --table"
    found = json.loads(run(f"{line} table.tex --json").stdout)
    assert [(each["name"], bool(each["weights"])) for each in found["agents"]] == [
        ("my_<b>", True),
        ("greedy", False),
    ]
    rows = list(csv.DictReader(Path("scores.csv").read_text().splitlines()))
    assert list(rows[0]) == (DATA / "formats" / "scores-1.csv").read_text().splitlines()[0].split(",")
    shares = [float(row["win_share"]) for row in rows if row["agent"] == "my_<b>"]
    share = found["head_to_head"]["my_<b>"]["greedy"]["mean"]
    assert (len(shares), sum(shares) / 20) == (20, pytest.approx(share))
    assert r"my\_\textless{}b\textgreater{} &" in Path("table.tex").read_text()
    assert f"{share:.1%}" in run(f"{line} table.md").stdout.split("win share against")[1]
    assert "<b>" not in Path("table.md").read_text().replace(r"\<", "")
    assert ".tex" in run(f"{line} table.doc", fails=True).output
    assert "own label" in run("arena dandelions a=random a=greedy", fails=True).output


def test_eval_arena_and_hint_take_a_file_of_positions():
    position = envs.read_positions(DATA / "formats" / "positions-1.jsonc")[0]
    envs.write_positions("p.json", [position | {"options": {"target": 20}}])
    found = json.loads(run("eval sour_solo --agent greedy --positions p.json --games 5 --json").stdout)
    assert (found["positions"], found["games"], found["options"]["target"]) == (1, 5, 20)
    assert "from 1 position" in run("arena sour_solo random greedy --positions p.json --games 5").stdout
    advice = json.loads(run("hint p.json --agent greedy --json").stdout)
    assert advice["values"].keys() == envs.States.from_positions([position]).legal_moves().keys()
    refusal = run("eval sour_solo --agent greedy --positions p.json --target 30", fails=True).stderr
    assert "p.json, line 1: the position has the option target=20" in refusal
    assert "is an input" in run("eval sour_solo --agent greedy --positions p.json --csv p.json", True).stderr
