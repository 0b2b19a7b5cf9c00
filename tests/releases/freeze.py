"""Keep what the installed release does, so that the tests can hold every later one to it.

    python tests/releases/freeze.py

This writes tests/data/releases/VERSION/. Run it with the release's own code. It adds the cases that the
set lacks, and never changes a file that is there. It also puts the Python blocks of the manual in
tests/data/manual/, in place of those of the release before.

A case is left out if another set has it already, with the same result and the same bytes in its files.

Each module of `KINDS` has `CASES`, `freeze(case)` and `check(case, stored)`. A set keeps each case, with
what `freeze` returned, in KIND/NAME.json, and the files that the case names under files/. The tests read
their cases from the sets, so `CASES` may change freely, but `check` must go on accepting the old ones.
"""

import contextlib
import filecmp
import importlib
import json
import re
import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import meadowgym

TESTS = Path(__file__).resolve().parents[1]
SETS = TESTS / "data" / "releases"
KINDS = (
    *("games", "records", "positions", "puzzles", "decks", "tables"),
    *("results", "outputs", "answers", "studies"),
    *("weights", "checkpoints", "models"),
)
FORFEIT_WARNING = "An illegal action forfeited"


def kind_module(kind):
    return importlib.import_module(f"releases.{kind}")


def _as_text(entry):
    """JSON with a line for each key, and for each list that holds no list or object."""
    text = json.dumps(entry, indent=1)
    return re.sub(r"\[\n[^\[\]{}]*\n *\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def _holds(folder, names):
    """Whether a set has these files of the working folder, byte for byte."""
    return len(filecmp.cmpfiles(".", folder, names, shallow=False)[0]) == len(names)


def _add(folder, entry, module, case):
    """Write one case in the working folder, see that it passes, and only then copy it into the set.

    Return whether it was copied.
    """
    names = [*case.get("files", ()), entry]
    for name in names:
        if (folder / name).exists():
            raise FileExistsError(f"{folder / name} exists without {entry}, and a set's files never change")
        Path(name).parent.mkdir(parents=True, exist_ok=True)
    text = _as_text({"case": case, "stored": module.freeze(case)})
    module.check(**json.loads(text))
    Path(entry).write_text(text, encoding="utf-8")
    if any(_holds(other, names) for other in folder.parent.iterdir()):
        return False
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(name, folder / name)
    return True


def complete(folder, kinds=KINDS):
    """Add the cases that a set lacks, and yield their names."""
    folder.mkdir(parents=True, exist_ok=True)
    # Cases give relative paths, so that no stored file holds one of this machine.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        shutil.copytree(folder, ".", dirs_exist_ok=True)
        for kind in kinds:
            module = kind_module(kind)
            for name, case in module.CASES.items():
                entry = f"{kind}/{name}.json"
                if not (folder / entry).exists() and _add(folder, entry, module, case):
                    yield entry


def freeze_manual(folder=None):
    manual = importlib.import_module("manual")  # it is found only once `sys.path` has the tests
    folder = folder or manual.RELEASED
    for old in folder.glob("*.md"):
        old.unlink()
    for page in manual.PAGES:
        if blocks := [f"```python\n{code}```\n" for code in manual.python_of(page)]:
            (folder / page.name).write_text("\n".join(blocks), encoding="utf-8")


if __name__ == "__main__":
    sys.path[0] = str(TESTS)  # as pytest has it
    warnings.filterwarnings("ignore", FORFEIT_WARNING)
    print(f"Freezing {meadowgym.__version__}, from {Path(meadowgym.__file__).parent}")
    try:
        for added in complete(SETS / meadowgym.__version__):
            print(f"Added {added}", flush=True)
    except FileExistsError as error:
        sys.exit(f"Error: {error}")
    freeze_manual()
