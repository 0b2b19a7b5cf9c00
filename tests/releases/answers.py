"""A language model's saved answers. They must play their games again, with no call and the same transcripts.

An answer is found by its prompt, so this holds for as long as the prompt's version stays.
"""

import contextlib
import gzip
import json
import shutil
import tempfile
import zlib
from pathlib import Path
from unittest import mock

from chat_server import chatty
from releases.archives import pack, unpacked
from releases.commands import run
from releases.comparing import demand_columns, demand_kept, demand_keys

from meadowgym.agents.llm.chat import Answer
from meadowgym.agents.llm.server import ServerChat

# The address is part of each answer's name. No call is made to it: see `_run`.
_MODEL = "mine=llm:model=stand-in,url=http://model.invalid/v1,temperature=0.5,attempts=2,answers=answers"
_COMMAND = f"eval dandelions --agent {_MODEL} --opponent random --games 2 --threads 1"
CASES = {"dandelions": {"command": _COMMAND.split(), "files": ["files/answers/dandelions.tar.xz"]}}
_WRITTEN = ("results.json", "results.csv", "games.jsonl.gz", "games.transcripts.jsonl.gz")


def _fallible(messages):
    """About one reply in three is cut off before its move."""
    cut_off = zlib.crc32(json.dumps(messages).encode()) % 3 == 0
    return Answer("Let me" if cut_off else chatty(messages), 100, 7, cut_off, "stand-in-1")


def _run(case, chat):
    """In the working folder, with `chat` in place of the server."""
    flags = "--json", "--csv", "results.csv", "--record", "games.jsonl.gz"
    with mock.patch.object(ServerChat, "__call__", side_effect=chat):
        Path("results.json").write_text(run(*case["command"], *flags), encoding="utf-8")


def _written(folder):
    results, table, *games = (Path(folder, name).read_bytes() for name in _WRITTEN)
    lines = [json.loads(line) for packed in games for line in gzip.decompress(packed).splitlines()]
    return json.loads(results), table.decode(), lines


def freeze(case):
    with tempfile.TemporaryDirectory() as scratch:
        with contextlib.chdir(scratch):
            _run(case, _fallible)
            for name in _WRITTEN:
                Path(name).unlink()
            _run(case, AssertionError)  # so that the transcripts say `reused`, as those of `check` will
        pack(case["files"][0], scratch, ["answers/*.json", *_WRITTEN])


def check(case, stored):
    with unpacked(case["files"][0]) as old, tempfile.TemporaryDirectory() as new, contextlib.chdir(new):
        shutil.copytree(old / "answers", "answers")
        _run(case, AssertionError("a saved answer was not found"))
        checks = demand_keys, demand_columns, demand_kept
        for demand, written, today in zip(checks, _written(old), _written(new), strict=True):
            demand(written, today)
