"""Other devices are played by a test client with another address. Nothing here opens a socket."""

import pytest
from support import conformance_games
from table_support import DANDELIONS, DECK, HOME, KEY, SOLO, Table, client_of, refused, send_file

from meadowgym.web import guards
from meadowgym.web.access import Access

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
    client = client_of(tmp_path, access=Access("0.0.0.0", KEY))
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


@pytest.mark.parametrize(
    ("host", "address"), [("127.0.0.1", THIS_MACHINE), ("0.0.0.0", THIS_MACHINE), ("0.0.0.0", STRANGER)]
)
def test_nobody_gets_in_without_the_key(tmp_path, host, address):
    client = client_of(tmp_path, access=Access(host, KEY), client=address)
    game = f"/api/games/{Table(client, DANDELIONS).view['id']}"
    (cookie,) = client.cookies
    client.cookies.clear()
    for path in ("/", "/?key=", "/?key=wrong", "/?key=%C3%A9"):
        reply = client.get(path)
        assert reply.status_code == 403 and "QR code" in reply.text and KEY not in reply.text
    for path in ("/main.js", "/api/setup", "/api/games", game, f"{game}/rules"):
        refused(client.get(path), 403, "needs its key")
        refused(client.get(path, headers={"Cookie": f"{cookie}=wrong"}), 403, "needs its key")
    for path in ("/api/games", "/api/rules"):
        refused(client.post(path, json=DANDELIONS), 403, "needs its key")
    refused(send_file(client, DECK.read_bytes(), "/api/decks/file", name="mine"), 403, "needs its key")
    refused(client.delete(game), 403, "needs its key")
    assert client.get("/base.css").status_code == 200  # for the page that asks for the key
    welcome = client.get(f"/?key={KEY}")
    assert welcome.status_code == 200 and KEY not in str(welcome.url)
    assert "HttpOnly" in welcome.history[0].headers["Set-Cookie"]
    assert client.get("/api/games").json()["total"] == 1


def test_the_key_pages_field_takes_a_pasted_address(client):
    client.cookies.clear()
    assert client.get("/", params={"key": f" {HOME}/?key={KEY} "}).status_code == 200


def test_the_start_page_shows_the_qr_code_for_a_phone(tmp_path):
    address = f"http://192.0.2.1:8642/?key={KEY}"
    client = client_of(tmp_path, access=Access("0.0.0.0", KEY, [address]))
    invitation = client.get("/api/setup").json()["invitation"]
    assert invitation["address"] == address and invitation["code"].startswith("<svg")


def test_requests_are_limited_in_size(client, monkeypatch):
    refused(send_file(client, b" " * (guards.MAX_REQUEST + 1), "/api/games"), 413, "at most 2 MiB")
    monkeypatch.setattr(guards, "MAX_UPLOAD", 3 * 2**20)
    refused(
        send_file(client, iter([b" " * guards.MAX_UPLOAD, b" "])), 413, "at most 3 MiB"
    )  # of no stated length
