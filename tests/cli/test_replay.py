import json

import pytest
from click.testing import CliRunner
from PIL import Image
from support import conformance_games

from meadowgym import envs
from meadowgym.cli import meadowgym
from meadowgym.envs.record_files import write_records


@pytest.fixture(scope="module")
def records():
    return [min(conformance_games(name), key=lambda record: len(record["moves"])) for name in envs.GAMES]


@pytest.fixture
def file(records, tmp_path):
    write_records(tmp_path / "games.jsonl", records)
    return tmp_path / "games.jsonl"


def replay(*arguments):
    return CliRunner().invoke(meadowgym, ["replay", *map(str, arguments)])


def test_trace_prints_one_line_a_record(records, file):
    lines = replay(file, "--trace").stdout.splitlines()
    assert [json.loads(line) for line in lines] == [record["expect"] for record in records]


def test_a_game_is_told_with_its_scores_and_the_sour_turns(records, file):
    assert replay(file).stdout.count("=== Record") == 3
    told = replay(file, "--number", 3).stdout
    assert told.count("=== Record") == 1
    assert f"Sour {records[2]['sour'].title()} turned up" in told
    assert f"Seat 0: {records[2]['expect']['scores'][0]} (Concoctions" in told


def test_gif_animates_a_record(records, tmp_path):
    write_records(tmp_path / "short.jsonl", [records[0] | {"moves": records[0]["moves"][:2]}])
    assert replay(tmp_path / "short.jsonl", "--gif", tmp_path / "a.gif", "--width", 320).exit_code == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.width, gif.n_frames) == (320, 4)


def test_mistakes_get_one_line_and_spoil_nothing(records, file):
    before = file.read_bytes()
    assert "ends in .gif" in replay(file, "--gif", file).stderr
    assert "from 1 to 3" in replay(file, "--number", 4).stderr
    assert "not both" in replay(file, "--trace", "--gif", "a.gif").stderr
    assert file.read_bytes() == before
    write_records(file, [records[0], records[0] | {"moves": ["7"]}])
    result = replay(file, "--trace")
    assert result.exit_code == 1 and len(result.stdout.splitlines()) == 1
    assert "line 2: move 1: the move '7' is not legal" in result.stderr
