"""A policy that searches, by its spec."""

import numpy as np
import pytest
from support import every_table

from meadowgym import agents, benchmarks, envs
from meadowgym.agents.policy import agent as agent_module


def midgame(name, **options):
    batch = envs.batch(name, 12, seed=3, **options)
    for _ in range(9):
        batch.step(batch.random_actions())
    return batch.view()


@every_table
def test_a_move_is_legal_and_follows_neither_the_batch_nor_the_threads(name, options, monkeypatch):
    monkeypatch.setattr(agent_module, "_GRAIN", 2)
    view = midgame(name, **options)
    alone, shared = (agents.load("ppo:simulations=12", threads=threads) for threads in (1, 3))
    actions = shared.act(view)
    assert view.masks[np.arange(len(view)), actions].all()
    assert [alone.act(view[[row]])[0] for row in range(4)] == actions[:4].tolist()
    values = shared.values(view)
    assert np.array_equal(np.isfinite(values), view.masks)
    np.testing.assert_allclose(np.nansum(values, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("method", ["gumbel", "puct"])
def test_searching_beats_the_same_policy_without_it(method):
    result = benchmarks.evaluate(
        "dandelions", f"ppo:simulations=50,method={method}", opponent="ppo", games=300, threads=1
    )
    assert result.win_share.low > 0.5


def test_it_searches_for_the_reward_that_its_values_predict():
    agent = agents.load("ppo:simulations=30")
    assert agent.payoff(envs.game("dandelions", reward="score")).reward == "win"
    by_win, by_score = (agent.values(midgame("dandelions", reward=reward)) for reward in ("win", "score"))
    np.testing.assert_array_equal(by_win, by_score)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("ppo:weights=v0,simulations=8", "v0/ppo-dandelions-2.npz: it has no value for each seat"),
        ("ppo:simulations=0", "simulations must be"),
        ("ppo:simulations=8,method=uct", "method must be"),
        ("ppo:method=puct", "needs simulations"),
    ],
)
def test_a_search_that_cannot_be_made_is_refused(spec, message):
    with pytest.raises(ValueError, match=message):
        agents.load(spec).act(midgame("dandelions"))
