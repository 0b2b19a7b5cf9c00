import gzip
import json

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from support import ROOT, conformance_games

from meadowgym import agents, envs, games
from meadowgym.cli import meadowgym
from meadowgym.envs.records.format import last_position
from meadowgym.web import guards, matches
from meadowgym.web.app import create_app
from meadowgym.web.catalogue import Catalogue
from meadowgym.web.server import Server

HOME = "http://127.0.0.1:8642"
DECK = ROOT / "envs" / "dreadful_meadows" / "decks" / "recipes" / "cheap.csv"
DANDELIONS = {"game": "dandelions", "seats": ["person", "random"], "seed": 4}
SOLO = {"game": "sour_solo", "seats": ["person"], "seed": 4}


def client_of(catalogue, **settings):
    return TestClient(create_app(catalogue, **settings), base_url=HOME)


@pytest.fixture
def client():
    with client_of(Catalogue(adviser="greedy")) as client:
        yield client


class Table:
    """Plays a game as the page does."""

    def __init__(self, client, new=None, upload=None):
        self.client = client
        reply = client.post("/api/games", json=new) if new else send_file(client, upload)
        assert reply.status_code == 200, reply.text
        self.view = reply.json()

    def send(self, verb, **body):
        body = {"revision": self.view["revision"]} | body
        reply = self.client.post(f"/api/games/{self.view['id']}/{verb}", json=body)
        if "panels" in reply.json():
            self.view = reply.json()
        return reply

    def look(self, **query):
        return self.client.get(f"/api/games/{self.view['id']}", params=query).json()

    def step(self):
        if self.view["agentToMove"]:
            return self.send("advance")
        return self.send("move", move=self.view["prompt"]["choices"][0]["move"])

    def finish(self):
        while not self.view["result"]:
            assert self.step().status_code == 200

    def record(self):
        return json.loads(self.send("record", peek=True).json()["text"])


def send_file(client, content, **query):
    data = json.dumps(content).encode() if isinstance(content, dict) else content
    headers = {"Content-Type": "application/octet-stream"}
    return client.post("/api/records", content=data, params=query, headers=headers)


def refused(reply, status, words):
    assert (reply.status_code, words in reply.json()["error"]) == (status, True), reply.text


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


def test_a_server_for_the_network_takes_numeric_addresses_but_no_other_names():
    client = client_of(Catalogue(), host="0.0.0.0")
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


def test_agents_and_decks_from_the_command_line_are_offered(tmp_path):
    code = tmp_path / "first.py"
    code.write_text("class First:\n    def act(self, view):\n        return view.masks.argmax(axis=1)\n")
    client = client_of(Catalogue([spec := f"{code}:First"], [str(DECK)]))
    setup = client.get("/api/setup").json()
    assert (setup["agents"][0], setup["decks"][-1]) == (spec, "cheap.csv")
    table = Table(client, SOLO | {"seats": [spec], "options": {"cards": "cheap.csv"}})
    table.step()
    record = table.record()
    assert record["agents"] == [spec] and record["moves"]
    assert record["cards"] == envs.game("sour_solo", cards="cheap").deck


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"game": "chess"}, "game must be one of"),
        ({"seats": ["person"]}, "seats must name 2 players"),
        ({"seed": -1}, "seed must be"),
        ({"seed": "x"}, "seed: "),
        ({"options": {"track": [1, 2]}}, "track must be 5 counts"),
        ({"options": {"colour": 1}}, "has no option"),
        ({"options": []}, "options: "),
    ],
)
def test_a_wrong_setup_names_its_cause(client, change, words):
    refused(client.post("/api/games", json=DANDELIONS | change), 400, words)


def test_the_forms_offer_every_declared_option_and_house_rules_are_played(client):
    for name, form in client.get("/api/setup").json()["games"].items():
        assert {field["option"] for field in form["fields"]} == set(envs.game(name).options) - {"players"}
    rules = {"cards": "random", "sour": "plain", "sour_set": 3, "harvesters": 4, "awards": [1, 2, 3]}
    table = Table(client, SOLO | {"options": rules})
    assert "0 of 3" in "".join(panel["svg"] for panel in table.view["panels"])
    assert table.record()["options"].items() >= {"sour_set": 3, "harvesters": 4, "target": 1}.items()


