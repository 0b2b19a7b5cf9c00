"""What the tests of the table share."""

import json

from fastapi.testclient import TestClient
from support import ROOT

from meadowgym.web.access import Access
from meadowgym.web.app import create_app
from meadowgym.web.catalogue import Catalogue

HOME = "http://127.0.0.1:8642"
KEY = "k" * 12
DECK = ROOT / "envs" / "dreadful_meadows" / "decks" / "recipes" / "cheap.csv"
DANDELIONS = {"game": "dandelions", "seats": ["person", "random"], "seed": 4}
SOLO = {"game": "sour_solo", "seats": ["person"], "seed": 4}


def client_of(folder, *offered, adviser="greedy", access=None, **settings):
    """A client of a newly started server. It has opened the address with the key."""
    access = access or Access("127.0.0.1", KEY)
    app = create_app(Catalogue(folder, *offered, adviser=adviser), access)
    client = TestClient(app, base_url=HOME, **settings)
    client.get("/", params={"key": access.key}, follow_redirects=False)
    return client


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
        if draw := (self.view["real"] or {}).get("draw"):
            return self.send(
                "answer", answer=draw["answers"][self.view["revision"] % len(draw["answers"])]["name"]
            )
        if self.view["agentToMove"]:
            return self.send("advance")
        return self.send("move", move=self.view["prompt"]["choices"][0]["move"])

    def finish(self):
        while not self.view["result"]:
            assert self.step().status_code == 200

    def review(self):
        while (review := self.send("review").json())["done"] < review["total"]:
            pass
        return review

    def record(self):
        return json.loads(self.send("record", peek=True).json()["text"])


def send_file(client, content, path="/api/records", **query):
    data = json.dumps(content).encode() if isinstance(content, dict) else content
    headers = {"Content-Type": "application/octet-stream"}
    return client.post(path, content=data, params=query, headers=headers)


def refused(reply, status, words):
    said = f"{reply.json()['error']} {reply.json().get('detail')}"
    assert (reply.status_code, words in said) == (status, True), reply.text
