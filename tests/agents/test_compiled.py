"""What holds for every agent that thinks in a kernel, whatever it is given."""

import threading

import numpy as np
import pytest

from meadowgym import agents, envs
from meadowgym.envs.compiler.interrupts import stopped_by


def view_after(name, moves, games=6):
    batch = envs.batch(name, games, seed=2)
    for _ in range(moves):
        batch.step(batch.random_actions())
    return batch.view()


@pytest.mark.parametrize(
    ("name", "moves", "spec"),
    [
        ("dandelions", 0, "mcts:simulations=1000000"),
        ("dandelions", 0, "champion:simulations=1000000"),
        ("dandelions", 6, "solver:simulations=1,dice=16,positions=10000000000"),
        ("sour_solo", 0, "champion:simulations=1000000"),
    ],
)
def test_a_long_search_heeds_ctrl_c_on_every_thread(name, moves, spec):
    view, agent, pressed = view_after(name, moves), agents.load(f"{spec},threads=2"), threading.Event()
    pressed.set()
    with stopped_by(pressed), pytest.raises(KeyboardInterrupt):
        agent.act(view)


def test_a_long_playout_heeds_ctrl_c():
    states, pressed = envs.batch("dandelions", 10_000, threads=1).states(), threading.Event()
    pressed.set()
    with stopped_by(pressed), pytest.raises(KeyboardInterrupt):
        states.playout()
    assert states.done.any() and not states.done.all()


@pytest.mark.parametrize("name", ["dandelions", "sour_solo"])
@pytest.mark.parametrize("weight", [1e4, 1e30, -np.inf, np.nan])
@pytest.mark.parametrize("spec", ["value", "easy", "champion:simulations=30"])
def test_any_weights_give_legal_moves(name, weight, spec):
    view, agent = view_after(name, 4), agents.load(spec)
    agent.act(view)
    ((network, _),) = agent._networks.values()
    with np.errstate(all="ignore"):
        network.view(np.float32)[:] *= weight
    assert view.masks[np.arange(len(view)), agent.act(view)].all()


@pytest.mark.parametrize(
    ("name", "spec", "setting", "value"),
    [
        ("dandelions", "mcts", "simulations", -1),
        ("dandelions", "champion", "simulations", -1),
        ("sour_solo", "champion", "simulations", -1),
        ("dandelions", "solver:simulations=1", "dice", 22),
        ("dandelions", "greedy", "seed", 0.5),
        ("dandelions", "greedy", "threads", 0),
    ],
)
def test_a_setting_that_was_rebound_is_checked_again(name, spec, setting, value):
    agent = agents.load(spec)
    setattr(agent, setting, value)
    with pytest.raises(ValueError, match=f"{setting} must be a whole number"):
        agent.act(view_after(name, 0))


@pytest.mark.parametrize("spec", ["mcts:simulations=30", "champion:simulations=30"])
@pytest.mark.parametrize(("name", "moves"), [("dandelions", 2), ("dandelions", 15), ("sour_solo", 20)])
def test_a_search_plays_the_best_of_its_values(spec, name, moves):
    view, agent = view_after(name, moves, games=40), agents.load(spec)
    values = agent.values(view)
    assert (values[np.arange(len(view)), agent.act(view)] == np.nanmax(values, axis=1)).all()
