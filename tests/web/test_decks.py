import json
import shutil

import pytest
from support import DATA
from table_support import DECK, SOLO, Table, client_of, refused, send_file

from meadowgym import envs

ROWS = [[vp, 1, 0, card % 4, 0, 0] for vp in (3, 6, 9) for card in range(12)]
WORKBOOK = DATA / "formats" / "deck-1.xlsx"


def kept(client):
    return client.get("/api/setup").json()["keptDecks"]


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
    assert kept(later)["real"] == envs.game("sour_solo", cards=WORKBOOK).deck
    uploaded = kept(later)["real"]
    later.post("/api/decks", json={"name": "real", "rows": ROWS[::-1], "replaces": ["real", uploaded]})
    table = Table(later, SOLO | {"options": {"cards": "real"}})
    later.delete("/api/decks", params={"name": "real"})
    assert list(kept(client)) == [name, "real (2)"]
    table.client = client_of(tmp_path)
    assert table.record()["cards"] == ROWS[::-1]


def test_a_wrong_deck_names_its_cause_and_changes_nothing(client):
    client.post("/api/decks", json={"name": "box", "rows": ROWS})
    rows = [*ROWS[:4], [3, "two", 0, 0, 0, 0], *ROWS[5:]]
    wrong = {"name": "box", "rows": rows, "replaces": ["box", ROWS]}
    refused(client.post("/api/decks", json=wrong), 400, "card 5's gummy")
    refused(client.post("/api/decks", json={"name": " ", "rows": ROWS}), 400, "needs a name")
    refused(client.post("/api/decks", json={"name": "x", "rows": str(DECK)}), 400, "rows")
    refused(
        send_file(client, b"a,b", "/api/decks/file", name="x.csv"), 400, "this deck cannot be read: no row is"
    )
    refused(client.delete("/api/decks?name=standard"), 404, "No deck")
    assert kept(client) == {"box": ROWS}


def test_decks_of_one_name_are_all_offered(client, tmp_path, monkeypatch):
    client.post("/api/decks", json={"name": "cheap.csv", "rows": ROWS})
    monkeypatch.chdir(tmp_path)
    shutil.copy(DECK.with_name("dear.csv"), "cheap.csv")
    later = client_of(tmp_path, [], [str(DECK), "cheap.csv"])
    names = later.get("/api/setup").json()["decks"][-3:]
    expected = [envs.game("sour_solo", cards=deck).deck for deck in ("cheap", "dear")]
    assert [cards_played(later, name) for name in names] == [*expected, ROWS]


def test_a_file_of_decks_from_a_later_release_stops_the_server_before_it_is_written_over(tmp_path):
    (tmp_path / "decks.json").write_text('{"format": 2, "decks": {}}')
    with pytest.raises(ValueError, match=r"decks\.json: format 2 is newer"):
        client_of(tmp_path)


@pytest.mark.parametrize(
    ("damage", "whole"),
    [
        (lambda data: b"", []),
        (lambda data: data[:100], []),
        (lambda data: data[:-30], ["one"]),
        (lambda data: data[:-1], ["one", 'the "other"']),
        (lambda data: b"\0\xff" + data[2:], ["one", 'the "other"']),
        (lambda data: data.replace(b"[[3", b"[[NaN", 1), ['the "other"']),
        (lambda data: b"[]", []),
    ],
    ids=["empty", "cut early", "cut late", "cut at the end", "no text", "a wrong cell", "other JSON"],
)
def test_a_damaged_file_of_decks_is_told_of_and_backed_up_and_its_whole_decks_offered(
    tmp_path, damage, whole
):
    stored = {"format": 1, "decks": {"one": ROWS, 'the "other"': ROWS[::-1]}}
    (tmp_path / "decks.json").write_bytes(damaged := damage(json.dumps(stored).encode()))
    client = client_of(tmp_path)
    notice = client.get("/api/setup").json()["deckDamage"]
    expected = {name: stored["decks"][name] for name in whole}
    assert kept(client) == expected and (tmp_path / "decks.json").read_bytes() == damaged
    client.post("/api/decks", json={"name": "new", "rows": ROWS})
    (backup,) = tmp_path.glob("decks-damaged-*.json")
    assert backup.read_bytes() == damaged and backup.name in notice
    assert kept(client) == expected | {"new": ROWS} and not client.get("/api/setup").json()["deckDamage"]


@pytest.mark.parametrize("suffix", [".xls", ".ods"])
def test_other_kinds_of_workbook_are_uploaded(client, suffix):
    sheet = DATA / "sheets" / f"merged{suffix}"
    send_file(client, sheet.read_bytes(), "/api/decks/file", name=sheet.name)
    assert kept(client) == {"merged": envs.game("sour_solo", cards=sheet.with_suffix(".xlsx")).deck}


def test_an_untouched_sheet_is_not_kept(client):
    rows = client.get("/api/setup").json()["deckSheet"]["rows"]
    refused(client.post("/api/decks", json={"name": "box", "rows": rows}), 400, "fill in the recipes")
    assert client.get("/api/setup").json()["keptDecks"] == {}
