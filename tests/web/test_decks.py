import shutil

import pytest
from support import DATA
from table_support import DECK, SOLO, Table, client_of, refused, send_file

from meadowgym import envs

ROWS = [[vp, 1, 0, card % 4, 0, 0] for vp in (3, 6, 9) for card in range(12)]
WORKBOOK = DATA / "formats" / "deck-1.xlsx"


def cards_played(client, deck):
    return Table(client, SOLO | {"options": {"cards": deck}}).record().get("cards")


def test_typed_and_uploaded_decks_are_kept_replaced_and_deleted(client, tmp_path):
    name = "../<b>box</b>"
    assert client.post("/api/decks", json={"name": name, "rows": ROWS}).json() == {"name": name}
    for expected in ("real", "real (2)"):
        reply = send_file(client, WORKBOOK.read_bytes(), "/api/decks/file", name="real.xlsx")
        assert reply.json() == {"name": expected}
    later = client_of(tmp_path)
    assert cards_played(later, name) == ROWS
    assert later.get("/api/setup").json()["keptDecks"]["real"] == envs.game("sour_solo", cards=WORKBOOK).deck
    later.post("/api/decks", json={"name": "real", "rows": ROWS[::-1], "replaces": "real"})
    table = Table(later, SOLO | {"options": {"cards": "real"}})
    later.delete("/api/decks", params={"name": "real"})
    assert list(client.get("/api/setup").json()["keptDecks"]) == [name, "real (2)"]
    table.client = client_of(tmp_path)
    assert table.record()["cards"] == ROWS[::-1]


def test_a_wrong_deck_names_its_cause_and_changes_nothing(client):
    client.post("/api/decks", json={"name": "box", "rows": ROWS})
    wrong = {"name": "box", "rows": [*ROWS[:4], [3, "two", 0, 0, 0, 0], *ROWS[5:]], "replaces": "box"}
    refused(client.post("/api/decks", json=wrong), 400, "card 5's gummy")
    refused(client.post("/api/decks", json={"name": " ", "rows": ROWS}), 400, "needs a name")
    refused(client.post("/api/decks", json={"name": "x", "rows": str(DECK)}), 400, "rows")
    refused(
        send_file(client, b"a,b", "/api/decks/file", name="x.csv"), 400, "this deck cannot be read: no row is"
    )
    refused(client.delete("/api/decks?name=standard"), 404, "No deck")
    assert client.get("/api/setup").json()["keptDecks"] == {"box": ROWS}


def test_decks_of_one_name_are_all_offered(client, tmp_path, monkeypatch):
    client.post("/api/decks", json={"name": "cheap.csv", "rows": ROWS})
    monkeypatch.chdir(tmp_path)
    shutil.copy(DECK.with_name("dear.csv"), "cheap.csv")
    later = client_of(tmp_path, [], [str(DECK), "cheap.csv"])
    names = later.get("/api/setup").json()["decks"][-3:]
    expected = [envs.game("sour_solo", cards=deck).deck for deck in ("cheap", "dear")]
    assert [cards_played(later, name) for name in names] == [*expected, ROWS]


def test_a_damaged_file_of_decks_stops_the_server_before_it_is_written_over(tmp_path):
    (tmp_path / "decks.json").write_text('{"format": 2, "decks": {}}')
    with pytest.raises(ValueError, match=r"decks\.json: format 2 is newer"):
        client_of(tmp_path)
