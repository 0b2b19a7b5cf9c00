"""The disk cache, on a toy package: a generic kernel, a game behind a hook, and a constant elsewhere."""

import importlib
import os
import subprocess
import sys

import numba
import pytest

from meadowgym.envs.compiler import cache

SOURCES = {
    "__init__": "",
    "generic": """
from meadowgym.envs.compiler.jit import Hook, kernel

@Hook
def worth(s): ...

@kernel
def total(states):
    return worth(states[0]) + states[len(states) - 1].pips
""",
    "game": """
import numpy as np
from meadowgym.envs.compiler.jit import rule
from . import generic
from .prices import PRICE

STATES = np.ones(1, [("pips", np.int8)])

@generic.worth.implement(STATES.dtype)
@rule
def worth(s):
    return s.pips * PRICE
""",
    "prices": "PRICE = 10\n",
}
SCRIPT = "from toy import game, generic; print(generic.total(game.STATES))"
NOTICE = "meadowgym: compiling"


class Toy:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        (folder / "toy").mkdir()
        for name, source in SOURCES.items():
            self.write(name, source)

    def write(self, name, source):
        (self.folder / "toy" / f"{name}.py").write_text(source)

    def forget(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]
        importlib.invalidate_caches()

    def run(self):
        """Import afresh, as a new process would. Return the result, and whether it was compiled."""
        self.forget()
        game = importlib.import_module("toy.game")
        return game.generic.total(game.STATES), bool(game.generic.total.stats.cache_misses)

    def start(self):
        command = [sys.executable, "-c", SCRIPT]
        return subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    def entries(self, function):
        return list(self.cache.glob(f"toy.*.{function}-*"))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    toy = Toy(tmp_path)
    monkeypatch.setenv("MEADOWGYM_CACHE_DIR", str(toy.cache))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python's own cache misses a quick edit
    monkeypatch.syspath_prepend(tmp_path)
    yield toy
    toy.forget()


def test_a_second_run_is_warm(toy):
    assert [toy.run(), toy.run()] == [(11, True), (11, False)]


def test_an_edit_behind_a_hook_in_another_file_recompiles(toy):
    toy.run()
    toy.write("prices", "PRICE = 20\n")
    assert toy.run() == (21, True)
    toy.write("prices", SOURCES["prices"])
    assert toy.run() == (11, False)


@pytest.mark.parametrize(
    ("line", "price"),
    [
        ("from toy.prices import PRICE", "PRICE"),
        ("import toy.prices", "toy.prices.PRICE"),
        ("from toy.prices import *", "PRICE"),
        (
            "def read():\n    from .prices import PRICE\n    return np.array([PRICE])\nTABLE = read()",
            "TABLE[0]",
        ),
    ],
)
def test_an_edit_recompiles_however_it_is_imported(toy, line, price):
    source = SOURCES["game"].replace("* PRICE", f"* {price}")
    toy.write("game", source.replace("from .prices import PRICE", line))
    toy.run()
    toy.write("prices", "PRICE = 20\n")
    assert toy.run() == (21, True)


def test_an_edited_rule_recompiles_and_an_edit_to_plain_python_does_not(toy):
    toy.run()
    toy.write("game", "def unused(): ...\n" + SOURCES["game"])
    assert toy.run() == (11, False)
    toy.write("game", SOURCES["game"].replace("* PRICE", "- PRICE"))
    assert toy.run() == (-8, True)


def test_a_constant_that_is_changed_in_memory_spoils_no_later_run(toy):
    game = importlib.import_module("toy.game")
    game.PRICE = 20
    assert game.generic.total(game.STATES) == 21
    assert toy.run() == (11, True)


@pytest.mark.parametrize("library", ["numba", "llvmlite", "numpy"])
def test_an_upgraded_library_recompiles(toy, monkeypatch, library):
    toy.run()
    monkeypatch.setattr(f"{library}.__version__", "99.0.0")
    assert toy.run() == (11, True)


def test_a_new_kernel_uses_a_cached_rule(toy):
    toy.run()
    toy.entries("total")[0].unlink()
    assert toy.run() == (11, True)
    assert sys.modules["toy.game"].worth.stats.cache_hits


def test_bounds_checks_have_their_own_entries(toy, monkeypatch):
    for checks in (0, 1):
        monkeypatch.setenv("NUMBA_BOUNDSCHECK", str(checks))
        numba.config.reload_config()
        assert toy.run() == (11, True)
    with pytest.raises(IndexError):
        sys.modules["toy.generic"].total(sys.modules["toy.game"].STATES[:0])
    monkeypatch.undo()
    numba.config.reload_config()
    assert len(toy.entries("total")) == 2


def test_only_the_newest_versions_are_kept(toy):
    for price in range(cache.KEPT_VERSIONS + 1):
        for entry in toy.entries("total"):
            os.utime(entry, (0, entry.stat().st_mtime - 10**6))
        toy.write("prices", f"PRICE = {price}\n")
        toy.run()
    assert len(toy.entries("total")) == cache.KEPT_VERSIONS
    toy.write("prices", "PRICE = 1\n")
    assert toy.run() == (2, False)
    toy.write("prices", "PRICE = 0\n")
    assert toy.run() == (1, True)


def test_without_a_usable_folder_it_runs_uncached(toy):
    toy.cache.write_text("a file where the folder should be")
    assert [toy.run(), toy.run()] == [(11, True), (11, True)]


@pytest.mark.parametrize("damage", ["emptied", "cut short", "one bit flipped"])
def test_a_damaged_entry_is_replaced(toy, damage):
    toy.run()
    for entry in toy.cache.iterdir():
        data = entry.read_bytes()
        middle = len(data) // 2
        flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
        entry.write_bytes({"emptied": b"", "cut short": data[:middle], "one bit flipped": flipped}[damage])
    assert [toy.run(), toy.run()] == [(11, True), (11, False)]


def test_processes_compile_at_once_with_one_notice_each_and_the_next_is_silent(toy):
    cold = [process.communicate() for process in [toy.start() for _ in range(3)]]
    assert [printed for printed, _ in cold] == ["11\n"] * 3
    assert max(errors.count(NOTICE) for _, errors in cold) == 1
    assert len(list(toy.cache.iterdir())) == 2
    assert toy.start().communicate() == ("11\n", "")


def test_a_game_without_the_hook_is_named(toy):
    toy.run()
    other = sys.modules["toy.game"].STATES.astype([("pips", "i2")])
    with pytest.raises(NotImplementedError, match=r"does not implement the hook toy\.generic\.worth"):
        sys.modules["toy.generic"].total(other)
