"""The JSON, CSV and saved pieces of `eval` and `arena`, between random players."""

import csv
import json
import shutil
import tempfile
from pathlib import Path

from releases.commands import run
from releases.comparing import demand_kept

_COMMANDS = {
    "eval-sour_solo": "eval sour_solo --agent random --games 6 --target 5 --cards cheap",
    "eval-meadows": "eval dreadful_meadows --players 3 --agent random --opponent random --games 6 --seed 3",
    "arena-dandelions": "arena dandelions random random --games 12 --split validation",
}
CASES = {
    name: {
        "command": line.split(),
        "files": [f"files/results/{name}.{end}" for end in ("json", "csv", "npz")],
    }
    for name, line in _COMMANDS.items()
}
# The release's number, its format's, and the bounds that a bootstrap draws with numpy's generator.
_MAY_CHANGE = ("meadowgym", "format", "rating_low", "rating_high")
_TIME = "seconds_per_move"


def _run(case, folder):
    """The JSON and the CSV as text, and the path of the one piece."""
    table, pieces = Path(folder, "table.csv"), Path(folder, "pieces")
    printed = run(*case["command"], "--json", "--csv", table, "--pieces", pieces, "--threads", 1)
    (piece,) = pieces.glob("*.npz")
    return printed, table.read_text(encoding="utf-8"), piece


def _figures(printed, table, ignored=()):
    summary, rows = json.loads(printed), list(csv.DictReader(table.splitlines()))
    for agent in summary["agents"]:
        agent["rating"] = agent.get("rating") and agent["rating"]["mean"]
    for row in rows:
        row["options"] = json.loads(row["options"])
    for part in (summary, *summary["agents"], *rows):
        for key in (*_MAY_CHANGE, *ignored):
            part.pop(key, None)
    return {"json": summary, "csv": rows}


def freeze(case):
    json_file, csv_file, piece_file = map(Path, case["files"])
    with tempfile.TemporaryDirectory() as folder:
        printed, _, piece = _run(case, folder)
        json_file.write_text(printed, encoding="utf-8")
        shutil.copy(Path(folder, "table.csv"), csv_file)
        shutil.copy(piece, piece_file)


def check(case, stored):
    written = [Path(name).read_text(encoding="utf-8") for name in case["files"][:2]]
    with tempfile.TemporaryDirectory() as folder:
        *played, piece = _run(case, folder)
        demand_kept(_figures(*written, [_TIME]), _figures(*played))
        # A piece's name depends on the release. The stored time shows that it was read, not played again.
        shutil.copy(case["files"][2], piece)
        *resumed, _ = _run(case, folder)
        demand_kept(_figures(*written), _figures(*resumed))
