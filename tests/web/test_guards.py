"""Other devices are played by a test client with another address. Nothing here opens a socket."""

import pytest
from support import conformance_games
from table_support import DANDELIONS, DECK, SOLO, Table, client_of, refused, send_file

from meadowgym.web import guards
from meadowgym.web.guards import Door

KEY = "k" * 12
STRANGER, THIS_MACHINE = ("192.0.2.7", 50000), ("127.0.0.1", 50000)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:8642", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "other.example:8642"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "192.0.2.1:8642"}, 403),
        ({"Host": "[bad"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_only_our_own_page_at_our_own_address_is_answered(client, headers, status):
    assert client.post("/api/games", json=DANDELIONS, headers=headers).status_code == status


def test_a_server_for_the_network_takes_numeric_addresses_but_no_other_names(tmp_path):
    client = client_of(tmp_path, door=Door("0.0.0.0", KEY))
    assert client.get("/", headers={"Host": "192.0.2.1:8642"}).status_code == 200
    assert client.get("/", headers={"Host": "other.example:8642"}).status_code == 403


def test_the_page_may_load_only_our_files_and_only_they_are_served(client):
    assert client.get("/").headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert client.get("/main.js").headers["Content-Type"].startswith("text/javascript")
    for path in ("/%2e%2e/app.py", "/docs", "/openapi.json", "/api/games/none"):
        assert client.get(path).status_code == 404


def test_a_request_cannot_name_a_file_or_code(client, tmp_path):
    code, sign = tmp_path / "mine.py", tmp_path / "ran"
    code.write_text(f"open({str(sign)!r}, 'w').close()")
    for agent in (f"{code}:Mine", "mcts:simulations=5", f"value:weights={tmp_path}", "clairvoyant"):
        reply = client.post("/api/games", json=DANDELIONS | {"seats": ["person", agent]})
        refused(reply, 400, "a player must be one of person, easy")
    record = conformance_games("sour_solo")[0] | {"moves": []}
    assert Table(client, upload=record | {"agents": [f"{code}:Mine"]}).view["prompt"]  # a person's seat
    assert not sign.exists()
    refused(client.post("/api/games", json=SOLO | {"options": {"cards": str(DECK)}}), 400, "one of standard")
    refused(send_file(client, record | {"cards": str(DECK)}), 400, "cards must be a list")
    refused(send_file(client, record | {"options": {"cards": str(DECK)}}), 400, "cards")


def test_a_locked_table_lets_in_only_this_machine_and_those_who_have_shown_the_key(tmp_path):
    door = Door("0.0.0.0", KEY, locked=True, invitations=[f"http://192.0.2.1:8642/?key={KEY}"])
    table = Table(client_of(tmp_path, door=door, client=THIS_MACHINE), DANDELIONS)
    phone = client_of(tmp_path, door=door, client=STRANGER)
    for path in (
        "/",
        "/?key=",
        "/?key=wrong",
        "/?key=%C3%A9",
        "/main.js",
        "/api/setup",
        f"/api/games/{table.view['id']}",
    ):
        reply = phone.get(path)
        assert reply.status_code == 403 and "QR code" in reply.text and KEY not in reply.text
    assert phone.post("/api/games", json=DANDELIONS).status_code == 403
    welcome = phone.get(f"/?key={KEY}")
    assert welcome.status_code == 200 and KEY not in str(welcome.url)
    assert "HttpOnly" in welcome.history[0].headers["Set-Cookie"]
    assert phone.get("/api/games").json()["total"] == 1
    assert phone.get("/api/setup").json()["invitation"]["code"].startswith("<svg")


def test_at_an_open_table_strangers_may_play_but_not_see_or_change_what_is_kept(tmp_path):
    door = Door("0.0.0.0", KEY, invitations=[f"http://192.0.2.1:8642/?key={KEY}"])
    stranger = client_of(tmp_path, door=door, client=STRANGER)
    table = Table(stranger, DANDELIONS)
    assert table.step().status_code == 200 and KEY not in stranger.get("/api/setup").text
    refused(stranger.get("/api/games"), 403, "key")
    refused(stranger.delete(f"/api/games/{table.view['id']}"), 403, "key")
    refused(send_file(stranger, DECK.read_bytes(), "/api/decks/file", name="mine"), 403, "key")
    refused(stranger.delete("/api/decks?name=mine"), 403, "key")


def test_requests_are_limited_in_size(client, monkeypatch):
    refused(send_file(client, b" " * (guards.MAX_REQUEST + 1), "/api/games"), 413, "at most 2 MiB")
    monkeypatch.setattr(guards, "MAX_UPLOAD", 3 * 2**20)
    refused(
        send_file(client, iter([b" " * guards.MAX_UPLOAD, b" "])), 413, "at most 3 MiB"
    )  # of no stated length
