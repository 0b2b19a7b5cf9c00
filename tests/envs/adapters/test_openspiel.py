import pickle
import random
import runpy
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from support import DATA, ROOT

from meadowgym import envs

envs.register_openspiel()


def played_until(stop, state, seed=0):
    rng = random.Random(seed)
    while not stop(state):
        state.apply_action(rng.choice(state.legal_actions()))
    return state


def after_set_up(game):
    return played_until(lambda state: not state.is_chance_node(), game.new_initial_state())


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


def test_minus_one_is_a_value_like_any_other():
    assert pyspiel.load_game("meadowgym_sour_solo(target=-1)").game.options["target"] == -1
    for name in ("players", "max_rounds", "harvesters"):
        with pytest.raises(ValueError, match=f"{name} must be .* not -1"):
            pyspiel.load_game("meadowgym_dreadful_meadows", {name: -1})
    with pytest.raises(ValueError, match=r"sour must be one of .* not 'default'"):
        pyspiel.load_game("meadowgym_sour_solo(sour=default)")


@pytest.mark.parametrize("name", ["cards, real (v=2); new|.csv", "default"])
def test_a_saved_state_keeps_its_deck_whatever_the_file_was_called(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / name).write_bytes((DATA / "formats" / "deck-1.csv").read_bytes())
    options = envs.game("sour_solo", cards=path, awards=[30, 45, 70]).options
    game = pyspiel.load_game("meadowgym_sour_solo", {"cards": name, "awards": "30,45,70"})
    state = after_set_up(game)
    path.unlink()
    for loaded in (game, pickle.loads(pickle.dumps(game)), pyspiel.load_game(str(game))):
        assert loaded.game.options == options
    assert pickle.loads(pickle.dumps(state)).observation_tensor(0) == state.observation_tensor(0)


def test_the_declared_numbers_of_players_are_the_games_own():
    kinds = [pyspiel.load_game(f"meadowgym_{name}").get_type() for name in envs.GAMES]
    assert [(kind.min_num_players, kind.max_num_players) for kind in kinds] == [(2, 3), (2, 4), (1, 1)]


@pytest.mark.parametrize(
    ("name", "length"),
    [
        ("dandelions", 132),
        ("dandelions(players=3)", 198),
        ("sour_solo(max_rounds=1,cards=blank)", 79),
        ("dreadful_meadows(players=4,max_rounds=10000,cards=blank)", 1_480_000),
    ],
)
def test_the_declared_length_follows_the_options(name, length):
    game = pyspiel.load_game(f"meadowgym_{name}")
    assert game.max_game_length() == game.max_chance_nodes_in_history() == length


def test_the_returns_of_four_are_as_exact_as_doubles_allow():
    game = pyspiel.load_game("meadowgym_dreadful_meadows(players=4,harvesters=2)")
    state = played_until(pyspiel.State.is_terminal, game.new_initial_state())
    assert sorted(state.returns()) == [-1 / 3, -1 / 3, -1 / 3, 1]


def in_a_move(state):
    return state.is_chance_node() and state.live.position is not None


def test_a_chance_node_within_a_move_shows_the_move_and_the_dice_so_far():
    game = pyspiel.load_game("meadowgym_dandelions")
    state = played_until(in_a_move, game.new_initial_state(), seed=2)
    position, layout = state.live.position, game.game.layout
    seat, dice = int(position.seats[0]), state.live.events[-1].dice
    strings = {" ".join(map(str, position.observe(seat)[0]))}
    for sixes in range(dice + 1):
        hand = layout.split(np.array(state.observation_tensor(seat)) / layout.scale)["own_hand"]
        assert hand == pytest.approx((dice - sixes) / 6 + np.array([0, 0, 0, 0, 0, sixes]), abs=1e-4)
        strings.add(state.observation_string(seat))
        if sixes < dice:
            state.apply_action(5)
    assert len(strings) == dice + 2


def test_a_chance_node_that_ends_a_move_shows_the_mean_of_its_children():
    game = pyspiel.load_game("meadowgym_dreadful_meadows")

    def last_draw(state):
        return in_a_move(state) and not state.child(state.legal_actions()[0]).is_chance_node()

    state = played_until(last_draw, game.new_initial_state())
    children = [np.multiply(state.child(n).observation_tensor(1), p) for n, p in state.chance_outcomes()]
    assert state.observation_tensor(1) == pytest.approx(sum(children), abs=1e-6)


def test_a_game_agrees_with_its_record_and_a_clone_goes_its_own_way():
    game = pyspiel.load_game("meadowgym_dandelions")
    state = game.new_initial_state()
    assert state.chance_outcomes() == [(face, 1 / 6) for face in range(6)]
    opening = state.clone()
    played_until(pyspiel.State.is_terminal, state)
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


@pytest.mark.parametrize("name", envs.GAMES)
def test_a_state_from_a_view_is_named_by_its_public_position(name):
    game, batch = pyspiel.load_game(f"meadowgym_{name}"), envs.batch(name, 2, seed=3)
    states = [game.state_from(batch.view([row])) for row in range(2)]
    batch.step(batch.random_actions())
    states.append(game.state_from(batch.view([0])))
    strings = [state.information_state_string(0) for state in states]
    assert len(set(strings)) == 3
    assert [str(state.clone()) for state in states] == strings

    other_future = envs.View(batch.view([0]).sample(seed=5), clairvoyant=True)
    assert str(game.state_from(other_future)) == strings[-1]


def test_the_example_turns_any_options_into_parameters():
    bot = runpy.run_path(str(ROOT / "examples" / "openspiel_mcts.py"))
    game = envs.game("sour_solo", cards=DATA / "formats" / "deck-1.csv", target=-1, awards=[1, 2, 3])
    given = {name: bot["parameter"](value) for name, value in game.options.items() if value is not None}
    assert pyspiel.load_game("meadowgym_sour_solo", given).game.options == game.options


def test_a_program_may_register_twice_and_ends_cleanly():
    code = "from meadowgym import envs; envs.register_openspiel(); envs.register_openspiel()"
    subprocess.run([sys.executable, "-c", code], check=True)
