"""Deck files as `meadowgym deck template` writes them."""

import json
from pathlib import Path

from releases.commands import run
from releases.comparing import demand_kept
from releases.games import OWN_DECK

from meadowgym import envs

CASES = {kind: {"files": [f"files/decks/cards.{kind}"]} for kind in ("csv", "tsv", "xlsx")}


def _read(path):
    run("deck", "check", path)
    summary = json.loads(run("deck", "summary", path, "--json"))
    return {"cards": envs.game("sour_solo", cards=path).options["cards"], "summary": summary}


def freeze(case):
    rows = [["vp", "gummy", "phantom", "treacle", "pumpkin", "tree"], *OWN_DECK]
    Path("typed.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    run("deck", "template", case["files"][0], "--cards", "typed.csv")
    return _read(case["files"][0])


def check(case, stored):
    demand_kept(stored, _read(case["files"][0]))
