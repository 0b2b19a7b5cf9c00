import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from support import every_table

from meadowgym import agents, benchmarks, envs
from meadowgym.agents.policy.agent import PolicyAgent
from meadowgym.agents.policy.inputs import Describer, legal_list
from meadowgym.agents.weights.choice import shipped_weights
from meadowgym.envs.dreadful_meadows.state import VERB_NAMES


def midgame(name, options, games=40):
    batch, agent = envs.batch(name, games, seed=5, threads=1, **options), PolicyAgent(sample=True)
    for _ in range(9 if name == "dandelions" else 70):
        batch.step(agent.act(batch.view()))
    return batch.view()


@every_table
def test_the_shipped_policy_beats_greedy_and_says_how_it_was_trained(name, options):
    game = envs.game(name, **options)
    games = 600 if name == "dandelions" else 96
    result = benchmarks.evaluate(game, "ppo", games=games, split="validation", threads=1)
    assert result.score.low > 45 if game.players == 1 else result.win_share.low > 1.1 / game.players
    assert result.standing.forfeits == result.standing.truncations == 0
    training = shipped_weights("ppo", game).training
    assert training["command"].startswith(f"meadowgym train {name}") and training["cpu_seconds"] > 0


@every_table
@pytest.mark.parametrize("sample", [False, True])
def test_a_move_does_not_depend_on_its_batch(name, options, sample):
    view, agent = midgame(name, options), PolicyAgent(seed=4, sample=sample)
    alone = [view[[row]] for row in range(len(view))]
    assert np.array_equal(agent.act(view), np.concatenate([agent.act(one) for one in alone]))
    np.testing.assert_array_equal(agent.values(view), np.concatenate([agent.values(one) for one in alone]))
    assert len(agent.act(view[:0])) == 0


def test_it_plays_its_likeliest_move_or_draws_by_the_probabilities():
    view = midgame("dandelions", {}, games=4000)
    values = np.nan_to_num(PolicyAgent().values(view))
    np.testing.assert_allclose(values.sum(axis=1), 1)
    best = PolicyAgent().act(view)
    assert np.array_equal(best, values.argmax(axis=1))
    drawn = PolicyAgent(sample=True).act(view)
    assert np.mean(drawn == best) == pytest.approx(values.max(axis=1).mean(), abs=0.02)
    assert not np.array_equal(drawn, PolicyAgent(seed=1, sample=True).act(view))


def test_one_agent_plays_several_games_decks_and_tracks():
    agent = agents.load("ppo")
    tables = [
        ("dandelions", {"track": [1, 1, 1, 1, 116]}),
        ("sour_solo", {"cards": "dear"}),
        ("dandelions", {}),
    ]
    for name, options in tables:
        result = benchmarks.evaluate(name, agent, games=20, threads=1, **options)
        assert result.standing.forfeits == 0


@pytest.mark.parametrize("players", [2, 4])
def test_each_row_describes_its_own_action(players):
    view = midgame("dreadful_meadows", {"players": players}, games=200)
    describe = Describer(view.game)
    legal = legal_list(view.masks)
    rows = describe(view.observations, legal)[1].view(describe._module.ROW)[:, 0]
    seen = view.game.layout.split(view.observations)
    for row, game, action in zip(rows, legal.games, legal.actions, strict=True):
        verb = VERB_NAMES[row["verb"].argmax()]
        run = view.game.actions[verb]
        assert run.start <= action < run.stop
        if verb in ("pay", "sprite", "feed"):
            assert row["kind"].argmax() + 1 == seen["own_patch_kind"][game, action - run.start]
        if verb == "place":
            assert row["near"].sum() == seen["cell_sides"][game, action - run.start]


@every_table
def test_no_observation_takes_the_features_out_of_bounds(name, options):
    game = envs.game(name, **options)
    noise = np.random.default_rng(0).integers(-128, 128, (50, game.layout.size), np.int8)
    everything = legal_list(np.ones((50, game.num_actions), bool))
    _, rows = Describer(game)(noise, everything)  # bounds are checked in tests
    assert len(rows) == 50 * game.num_actions
    with pytest.raises(ValueError, match="unchanged observations"):
        Describer(game)(noise.astype(np.float32), everything)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"env": "meadowgym/dandelions-v7"}, "trained on meadowgym/dandelions-v7"),
        ({"players": [3]}, "for 3 players"),
        ({"network": {"policy": "rows", "features": "dandelions-0"}}, "features must be one of dandelions-1"),
        ({"network": {"policy": "cnn"}}, "one of rows, mlp"),
        ({"arrays": {"context.weight": np.zeros((4, 3), np.float32)}}, "must have shape"),
    ],
)
def test_weights_for_something_else_are_refused_by_name(change, message):
    view = envs.batch("dandelions", 1).view()
    weights = dataclasses.replace(shipped_weights("ppo", view.game), **change)
    with pytest.raises(ValueError, match=f"ppo-dandelions-2.npz.*{message}"):
        PolicyAgent(weights=weights).act(view)


def test_neither_playing_nor_importing_the_trainers_needs_torch():
    code = (
        "import sys; from meadowgym import agents, envs, training;"
        "agents.load('ppo').act(envs.batch('dandelions', 1).view()); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
