"""Sets of puzzles as `meadowgym puzzles --make` writes them. They must open whole, and score the same."""

import gzip
import json
from dataclasses import asdict
from pathlib import Path

from releases.commands import run
from releases.comparing import demand_kept

from meadowgym.benchmarks import puzzles

CASES = {
    game: {"game": game, "flags": flags.split(), "files": [f"files/puzzles/{game}.jsonl.gz"]}
    for game, flags in [
        ("dandelions", "--track 4,4,3,2,2 --count 5"),
        ("sour_solo", "--cards dear --count 6"),
    ]
}


def _scored(case):
    results = puzzles.score(case["game"], "random", set=case["files"][0], threads=1)
    answers = [{key: answer[key] for key in ("move", "solved", "lost")} for answer in results.answers]
    return {"digest": puzzles.load(case["files"][0]).digest, "answers": answers}


def freeze(case):
    run("puzzles", case["game"], *case["flags"], "--make", case["files"][0], "--threads", 1)
    return _scored(case)


def check(case, stored):
    header, *lines = map(json.loads, gzip.decompress(Path(case["files"][0]).read_bytes()).splitlines())
    read = puzzles.load(case["files"][0])
    facts = {"options": read.game.options, "unit": read.unit, "made": read.made}
    demand_kept({key: header[key] for key in facts}, facts)
    demand_kept(lines, list(map(asdict, read.puzzles)))
    demand_kept(stored, _scored(case))
