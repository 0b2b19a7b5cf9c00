"""What several test files share."""

import gzip
import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# matplotlib 3.9 calls pyparsing by names that it has since deprecated.
OLD_MATPLOTLIB = "ignore::DeprecationWarning:matplotlib"
DATA = ROOT / "tests" / "data"

TABLES = [
    ("dandelions", {"players": 2}),
    ("dandelions", {"players": 3}),
    ("dreadful_meadows", {"players": 2}),
    ("dreadful_meadows", {"players": 3}),
    ("dreadful_meadows", {"players": 4}),
    ("sour_solo", {}),
]
every_table = pytest.mark.parametrize(
    ("name", "options"), TABLES, ids=[f"{name}{options.get('players', '')}" for name, options in TABLES]
)


def conformance_games(name):
    with gzip.open(DATA / "conformance" / f"{name}.jsonl.gz", "rt") as file:
        return [json.loads(line) for line in file]
