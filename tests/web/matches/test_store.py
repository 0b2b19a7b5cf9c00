import errno
import json
import shutil

import pytest
from support import DATA, conformance_games
from table_support import DANDELIONS, SOLO, Table, client_of, refused

from meadowgym.web.matches import store

SAMPLE = DATA / "formats" / "table-1"


@pytest.mark.parametrize(
    "new", [DANDELIONS, SOLO, SOLO | {"real": True, "seed": None}], ids=["agent", "solo", "real"]
)
def test_a_game_is_the_same_after_a_restart_at_any_point(tmp_path, new):
    table = Table(client_of(tmp_path), new)
    for step in range(18):
        table.step()
        table.client = client_of(tmp_path) if step % 3 == 0 else table.client
        assert table.look() == table.view


def test_an_opened_record_keeps_its_undos_its_hints_and_its_new_moves(tmp_path):
    table = Table(client_of(tmp_path), upload=conformance_games("dandelions")[0])
    for _ in range(3):
        table.send("undo", peek=True)
    table.send("hint"), table.step()
    record, table.client = table.record(), client_of(tmp_path)
    assert table.look() == table.view and table.record() == record
    assert record["assistance"] == {"hints": 1, "undos": 3, "peeked": True}


def test_no_game_is_dropped_and_all_are_listed_until_they_are_deleted(client, monkeypatch):
    tables = [Table(client, DANDELIONS) for _ in range(store._IN_MEMORY + 2)]
    assert tables[0].step().status_code == 200
    listing = client.get("/api/games", params={"count": 2}).json()
    assert (listing["total"], len(listing["games"])) == (len(tables), 2)
    expected = {"id": tables[0].view["id"], "title": "Dandelions", "names": ["You", "random"], "moves": 1}
    assert listing["games"][0].items() >= expected.items()
    monkeypatch.setattr(store, "MAX_GAMES", len(tables))
    refused(client.post("/api/games", json=DANDELIONS), 429, "Delete one first")
    assert client.delete(f"/api/games/{tables[0].view['id']}").status_code == 200
    refused(tables[0].send("advance"), 404, "It was deleted")
    assert Table(client, DANDELIONS).view["total"] == tables[1].look()["total"] == 0


def test_a_move_that_cannot_be_kept_is_not_made(client, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    table = Table(client, DANDELIONS)
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_private", full)
        refused(table.step(), 507, "nothing was changed: No space")
    assert table.look() == table.view and table.step().status_code == 200


def with_stretch(**keys):
    return {"stretches": [{"options": {}, "history": [], "carried": 0, "correction": ""} | keys]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "upgrade MeadowGym"),
        (with_stretch(history=["7"]), "7"),
        (with_stretch(history=[None]), "a die shows"),
        (with_stretch(carried=5), "carried"),
        (with_stretch(untapped=[3]), "untapped"),
        ({"stretches": []}, "the number of stretches"),
        ({"undone": [["a note"]]}, "Undone"),
        ({"revision": "x"}, "revision"),
        ({"game": "sour_solo"} | with_stretch(options={"cards": "/some/file"}), "cards must be one of"),
        ({"agents": ["person"]}, "dandelions for 1"),
        (None, "line 1"),
    ],
)
def test_a_damaged_file_is_named_kept_and_can_be_deleted(client, tmp_path, change, cause):
    table = Table(client, DANDELIONS | {"real": True, "seed": None})
    (path,) = (tmp_path / "games").iterdir()
    path.write_text(damaged := json.dumps(json.loads(path.read_text()) | change) if change else "{oops")
    refused(table.step(), 400, cause)
    assert path.read_text() == damaged and client.get("/api/games").json()["total"] == 1
    assert client.delete(f"/api/games/{path.stem}").status_code == 200 and not path.exists()


@pytest.mark.parametrize(
    "change", [{"moves": float("nan")}, {"names": 7}, {"title": {"a": 1}}, {"status": None}], ids=str
)
def test_a_damaged_summary_spoils_neither_the_list_nor_its_game(client, tmp_path, change):
    damaged, sound = (Table(client, DANDELIONS | {"real": True, "seed": None}) for _ in range(2))
    path = tmp_path / "games" / f"{damaged.view['id']}.jsonl"
    head = json.loads(path.read_text())
    path.write_text(json.dumps(head | {"summary": head["summary"] | change}))
    titles = {game["id"]: game["title"] for game in client.get("/api/games").json()["games"]}
    assert titles == {damaged.view["id"]: "Unknown game", sound.view["id"]: "Dandelions"}
    assert damaged.look() == damaged.view


def test_text_that_cannot_be_sent_is_left_out_of_a_summary(client, tmp_path):
    Table(client, DANDELIONS)
    (path,) = (tmp_path / "games").iterdir()
    path.write_text(path.read_text().replace('"You"', r'"You\ud800"', 1))
    assert client.get("/api/games").json()["games"][0]["names"] == ["You", "random"]


def test_a_folder_of_format_1_still_opens(tmp_path):
    client = client_of(shutil.copytree(SAMPLE, tmp_path / "table"))
    listed = {game["id"]: game["moves"] for game in client.get("/api/games").json()["games"]}
    dealt, real = (client.get(f"/api/games/{key}").json() for key in ("dealt", "real"))
    assert listed == {"dealt": dealt["total"], "real": real["total"]} == {"dealt": 6, "real": 5}
    assert dealt["prompt"] and real["real"]["draw"]["kind"] == "patch" and real["real"]["errands"]
    assert Table(client, SOLO | {"options": {"cards": "My box"}}).record()["cards"][0] == [3, 1, 0, 0, 0, 0]


def test_a_real_table_of_format_1_goes_on_in_format_2_and_can_be_taken_back_to_its_start(tmp_path):
    table = Table(client_of(shutil.copytree(SAMPLE, tmp_path / "table")), DANDELIONS)
    table.view = opened = table.client.get("/api/games/real").json()
    table.step(), table.send("undo")
    table.client = client_of(tmp_path / "table")
    assert json.loads((tmp_path / "table" / "games" / "real.jsonl").read_text())["format"] == 2
    assert all(table.look()[key] == opened[key] for key in ("panels", "log", "total"))
    while table.view["canUndo"]:
        table.send("undo")
    assert table.view["panels"] == []
