"""A study's summary, and the first row of each of its tables. A later study must know what it would replace.

A whole study is slow, so the study's own tests run one, and give its folder to `demand_earlier_outputs`.
"""

import json
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from releases.archives import pack, unpacked
from releases.comparing import demand_columns, demand_keys
from releases.freeze import SETS

from meadowgym.benchmarks.study import run, run_study
from meadowgym.benchmarks.study.plan import Plan

CASES = {"tiny": {"cards": "cheap", "seed": 5, "decks": 2, "files": ["files/studies/tiny.tar.xz"]}}
TINY = Plan(
    size=1e-4,
    budgets={"mcts": (1, 3), "champion": (1,)},
    simulations=2,
    decks=2,
    width=4,
    proof_widths=(2, 16),
)


def freeze(case):
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(run, "QUICK", TINY):
        run_study(folder, quick=True, cards=case["cards"], seed=case["seed"], decks=case["decks"], threads=1)
        for table in Path(folder).glob("*.csv"):
            table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:2]))
        pack(case["files"][0], folder, ["study.json", "*.csv"])


def check(case, stored):
    differences = f"with seed {case['seed']}, not 0 and {case['decks']} random decks, not 0:"
    with unpacked(case["files"][0]) as folder, pytest.raises(FileExistsError, match=differences):
        run_study(folder, quick=True, cards=case["cards"], decks=0)


def demand_earlier_outputs(folder):
    """The study in this folder has each key, table and column that a release's had."""
    archives = sorted(SETS.glob("*/files/studies/*.tar.xz"))
    assert archives
    for archive in archives:
        with unpacked(archive) as old:
            summaries = (json.loads((each / "study.json").read_bytes()) for each in (old, folder))
            demand_keys(*(summary | {"findings": {}, "options": {}} for summary in summaries))
            for table in old.glob("*.csv"):
                demand_columns(*((each / table.name).read_text(encoding="utf-8") for each in (old, folder)))
