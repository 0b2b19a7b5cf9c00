"""Results that are only written. Their figures may change, but they must keep their keys and columns."""

import contextlib
import json
import tempfile
from pathlib import Path

from releases.commands import run
from releases.comparing import demand_columns, demand_keys
from releases.games import POSITIONS
from support import DATA

from meadowgym import envs
from meadowgym.benchmarks import puzzles

_CSV = "out.csv"
_COMMANDS = {
    "hint": "hint solo.json --agent value",
    "review": "review game.jsonl --agent value",
    "solve": f"solve sour_solo --positions solo.json --games 2 --width 4 --threads 1 --csv {_CSV}",
    "puzzles": f"puzzles dandelions --set puzzles.jsonl --agent random --threads 1 --csv {_CSV}",
    "compare": f"compare dandelions --agent random --opponent random --vary players=2,3 --csv {_CSV}"
    " --games 6 --threads 1",
    "eval": f"eval sour_solo --agent random --positions solo.json --games 2 --threads 1 --csv {_CSV}",
    "scores": f"eval sour_solo --agent random --positions solo.json --games 2 --threads 1 --scores {_CSV}",
}
CASES = {
    name: {
        "command": line.split(),
        "files": [f"files/outputs/{name}.{end}" for end in (("json", "csv") if _CSV in line else ("json",))],
    }
    for name, line in _COMMANDS.items()
}


def _run(case):
    """The JSON, and any CSV, as text."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        *_, dandelions = envs.read_records(DATA / "formats" / "records-2.jsonl")
        envs.write_records("game.jsonl", [dandelions])
        envs.write_positions("solo.json", [POSITIONS["sour_solo"]])
        puzzles.load(DATA / "formats" / "puzzles-1.jsonl").save("puzzles.jsonl")
        printed = run(*case["command"], "--json")
        return [printed, *(table.read_text(encoding="utf-8") for table in Path().glob(_CSV))]


def freeze(case):
    for name, text in zip(case["files"], _run(case), strict=True):
        Path(name).write_text(text, encoding="utf-8")


def check(case, stored):
    for name, today in zip(case["files"], _run(case), strict=True):
        written = Path(name).read_text(encoding="utf-8")
        if name.endswith(".csv"):
            demand_columns(written, today)
        else:
            demand_keys(json.loads(written), json.loads(today))
