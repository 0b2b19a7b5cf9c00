import pickle
import subprocess
import sys

import numpy as np
import pyspiel
import pytest

from meadowgym import envs

envs.register_openspiel()


@pytest.mark.parametrize(
    "name",
    [
        "meadowgym_dandelions",
        "meadowgym_dandelions(players=3,track=3;3;3;3;3,reward=score)",
        "meadowgym_dreadful_meadows(players=3,max_rounds=3)",
        "meadowgym_sour_solo(sour=nina,harvesters=3)",
    ],
)
def test_openspiels_own_check(name):
    pyspiel.random_sim_test(pyspiel.load_game(name), num_sims=1, serialize="solo" not in name, verbose=False)


def test_parameters_are_the_games_options():
    game = pyspiel.load_game("meadowgym_sour_solo", {"awards": "30;45;70", "cards": "dear", "sour_set": 3})
    assert game.game.options == envs.game("sour_solo", awards=[30, 45, 70], cards="dear", sour_set=3).options
    assert pickle.loads(pickle.dumps(game)).game.options == game.game.options
    with pytest.raises(ValueError, match="players"):
        pyspiel.load_game("meadowgym_dandelions(players=4)")


def test_a_game_agrees_with_its_record_and_a_clone_goes_its_own_way():
    game, random = pyspiel.load_game("meadowgym_dandelions"), np.random.default_rng(0)
    state = game.new_initial_state()
    assert state.chance_outcomes() == [(face, 1 / 6) for face in range(6)]
    opening = state.clone()
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))
    *_, last = envs.replay(state.live.record())
    assert state.returns() == last.returns[0].tolist()
    assert np.allclose(state.observation_tensor(1), last.observe(1)[0] * last.game.layout.scale)
    assert opening.history() == opening.live.history == []


def test_a_view_becomes_a_state():
    game, view = pyspiel.load_game("meadowgym_sour_solo"), envs.batch("sour_solo", 2).view()
    assert game.state_from(view[1]).legal_actions() == np.flatnonzero(view.masks[1]).tolist()
    with pytest.raises(ValueError, match="one game, not 2"):
        game.state_from(view)
    with pytest.raises(ValueError, match="the view is of Dandelions"):
        game.state_from(envs.batch("dandelions", 1).view())


def test_a_program_may_register_twice_and_ends_cleanly():
    code = "from meadowgym import envs; envs.register_openspiel(); envs.register_openspiel()"
    subprocess.run([sys.executable, "-c", code], check=True)
