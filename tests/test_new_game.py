"""A game that lives outside the package gets all that is generic from its rules and one declaration."""

from unittest import mock

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
from pig import declare_pig, rules
from sb3_contrib import MaskablePPO

from meadowgym import agents, benchmarks, envs, games, training
from meadowgym.envs import drawing
from meadowgym.envs.engine import core
from meadowgym.envs.engine.parts import Part
from meadowgym.envs.testing.soak import soak


@pytest.fixture(scope="module", autouse=True)
def declared():
    with mock.patch.dict(games.TITLES), mock.patch.dict(games.PARTS), mock.patch.dict(gymnasium.registry):
        declare_pig()
        yield


@pytest.mark.parametrize("players", [2, 4])
def test_it_passes_the_common_checks(players):
    *_, last = soak(envs.game("pig", players=players), 30_000)
    assert last.games > 100


@pytest.mark.filterwarnings("ignore:.*(illegal action|all zeros)")
def test_it_passes_the_stock_checkers_and_trains_in_sb3():
    api_test(pettingzoo.make("aec", "meadowgym/pig-v0", players=3), num_cycles=50)
    check_env(gymnasium.make("meadowgym/pig-v0"), skip_render_check=True)
    model = MaskablePPO("MlpPolicy", training.MeadowVecEnv("pig", 8), n_steps=64, n_epochs=1).learn(512)
    assert {game["r"] for game in model.ep_info_buffer} >= {-1, 1}


@pytest.mark.parametrize("name", ["pig", "pig-v1"])
def test_its_records_replay(name, tmp_path):
    batch = envs.batch(name, 4, players=3, autoreset=False, record=tmp_path / "games.jsonl")
    while not batch.done.all():
        batch.step(batch.random_actions())
    records = list(envs.read_records(tmp_path / "games.jsonl"))
    assert [record["env"] for record in records] == [batch.game.env_id] * 4
    for record in records:
        *_, last = envs.replay(record)
        assert last.outcome() == record["result"]
    with pytest.raises(ValueError, match='needs the key "deal"'):
        next(envs.replay(records[0] | {"deal": None}))


def test_mcts_beats_random_in_the_arena():
    results = benchmarks.arena("pig", ["random", "mcts:simulations=200"], games=300)
    assert results.standings["mcts:simulations=200"].win_share.low > 0.5


def test_two_versions_stand_side_by_side():
    scores = {}
    for version in (0, 1):
        states = envs.States.lanes(gymnasium.make(f"meadowgym/pig-v{version}").game, 60, seed=0)
        states.step(np.full(60, rules.ROLL))
        scores[version] = set(states.scores[states.seats == 1, 0].tolist())
    assert scores == {0: {0}, 1: {1}}


def test_a_hook_is_never_replaced_in_silence():
    with pytest.raises(ValueError, match="apply already has a body"):
        core.apply.implement(rules.STATE)(rules.apply_forgivingly)


@pytest.mark.parametrize(
    ("part", "use"),
    [
        ("narration", drawing.text),
        ("picture", drawing.svg),
        ("value_features", lambda states: agents.load("value").act(envs.View(states))),
        ("champion_search", lambda states: agents.load("easy")._temperature(states.game)),
    ],
)
def test_a_missing_part_gives_one_line_that_names_it(part, use):
    with pytest.raises(ValueError, match=f"^pig declares no {part}, which this needs$"):
        use(envs.batch("pig", 1).states())


def test_every_declared_part_can_be_imported():
    assert len(games.PARTS) > 20
    for game, part in games.PARTS:
        assert Part(part).of(game) is not None
