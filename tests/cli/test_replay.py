import json

import pytest
from click.testing import CliRunner
from PIL import Image
from support import conformance_games

from meadowgym import envs
from meadowgym.cli import meadowgym
from meadowgym.envs.records.files import write_records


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


def test_gif_animates_a_record_by_move_or_by_turn(records, file, tmp_path):
    *_, last = envs.replay(records[2] | {"moves": records[2]["moves"][:8]})
    turns = last.outcome()["turns"]
    for flags, frames in (([], [8]), (["--by-turn"], [turns, turns + 1])):  # the last turn may be unfinished
        arguments = "--number", 3, "--until", 8, "--width", 320, *flags
        assert replay(file, "--gif", tmp_path / "a.gif", *arguments).exit_code == 0
        with Image.open(tmp_path / "a.gif") as gif:
            assert gif.width == 320 and gif.n_frames - 2 in frames
    assert 0 < turns < 7


def test_picture_draws_a_position_with_the_records_agents(records, tmp_path):
    file, agents = tmp_path / "named.jsonl", ["Ann\x1b[2J", "Bo", "Cy"][: records[0]["players"]]
    write_records(file, [records[0] | {"agents": agents}])
    assert "Seat 0 is played by Ann[2J." in replay(file).stdout
    replay(file, "--picture", tmp_path / "a.svg", "--until", 1)
    assert "Bo to choose a die." in (tmp_path / "a.svg").read_text()
    replay(file, "--picture", tmp_path / "a.png", "--width", 576)
    with Image.open(tmp_path / "a.png") as picture:
        assert (picture.format, picture.size) == ("PNG", (576, 360))


def test_mistakes_get_one_line_and_spoil_nothing(records, file):
    before = file.read_bytes()
    assert "ends in .gif" in replay(file, "--gif", file).stderr
    assert ".png, .svg" in replay(file, "--picture", file.with_suffix(".doc")).stderr
    assert "from 1 to 3" in replay(file, "--number", 4).stderr
    assert "only one of" in replay(file, "--trace", "--gif", "a.gif").stderr
    assert file.read_bytes() == before
    write_records(file, [records[0], records[0] | {"moves": ["7"]}])
    result = replay(file, "--trace")
    assert result.exit_code == 1 and len(result.stdout.splitlines()) == 1
    assert "line 2: move 1: the move '7' is not legal" in result.stderr
