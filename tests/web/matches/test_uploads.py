import gzip
import json

import pytest
from support import DATA, conformance_games
from table_support import DANDELIONS, Table, client_of, refused, send_file

from meadowgym import envs
from meadowgym.web.matches import match

CONTENTS = "/api/records/contents"
POSITIONS = DATA / "formats" / "positions-1.jsonc"


@pytest.fixture(scope="module")
def record():
    return conformance_games("dandelions")[0]


def test_a_large_file_lists_its_games_and_any_of_them_opens(client, record):
    lines = [record | {"moves": record["moves"][: number % 20], "note": "x" * 2000} for number in range(1100)]
    data = "\n".join(map(json.dumps, lines)).encode()
    first, last = (send_file(client, data, CONTENTS, first=number).json() for number in (1, 1099))
    assert len(data) > 2 * 2**20 and (len(first["games"]), first["more"], last["more"]) == (20, True, False)
    assert [(game["number"], game["moves"]) for game in last["games"]] == [(1099, 18), (1100, 19)]
    assert send_file(client, gzip.compress(data), number=1100).json()["total"] == 19
    refused(send_file(client, record, number=2), 400, "fewer than 2 games")


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "no records"), (b"\x89PNG", "not valid JSON"), (b'{"game": 1', "cut off")]
)
def test_a_damaged_file_gets_a_plain_sentence_with_its_cause_apart(client, data, cause):
    for path in ("/api/records", CONTENTS):
        reply = send_file(client, data, path).json()
        assert reply["error"].startswith("This file cannot be opened") and cause in reply["detail"]
        assert cause not in reply["error"]


def test_the_games_before_a_damaged_place_can_be_chosen(client, record):
    data = json.dumps(record).encode() + b'\n{"game'
    assert [game["number"] for game in send_file(client, data, CONTENTS).json()["games"]] == [1]
    refused(send_file(client, data, CONTENTS, first=2), 400, "cut off")


def test_a_game_that_the_table_cannot_follow_is_refused(client, record, monkeypatch):
    refused(send_file(client, record | {"moves": ["9"]}), 400, "move 1")
    monkeypatch.setattr(match, "MAX_MOVES", 5)
    refused(send_file(client, record), 400, "up to 5 moves")
    assert client.get("/api/games").json()["total"] == 0


def saved_position(table, at):
    return json.loads(table.send(f"position?at={at}").json()["text"])


def test_the_position_on_the_screen_is_saved_without_consent_and_opens_again(client):
    table = Table(client, DANDELIONS)
    for _ in range(6):
        table.step()
    saved = saved_position(table, at=4)
    assert saved == list(envs.replay(table.record()))[4].position()
    opened = Table(client, upload=saved)
    assert (opened.view["total"], saved_position(opened, at=0)) == (0, saved)
    opened.finish()
    assert (opened.record()["position"], opened.view["result"]["seed"]) == (saved, None)
    assert opened.review()["total"] == 18


def test_a_typed_position_gets_new_draws_each_time_and_an_impossible_one_its_cause(client):
    typed = POSITIONS.read_bytes()
    listed = send_file(client, typed, CONTENTS).json()["games"]
    assert [(game["fromPosition"], game["moves"]) for game in listed] == [(True, 0)] * 3
    assert Table(client, upload=typed).record()["deck"] != Table(client, upload=typed).record()["deck"]
    refused(
        send_file(client, typed.replace(b'"2,1"', b'"7,1"')), 400, "line 2: seat 0: the Meadow is in pieces"
    )


def test_a_real_table_that_began_at_a_position_outlives_its_server(tmp_path):
    live = envs.LiveGame.from_position(envs.read_positions(POSITIONS)[0])
    table = Table(client_of(tmp_path), upload=live.record())
    while not table.view["real"]["draw"]:
        table.step()
    (file,) = (tmp_path / "games").glob("*.jsonl")
    assert json.loads(file.read_text())["format"] == 2
    table.client = client_of(tmp_path)
    assert table.look() == table.view
    table.finish()
    assert table.record()["position"] == live.position.position()
