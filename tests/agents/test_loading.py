import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from support import DATA

from meadowgym import agents, envs
from meadowgym.agents.loading import Spec, parse
from meadowgym.agents.weights.choice import SHIPPED
from meadowgym.agents.weights.files import FILE_NAME

SOURCE = """
from dataclasses import dataclass
from meadowgym import agents

@dataclass
class Batched:
    seed: int
    depth: int = 1

    def act(self, view):
        return view.masks.argmax(axis=1)

class ByText:
    def choose(self, turn):
        return next(iter(turn.moves))

class Dicey:
    def choose(self, turn):
        assert (turn.view.observations[0] == turn.observation).all() and turn.seat == 0
        return turn.rng.choice(turn.mask.nonzero()[0])

class Heir(agents.Agent):
    act = Batched.act

class Idle:
    pass

class Needy:
    def __init__(self, model):
        pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("my_players.py").write_text(SOURCE)
    Path("broken.py").write_text("import not_installed_anywhere")
    yield
    sys.modules.pop("my_players", None)


@pytest.fixture
def view():
    return envs.batch("sour_solo", 20).view()


@pytest.mark.parametrize(
    ("text", "spec"),
    [
        ("mcts:simulations=2_000, seed=3", Spec("built-in", "mcts", {"simulations": 2000, "seed": 3})),
        ("value:weights=2", Spec("built-in", "value", {"weights": "2"})),
        ("value:weights=C:/a,b/run", Spec("built-in", "value", {"weights": "C:/a,b/run"})),
        ("a.b:C:x=-1.5,y=true,z=word", Spec("class", "a.b", {"x": -1.5, "y": True, "z": "word"}, "C")),
        (r"C:\bots\a.py:Bot", Spec("class", r"C:\bots\a.py", {}, "Bot")),
    ],
)
def test_specs_are_parsed(text, spec):
    assert parse(text) == spec


@pytest.mark.parametrize("place", ["my_players", "my_players.py"])
@pytest.mark.parametrize("name", ["Batched", "ByText", "Heir"])
def test_a_users_class_plays(place, name, view):
    agent = agents.load(f"{place}:{name}", seed=4)
    assert (agent.name, agent.seed) == (f"{place}:{name}", 4)
    assert agent.act(view).tolist() == view.masks.argmax(axis=1).tolist()
    assert agent.values(view) is None


def test_a_class_gets_its_seed_and_options():
    player = agents.load("my_players.py:Batched:depth=3", seed=7).player
    assert (player.seed, player.depth) == (7, 3)


def test_a_turns_chance_depends_on_the_seed_and_not_on_the_batch(view):
    actions = agents.load("my_players.py:Dicey", seed=1).act(view)
    assert agents.load("my_players.py:Dicey", seed=1).act(view[5:]).tolist() == actions[5:].tolist()
    assert agents.load("my_players.py:Dicey", seed=2).act(view).tolist() != actions.tolist()


def test_a_runs_folder_or_its_weights_play_as_their_kind(view):
    Path("random").mkdir()
    shutil.copy(SHIPPED / "v0/value-sour_solo.npz", Path("random", FILE_NAME))
    expected = agents.load("value:weights=v0").values(view)
    for spec in ("./random", Path("random"), f"random/{FILE_NAME}", "./random:threads=1"):
        np.testing.assert_array_equal(agents.load(spec).values(view), expected)
    assert agents.load("random").values(view) is None


def test_an_agent_passes_through_and_threads_reach_the_built_in_ones():
    agent = agents.load("greedy", threads=3)
    assert agents.load(agent, seed=5) is agent
    assert (agent.threads, agents.load("greedy:threads=2", threads=3).threads) == (3, 2)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "there is no agent"),
        ("mtcs:simulations=5", "no agent 'mtcs'; give one of random, greedy, mcts"),
        ("mcts:2000", "NAME=VALUE"),
        ("mcts:simulations=", "NAME=VALUE"),
        ("mcts:sims=5", "no option 'sims'; its options are .*simulations"),
        ("mcts:simulations=1,simulations=2", "twice"),
        ("mcts:simulations=many", "simulations must be a whole number"),
        ("my_players.py", "my_players.py:ClassName"),
        ("absent.py:Bot", "no file absent.py"),
        ("absent:Bot", "cannot import absent"),
        ("broken.py:Bot", "cannot import broken.py: ModuleNotFoundError"),
        ("my_players.py:Bot", "no class 'Bot'; it has Batched, ByText"),
        ("my_players.py:Idle", r"act\(view\) or choose\(turn\)"),
        ("my_players.py:Needy", "cannot make Needy: .*model"),
        (int, "rather than its class"),
        (None, "no agent"),
    ],
)
def test_a_wrong_spec_is_explained(spec, message):
    with pytest.raises(ValueError, match=message):
        agents.load(spec)


def test_a_file_of_weights_takes_no_other_weights():
    with pytest.raises(ValueError, match="names the weights already"):
        agents.load(f"{DATA / 'formats' / 'weights-1.npz'}:weights=other.npz")
