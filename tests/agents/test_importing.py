"""A user's agent runs its own code, as its files hold it now."""

import pickle
import sys
from pathlib import Path

import pytest

from meadowgym import agents, envs
from meadowgym.agents import importing
from meadowgym.agents.policy.module import make_module

AGENT = """
{top}
class Mine:
    def __init__(self):
        self.version = {version}
    def choose(self, turn):
        {in_play}
"""
OWN_NAMES = {"agent", "strategy", "helping", "old", "new"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(importing, "_imported", {})
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] in OWN_NAMES]:
        del sys.modules[name]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def agent(folder, top="import strategy", version="strategy.VERSION", in_play="pass", sibling="strategy.py"):
    write(f"{folder}/agent.py", AGENT.format(top=top, version=version, in_play=in_play))
    write(f"{folder}/{sibling}", f"VERSION = {folder!r}\nclass Model:\n version = VERSION")
    return f"{folder}/agent.py:Mine"


def versions(*specs):
    return [agents.load(spec).player.version for spec in specs]


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"sibling": "strategy/__init__.py"},
        {"top": "import strategy.best", "version": "strategy.best.VERSION", "sibling": "strategy/best.py"},
        {"top": "import importlib", "version": "importlib.import_module('strategy').VERSION"},
        {"top": "import pickle", "version": r"pickle.loads(b'cstrategy\nModel\n.').version"},
        {"top": "import os, sys; sys.path.insert(0, os.path.dirname(__file__)); import strategy"},
    ],
)
def test_two_versions_each_import_their_own_sibling(layout):
    old, new = agent("old", **layout), agent("new", **layout)
    assert versions(old, new, old, new) == ["old", "new", "old", "new"]


def test_a_sibling_is_also_found_through_a_module_that_only_one_version_has():
    old, new = agent("old"), agent("new", top="from helping import strategy")
    write("new/helping.py", "import strategy")
    assert versions(old, new) == ["old", "new"]


def test_the_callers_module_of_that_name_is_neither_used_nor_disturbed():
    write("strategy.py", "class Model: pass")
    sys.path.insert(0, str(Path.cwd()))
    callers = __import__("strategy")
    assert versions(agent("new")) == ["new"]
    assert sys.modules["strategy"] is callers
    assert type(pickle.loads(pickle.dumps(callers.Model()))) is callers.Model


def test_a_sibling_hides_no_library():
    spec = agent("new", top="import colorsys, click", version="colorsys.ONE_THIRD, click.__name__")
    for name in ("colorsys", "click"):
        write(f"new/{name}.py", "raise RuntimeError")
    assert versions(spec) == [(1 / 3, "click")]


def test_two_networks_each_import_their_own_sibling():
    network = "import torch, strategy\nclass Net(torch.nn.Module):\n version = strategy.VERSION"
    for name in ("old", "new"):
        agent(name)
        write(f"{name}/net.py", network)
    made = [make_module(f"{name}/net.py:Net", envs.game("dandelions"), {}) for name in ("old", "new")]
    assert [each.version for each in made] == ["old", "new"]


@pytest.mark.parametrize(
    "in_play",
    [
        "import strategy; self.version = strategy.VERSION; return min(turn.moves)",
        r"self.version = pickle.loads(b'cstrategy\nModel\n.').version; return min(turn.moves)",
    ],
)
def test_a_sibling_is_its_own_in_play_too(in_play):
    specs = [agent(name, top="import pickle", version="None", in_play=in_play) for name in ("old", "new")]
    old, new = map(agents.load, specs)
    for each in (new, old, new):
        each.act(envs.batch("dandelions", 1).view())
    assert (old.player.version, new.player.version) == ("old", "new")


def test_a_module_in_the_working_folder_is_not_hidden_by_another_agents():
    old = agent("old")
    agent(".")
    assert versions(old, "agent:Mine") == ["old", "."]


@pytest.mark.parametrize("adding", ["append(", "insert(0, "])
@pytest.mark.parametrize(
    ("module", "by_name"), [("strategy", False), ("strategy", True), ("strategy.best", False)]
)
def test_a_shared_name_in_a_folder_that_the_agent_adds_is_refused(adding, module, by_name):
    top = f"import os, sys; sys.path.{adding}os.path.dirname(__file__) + '/lib'); import {module}"
    layout = {"top": top, "version": f"{module}.VERSION", "sibling": f"lib/{module.replace('.', '/')}.py"}
    old, new = (agent(name, **layout) for name in ("old", "new"))
    if by_name:
        old, new = "old.agent:Mine", "new.agent:Mine"
    assert versions(old) == ["old"]
    for _ in range(2):
        with pytest.raises(ValueError, match=r"new.lib.strategy.* has the name of .*old.lib.strategy"):
            agents.load(new)


def test_a_constructor_may_load_agents_on_other_threads():
    inner = agent("new")
    write("new/outer.py", Path("new/agent.py").read_text().replace("strategy.VERSION", "load()"))
    with Path("new/outer.py").open("a") as file:
        file.write(
            "from concurrent.futures import ThreadPoolExecutor\nfrom meadowgym import agents\n"
            "def load():\n"
            f" return ThreadPoolExecutor().submit(agents.load, {inner!r}).result(60).player.version"
        )
    assert versions("new/outer.py:Mine") == ["new"]


@pytest.mark.parametrize("edited", ["old", "new"])
def test_an_edit_to_a_sibling_is_picked_up(edited):
    specs = {name: agent(name) for name in ("old", "new")}
    versions(*specs.values())
    write(f"{edited}/strategy.py", "VERSION = 'edited'")
    assert versions(*specs.values()) == ["edited" if name == edited else name for name in specs]


def test_a_sibling_that_is_mended_after_a_failure_is_picked_up():
    spec = agent("new", top="from strategy import MENDED", version="MENDED")
    with pytest.raises(ValueError, match="cannot import"):
        agents.load(spec)
    write("new/strategy.py", "MENDED = True")
    assert versions(spec) == [True]
