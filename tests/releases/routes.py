"""A visit to the table that uses every route, with the status and the keys of each reply."""

import contextlib
import re
import subprocess
import sys
from pathlib import Path

import httpx
from releases.comparing import demand_kept

_GAME = "/api/games/{id}"
_KEPT_VALUES = ("game", "at", "total", "agentToMove", "canUndo")  # words and pictures may change


def _change(route, **body):
    return {"method": "POST", "path": f"{_GAME}/{route}", "change": body}


def _new(game, seats, **more):
    return {"method": "POST", "path": "/api/games", "json": {"game": game, "seats": seats, **more}}


_VISIT = [
    {"method": "GET", "path": "/"},
    {"method": "GET", "path": "/api/setup"},
    _new("dandelions", ["person", "random"], options={"track": [3, 3, 3, 3, 3]}, seed=1),
    _change("hint"),
    _change("move", move="1"),
    _change("advance"),
    {"method": "GET", "path": _GAME},
    {"method": "GET", "path": f"{_GAME}?at=1"},
    _change("review"),
    _change("record"),
    _change("record", peek=True),
    _change("undo", peek=True),
    _change("move", move="no such move"),
    _change("move", move="1", revision=999),
    {"method": "GET", "path": "/api/games/unknown"},
    _new("sour_solo", ["person"]),
    _new("dreadful_meadows", ["person", "greedy"], options={"cards": "cheap"}, seed=2),
    {"method": "POST", "path": "/api/records", "upload": "files/records/dandelions.jsonl"},
    {"method": "POST", "path": "/api/records?number=2", "upload": "files/records/sour_solo.jsonl.gz"},
]
CASES = {"table": {"flags": ["--adviser", "greedy"], "requests": _VISIT}}


@contextlib.contextmanager
def _table(flags):
    command = [sys.executable, "-m", "meadowgym", "play", "--port", "0", "--no-browser", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
            assert url, "the table gave no address"
            with httpx.Client(base_url=url[0], timeout=300, trust_env=False) as client:
                yield client
        finally:
            server.kill()


def _send(client, request, game):
    body = {"json": request.get("json")}
    if "change" in request:
        body = {"json": {"revision": game["revision"]} | request["change"]}
    if "upload" in request:
        headers = {"Content-Type": "application/octet-stream"}
        body = {"content": Path(request["upload"]).read_bytes(), "headers": headers}
    return client.request(request["method"], request["path"].format_map(game), **body)


def freeze(case):
    replies, game = {}, {}
    with _table(case["flags"]) as client:
        for number, request in enumerate(case["requests"]):
            response = _send(client, request, game)
            reply = response.json() if "json" in response.headers["Content-Type"] else {}
            game = reply if "revision" in reply else game
            replies[f"{number} {request['method']} {request['path']}"] = {
                "status": response.status_code,
                "keys": {key: reply[key] if key in _KEPT_VALUES else "any" for key in reply},
            }
    return replies


def check(case, stored):
    demand_kept(stored, freeze(case))
