"""The browser table's folder. Its decks must be offered, and each game must open whole, down to its Undos."""

import json
import tempfile
from pathlib import Path

from releases.archives import pack, unpacked
from releases.comparing import Digests, demand_kept
from releases.games import OWN_DECK, POSITIONS
from table_support import DANDELIONS, Table, client_of

from meadowgym import envs

CASES = {"folder": {"files": ["files/tables/folder.tar.xz"]}}
_DECK = "My box"


def _send(table, verb, **body):
    reply = table.send(verb, peek=True, **body)
    assert reply.status_code == 200, reply.text
    return reply.json()


def _play(table, moves):
    """Make this many more moves, and enter their draws."""
    total = table.view["total"] + moves
    while table.view["total"] < total or (table.view["real"] or {}).get("draw"):
        assert table.step().status_code == 200


def _on_the_screen(client):
    Table(client, DANDELIONS).finish()

    # The agent is not on offer, so a person moves for it.
    game, deal = envs.game("dandelions"), envs.Deal("test", 3)
    _play(Table(client, upload=envs.make_record(game, deal, [], agents=["person", "gone"])), 4)

    table = Table(client, upload=POSITIONS["sour_solo"])
    _play(table, 6)
    _send(table, "undo")
    for _ in range(3):
        _send(table, "advised", move=_send(table, "hint")["best"])


def _beside_the_box(client, folder):
    options = {"cards": _DECK, "confectioner": "jack", "sour": "luna"}
    table = Table(client, {"game": "sour_solo", "seats": ["person"], "real": True, "options": options})
    table.step()
    _send(table, "correct", values={"card 35: Tree": "2"})  # while a card is asked for
    _play(table, 8)
    _send(table, "correct", values={"card 36: Tree": "2"})
    _play(table, 4)
    _send(table, "undo")

    values = {"role 0: Confectioner": "Igor", "role 1: Confectioner": "Luna"}
    values |= {f"market {space}: Patch": "Gummy" for space in ("leftmost", "second", "third", "rightmost")}
    for seat, name in enumerate(("You", "random")):
        values |= {f"card {first + seat}: Where": f"{name}: open" for first in (1, 13, 25)}
    new = {"game": "dreadful_meadows", "seats": ["person", "random"], "real": True, "joined": values}
    table = Table(client, new)
    _play(table, 8)
    _send(table, "correct", values={"card 36: Tree": "1"})

    new = DANDELIONS | {"real": True, "seed": None}
    Table(client, new).step()  # it stops in the middle of a question

    table = Table(client_of(folder, [agent := "random:seed=1"]), new | {"seats": ["person", agent]})
    table.client = client  # which does not offer that agent
    table.view = table.look()
    _play(table, 3)
    _send(table, "done")


def _game(client, key):
    """What a game shows, and what each Undo goes back to. The page's own wording is left out."""

    def send(verb):
        body = {"revision": view["revision"], "peek": True}
        return client.post(f"/api/games/{key}/{verb}", json=body).json()

    view = client.get(f"/api/games/{key}").json()
    real, digests, totals = view["real"] or {}, Digests(), []
    facts = {name: view[name] for name in ("revision", "agentToMove", "onRealTable")}
    facts |= {"asks_for": (real.get("draw") or {}).get("kind"), "has_steps": bool(real.get("errands"))}
    facts |= {"has_note": bool(real.get("note")), "tells_correction": "card 36" in str(view["log"])}
    if view["total"] or not real.get("draw"):
        digests.note(record=json.loads(send("record")["text"]))
    while True:
        totals.append(view["total"])
        if view["panels"]:
            digests.note(position=json.loads(send(f"position?at={view['total']}")["text"]))
        if not view["canUndo"]:
            return facts | {"moves_after_each_undo": totals, "digests": digests.result()}
        view = send("undo")


def _opened(case):
    with unpacked(case["files"][0]) as folder, client_of(folder) as client:
        listed = client.get("/api/games").json()["games"]
        games = {
            game["id"]: {name: game[name] for name in ("game", "names", "moves", "over")} for game in listed
        }
        return {
            "decks": client.get("/api/setup").json()["keptDecks"],
            "games": {key: games[key] | _game(client, key) for key in sorted(games)},
        }


def freeze(case):
    with tempfile.TemporaryDirectory() as folder, client_of(Path(folder)) as client:
        client.post("/api/decks", json={"name": _DECK, "rows": OWN_DECK})
        _on_the_screen(client)
        _beside_the_box(client, Path(folder))
        pack(case["files"][0], folder, ["decks.json", "games/*.jsonl"])
    return _opened(case)


def check(case, stored):
    demand_kept(stored, _opened(case))
