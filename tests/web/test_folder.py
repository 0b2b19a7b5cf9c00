"""The table's folder: who can read it, and two servers that share it."""

import copy
import os
import shutil

import pytest
from support import DATA
from table_support import DANDELIONS, Table, client_of, refused

from meadowgym.web import access, decks, folder
from meadowgym.web.folder import TableFolder
from meadowgym.web.matches import store
from meadowgym.web.views import advice

ROWS = [[vp, 1, 0, card % 4, 0, 0] for vp in (3, 6, 9) for card in range(12)]
PEOPLE = DANDELIONS | {"seats": ["person", "person"]}


@pytest.fixture
def other(tmp_path, monkeypatch):
    """A client of a second server. Neither waits for the folder's lock, so a test can interleave them."""
    monkeypatch.setattr(folder, "_LOCK_SECONDS", 0)
    return client_of(tmp_path)


@pytest.fixture
def interrupt(monkeypatch):
    """Run `action` just before the next call of a module's function. Its result is put in the list."""

    def arrange(module, name, action):
        original, results = getattr(module, name), []

        def interrupted(*arguments):
            monkeypatch.setattr(module, name, original)
            results.append(action())
            return original(*arguments)

        monkeypatch.setattr(module, name, interrupted)
        return results

    return arrange


def same_game(table, client):
    twin = copy.copy(table)
    twin.client = client
    return twin


def keep_deck(client, name, rows=ROWS, **more):
    return client.post("/api/decks", json={"name": name, "rows": rows, **more})


def kept_decks(client):
    return client.get("/api/setup").json()["keptDecks"]


def test_a_hint_at_one_server_undoes_no_move_at_another(client, other, interrupt):
    here = Table(client, PEOPLE)
    there = same_game(here, other)
    replies = interrupt(advice, "hint", there.step)
    refused(here.send("hint"), 409, "moved on")
    assert replies[0].status_code == 200 and there.view["total"] == 1
    assert here.look() == there.look() == there.view


def test_a_hint_at_one_server_brings_back_no_game_that_another_deleted(client, other, interrupt):
    here = Table(client, PEOPLE)
    interrupt(advice, "hint", lambda: other.delete(f"/api/games/{here.view['id']}"))
    refused(here.send("hint"), 404, "It was deleted")
    assert client.get("/api/games").json()["total"] == 0


def test_no_game_is_changed_or_deleted_while_another_server_writes_it(client, other, interrupt):
    here = Table(client, PEOPLE)
    there = same_game(here, other)
    replies = interrupt(
        store, "write_private", lambda: (there.step(), other.delete(f"/api/games/{here.view['id']}"))
    )
    assert here.step().status_code == 200
    refused(replies[0][0], 507, "nothing was changed: another meadowgym play")
    refused(replies[0][1], 500, "another meadowgym play")
    assert there.look() == here.view


def test_a_change_is_seen_even_if_the_files_size_and_time_are_the_same(client, tmp_path):
    table = Table(client, PEOPLE)
    (path,) = (tmp_path / "games").iterdir()
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b'"hints":0', b'"hints":2'))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert table.record()["assistance"]["hints"] == 2


@pytest.mark.parametrize(
    ("change", "names"),
    [
        (lambda client: keep_deck(client, "new"), ["old", "new", "theirs"]),
        (lambda client: client.delete("/api/decks?name=old"), ["theirs"]),
    ],
    ids=["keep", "delete"],
)
def test_no_deck_is_accepted_while_another_server_writes_the_decks(client, other, interrupt, change, names):
    keep_deck(client, "old")
    replies = interrupt(decks, "write_deck_file", lambda: keep_deck(other, "theirs"))
    assert change(client).status_code == 200
    refused(replies[0], 500, "another meadowgym play")
    keep_deck(other, "theirs")
    assert list(kept_decks(client)) == names


def test_two_edits_of_one_deck_are_both_kept(client, other):
    keep_deck(client, "box")
    mine, theirs = ROWS[::-1], [*ROWS[1:], ROWS[0]]
    keep_deck(client, "box", mine, replaces=["box", ROWS])
    keep_deck(other, "box", theirs, replaces=["box", ROWS])
    assert kept_decks(client) == {"box": mine, "box (2)": theirs}


def test_a_file_called_key_that_is_no_key_is_not_replaced(tmp_path):
    (tmp_path / "key").write_text("notes of my own")
    with pytest.raises(ValueError, match="move it away"):
        access.kept_key(TableFolder(tmp_path))
    assert (tmp_path / "key").read_text() == "notes of my own"


def open_to_others(root):
    return sorted(path.name for path in root.rglob("*") if path.stat().st_mode & 0o077)


def test_all_that_is_kept_is_private(tmp_path):
    client = client_of(tmp_path / "table")
    Table(client, PEOPLE).step()
    keep_deck(client, "box")
    access.kept_key(TableFolder(tmp_path / "table"))
    assert len(list(tmp_path.rglob("*.json*"))) == 2 and open_to_others(tmp_path) == []


def test_files_that_others_could_read_are_closed_to_them_but_the_folder_itself_is_left(tmp_path):
    root = shutil.copytree(DATA / "formats" / "table-1", tmp_path / "table")
    (root / "key").write_text("k" * 12)
    for path in (root, *root.rglob("*")):
        path.chmod(0o755)
    assert access.kept_key(TableFolder(root)) == "k" * 12
    assert open_to_others(tmp_path) == ["dealt.jsonl", "real.jsonl", "table"]  # two are in a closed folder
