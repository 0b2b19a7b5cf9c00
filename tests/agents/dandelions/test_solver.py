import itertools

import numpy as np
import pytest

from meadowgym import agents, envs
from meadowgym.envs.dandelions.rules import hands_changed


def brute_force(states, action):
    """The mover's expected win share, by trying every move and every ordered roll."""
    mover, after = states.seats[0], states.copy()
    after.step([action])
    if after.done[0]:
        return after.winners[0, mover] / after.winners[0].sum()
    state = after._records[0]
    puffed = state["rolls"][mover] != states._records[0]["rolls"][mover]
    shares = []
    for roll in itertools.product(range(6), repeat=state["hands"][mover].sum() if puffed else 0):
        if puffed:
            state["hands"][mover] = np.bincount(roll, minlength=6)
            hands_changed(after._records)
        shares.append(1 - max(brute_force(after, reply) for reply in np.flatnonzero(after.masks[0])))
    return np.mean(shares)


def endgames(dice, games, **options):
    states = envs.States.lanes(envs.game("dandelions", **options), games, seed=1)
    for _ in range(22 - dice):
        states.step(states.random_actions())
    return states


def test_the_solver_agrees_with_brute_force_puffs_included():
    states = endgames(dice=5, games=200, track=[2, 2, 1, 1, 1])  # a short track brings many Puffs
    solver = agents.load("solver:simulations=1")
    shares, actions = solver.values(envs.View(states)), solver.act(envs.View(states))
    chancy = np.nansum(shares * 2 % 1, axis=1) > 0
    assert chancy.sum() >= 8
    for row in [*np.flatnonzero(chancy)[:8], *np.flatnonzero(~chancy)[:8]]:
        legal = np.flatnonzero(states.masks[row])
        truth = [brute_force(states[row], action) for action in legal]
        np.testing.assert_allclose(shares[row, legal], truth, atol=1e-6)
        assert shares[row, actions[row]] == pytest.approx(max(truth), abs=1e-6)


def test_out_of_budget_it_plays_as_mcts():
    view = envs.View(endgames(dice=10, games=10))
    solver, mcts = agents.load("solver:positions=1,simulations=50"), agents.load("mcts:simulations=50")
    np.testing.assert_array_equal(solver.values(view), mcts.values(view))


def test_it_names_the_game_that_it_plays():
    with pytest.raises(ValueError, match="solver plays dandelions for 2 players"):
        agents.load("solver").act(envs.batch("dandelions", 1, players=3).view())


def test_the_champion_is_exact_with_eight_dice_and_nearly_so_with_ten():
    champion, solver = agents.load("champion"), agents.load("solver:simulations=1")
    view = envs.View(endgames(dice=8, games=60))
    np.testing.assert_allclose(champion.values(view), solver.values(view), atol=1e-5)
    view = envs.View(endgames(dice=10, games=30))
    truth = solver.values(view)
    assert 0 < np.nanmean(abs(champion.values(view) - truth)) < 0.02
    assert np.mean(np.nanmax(truth, axis=1) - truth[np.arange(30), champion.act(view)]) < 0.005
