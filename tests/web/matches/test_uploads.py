import gzip
import json

import pytest
from support import conformance_games
from table_support import refused, send_file

from meadowgym.web.matches import match

CONTENTS = "/api/records/contents"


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
    refused(send_file(client, record, number=2), 400, "fewer than 2 records")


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