def test_a_game_without_a_guide_is_left_out_and_costs_nothing_else(client, monkeypatch):
    monkeypatch.delitem(games.PARTS, ("dandelions", "table_guide"))
    assert list(client.get("/api/setup").json()["games"])[:2] == ["dreadful_meadows", "sour_solo"]
    refused(client.post("/api/games", json=DANDELIONS), 400, "dandelions declares no table_guide")
    assert Table(client, SOLO).view["prompt"]


def test_an_agent_that_cannot_play_is_refused_at_the_start(client, monkeypatch):
    def no_weights(spec):
        raise FileNotFoundError("no weights")

    monkeypatch.setattr(agents, "load", no_weights)
    reply = client.post("/api/games", json=DANDELIONS | {"seats": ["person", "ppo"]})
    refused(reply, 400, "the agent ppo cannot play this game: no weights")


def test_uploads_are_limited_and_checked(client, monkeypatch):
    record = conformance_games("dandelions")[0]
    refused(send_file(client, b" " * (guards.MAX_UPLOAD + 1)), 413, "at most 2 MiB")
    refused(send_file(client, iter([b" " * guards.MAX_UPLOAD, b" "])), 413, "at most")  # of no stated length
    refused(send_file(client, b""), 400, "no records")
    refused(send_file(client, b"\x89PNG"), 400, "not valid JSON")
    refused(send_file(client, record | {"moves": ["9"]}), 400, "move 1")
    refused(send_file(client, record, number=2), 400, "fewer than 2 records")
    two = gzip.compress(f"{json.dumps(record)}\n{json.dumps(record | {'moves': []})}".encode())
    assert send_file(client, two, number=2).json()["total"] == 0
    monkeypatch.setattr(matches, "MAX_MOVES", 5)
    refused(send_file(client, record), 400, "up to 5 moves")


def test_the_number_of_games_is_limited_and_none_in_play_is_dropped(client, monkeypatch):
    monkeypatch.setattr(matches, "MAX_GAMES", 2)
    tables = [Table(client, DANDELIONS) for _ in range(2)]
    for table in tables:
        table.step()
    refused(client.post("/api/games", json=DANDELIONS), 429, "2 games are in play")
    tables[1].finish()
    Table(client, DANDELIONS)
    assert tables[0].look()["total"] == 1 and "no longer here" in tables[1].look()["error"]


def test_games_do_not_mix_and_a_stale_or_wrong_move_changes_nothing(client):
    table, other = Table(client, DANDELIONS), Table(client, DANDELIONS)
    refused(table.send("move", move="7"), 400, "not legal")
    refused(table.send("advance"), 409, "no agent's turn")
    refused(table.send("undo"), 409, "no move to take back")
    table.step()
    refused(table.send("advance", revision=0), 409, "another tab")
    refused(table.send("move", move="1"), 409, "an agent's turn")
    assert (table.look(), other.look()) == (table.view, other.view)
    assert table.look(at=0)["panels"] == other.view["panels"]


def test_views_and_hints_are_the_same_whatever_the_hidden_order(client):
    record = conformance_games("sour_solo")[0] | {"moves": []}
    shuffled = record | {"bag": record["bag"][:4] + record["bag"][:3:-1], "deck": record["deck"][::-1]}
    one, other = Table(client, upload=record), Table(client, upload=shuffled)
    assert one.view | {"id": ""} == other.view | {"id": ""}
    assert one.send("hint").json() == other.send("hint").json()


def test_the_seed_is_told_only_at_the_end(client):
    table = Table(client, DANDELIONS | {"seed": str(seed := 2**62 + 1)})
    assert str(seed) not in json.dumps(table.view)
    table.finish()
    assert table.view["result"]["seed"] == str(seed)
    record = json.loads(table.send("record").json()["text"])  # with no question asked
    assert record["deal"]["seed"] == seed and not record["assistance"]["peeked"]
    assert last_position(record).scores[0].tolist() == table.view["result"]["scores"]


def test_undo_is_free_until_it_would_take_back_a_draw(client):
    table = Table(client, SOLO)
    opening = table.view["panels"]
    table.step()  # picks a Patch
    assert table.send("undo").json()["panels"] == opening
    while not any("Sour" in event["text"] for event in table.view["log"]):
        table.step()
    shown = table.view
    assert set(table.send("undo").json()) == {"question"}
    assert table.look() == shown
    assert table.send("undo", peek=True).json()["total"] == shown["total"] - 1
    assert table.record()["assistance"] == {"hints": 0, "undos": 2, "peeked": True}


def test_undo_takes_back_the_agents_replies_too(client):
    table = Table(client, DANDELIONS)
    table.step(), table.step()
    assert table.send("undo", peek=True).json()["total"] == 0


@pytest.mark.parametrize("new", [DANDELIONS, SOLO], ids=["dandelions", "sour_solo"])
def test_an_unfinished_game_is_saved_only_with_consent_and_resumes_the_same(client, new):
    table = Table(client, new)
    for _ in range(6):
        table.step()
    assert set(table.send("record").json()) == {"question"}
    resumed = Table(client, upload=table.record())
    for _ in range(12):
        table.step(), resumed.step()
    assert resumed.view["panels"] == table.view["panels"]
    assert resumed.record() == table.record()


def test_a_loaded_game_can_be_taken_back_and_played_differently(client):
    record = conformance_games("dandelions")[0]
    table = Table(client, upload=record | {"agents": ["odd\ud800"] * record["players"]})
    assert table.view["result"]["names"][0] == "odd 1"
    assert table.view["result"]["scores"] == record["expect"]["scores"]
    assert table.view["result"]["seed"] is None
    for _ in range(9):
        table.send("undo", peek=True)
    table.finish()
    saved = table.record()
    assert saved["moves"][:-9] == record["moves"][:-9] and saved["moves"] != record["moves"]
    assert last_position(saved).scores[0].tolist() == table.view["result"]["scores"]


def test_hints_and_the_review_give_the_advisers_values(client):
    table, adviser = Table(client, DANDELIONS), agents.load("greedy")
    hint = table.send("hint").json()
    table.finish()
    while (review := table.send("review").json())["done"] < review["total"]:
        pass
    record, losses = table.record(), {}
    positions = list(envs.replay(record))
    for number in range(0, len(record["moves"]), 2):
        values = adviser.values(envs.View(positions[number]))[0]
        legal = {move: values[action] for move, action in positions[number].legal_moves().items()}
        losses[number] = max(legal.values()) - legal[record["moves"][number]]
        if number == 0:
            assert dict(hint["figures"]) == {move: f"{value:.1f}" for move, value in legal.items()}
            assert legal[hint["best"]] == max(legal.values())
    assert review["total"] == 11 and review["losses"][0]["loss"] == pytest.approx(max(losses.values()))
    assert all(loss["loss"] == pytest.approx(losses[loss["at"]]) for loss in review["losses"])


def test_an_adviser_with_no_values_hints_but_does_not_review():
    table = Table(client_of(Catalogue(adviser="random")), DANDELIONS)
    assert table.send("hint").json()["figures"] == []
    table.step()
    refused(table.send("review"), 409, "gives no values")


def test_the_command_listens_on_loopback_and_opens_a_browser_unless_told_not_to(monkeypatch):
    opened, servers = [], []
    monkeypatch.setattr("meadowgym.cli.commands.play._open_in_browser", opened.append)
    monkeypatch.setattr(Server, "run", lambda server: servers.append(server))

    def play(*arguments):
        return CliRunner().invoke(meadowgym, ["play", *arguments])

    assert "http://127.0.0.1:" in play("--port", "0", "--no-browser").stdout and not opened
    assert play("--port", "0").exit_code == 0 and opened == [servers[1].url]
    taken = servers[0].url.rstrip("/").rpartition(":")[2]
    assert "try another --port" in play("--port", taken).stderr
    assert "there is no agent" in play("--port", "0", "--agent", "nobody").stderr
    assert "sees the future" in play("--port", "0", "--adviser", "clairvoyant").stderr
    for server in servers:
        server._socket.close()
