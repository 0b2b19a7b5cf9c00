"""PettingZoo's contract."""

import copy
import functools
import pickle

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from packaging.version import Version
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils import wrappers
from support import OLD_MATPLOTLIB, every_table

from meadowgym import agents, envs
from meadowgym.envs.records.format import last_position

# An older api_test warns of any dict with a mask, unless the env is one of PettingZoo's own.
OF_A_DICT = ["Observation space for each agent probably should be", "Observation is not a NumPy array"]
EXCUSED = OF_A_DICT if Version(pettingzoo.__version__) < Version("1.28") else []
pytestmark = pytest.mark.filterwarnings("error", OLD_MATPLOTLIB, *(f"ignore:{text}" for text in EXCUSED))


def make(name="dandelions", **options):
    return envs.aec(name, **options)


def move(env, times=1):
    for _ in range(times):
        env.step(env.view().random_actions()[0])


def play_out(env):
    """Each agent's rewards as `last` reports them, and its final tuple."""
    totals, finals = dict.fromkeys(env.possible_agents, 0.0), {}
    for agent in env.agent_iter():
        _, reward, terminated, truncated, info = env.last()
        totals[agent] += reward
        if terminated or truncated:
            finals[agent] = terminated, truncated, info
            env.step(None)
        else:
            move(env)
    return totals, finals


@every_table
def test_api_and_seed_tests_pass_without_a_warning(name, options):
    api_test(make(name, **options), num_cycles=300)
    seed_test(functools.partial(make, name, **options), num_cycles=30)


@pytest.mark.parametrize("name", envs.GAMES)
def test_render_test_passes(name, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    render_test(functools.partial(make, name))


def test_state_is_in_its_space_and_follows_the_game():
    env = make(players=3)
    env.reset(seed=1)
    opening = env.state()
    move(env)
    assert env.state() in env.state_space
    assert (env.state() == env.states().observe(0)[0]).all() and (env.state() != opening).any()


@every_table
def test_only_the_mover_has_legal_actions_and_they_are_the_engines(name, options):
    env = make(name, **options)
    env.reset(seed=2)
    for _ in range(20):
        states = env.states()
        assert env.agent_selection == f"player_{states.seats[0]}"
        for seat, agent in enumerate(env.agents):
            seen = env.observe(agent)
            assert (seen["observation"] == states.observe(seat)[0]).all()
            assert (seen["action_mask"] == (states.masks[0] & (seat == states.seats[0]))).all()
        move(env)


@every_table
def test_no_reward_is_lost_or_doubled_when_a_seat_moves_again(name, options):
    env = make(name, reward="score", **options)
    env.reset(seed=3)
    totals, finals = play_out(env)
    assert list(totals.values()) == env.states().scores[0].tolist()
    for seat, (agent, total) in enumerate(totals.items()):
        terminated, truncated, info = finals[agent]
        assert terminated is True and truncated is False
        assert (info["seat"], info["score"], sum(info["points"].values())) == (seat, total, total)


def test_truncation_pays_nothing_and_reaches_every_agent():
    env = make("dreadful_meadows", players=3, max_rounds=2)
    env.reset(seed=0)
    totals, finals = play_out(env)
    assert set(totals.values()) == {0}
    assert [(*final[:2], final[2]["ended_by"]) for final in finals.values()] == [
        (False, True, "max_rounds")
    ] * 3


def test_finished_agents_stay_until_they_step_none():
    env = make()
    env.reset(seed=0)
    move(env, 22)
    assert env.agents == ["player_0", "player_1"]
    with pytest.raises(ValueError, match="only valid action is None"):
        env.step(0)
    env.step(None)
    assert env.agents == ["player_1"]
    env.step(None)
    with pytest.raises(ResetNeeded):
        env.step(None)


@pytest.mark.parametrize("call", [lambda e: e.step(0), lambda e: e.last(), lambda e: next(e.agent_iter())])
def test_use_before_reset_is_an_error(call):
    with pytest.raises(ResetNeeded, match="reset"):
        call(make())


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (1, envs.IllegalMoveError, r"action 1 \('1 cw'\) is not legal; seat 0 may play \d+ \('\d'\)"),
        (-1, envs.IllegalMoveError, "outside 0 to 17"),
        (2**70, envs.IllegalMoveError, "outside 0 to 17"),
        *((wrong, TypeError, "one integer") for wrong in (None, 3.0, True, "4", [0], np.zeros(2, int))),
    ],
)
def test_a_wrong_action_raises_and_changes_nothing(action, error, message):
    env = make()
    env.reset(seed=0)
    before = env.record()
    with pytest.raises(error, match=message):
        env.step(action)
    assert env.record() == before and env.states().moves == [0] and env.agent_selection == "player_0"


def test_observations_of_different_calls_share_no_memory():
    env = make()
    env.reset(seed=0)
    move(env)
    first = env.last()[0]
    kept = copy.deepcopy(first)
    for array in first.values():
        array[:] = 0
    assert all((env.last()[0][key] == kept[key]).all() for key in kept)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_keeps_the_live_game(clone):
    env = make("dreadful_meadows")
    env.reset(seed=4)
    move(env, 30)
    twin = clone(env)
    ending = play_out(twin)
    assert env.states().moves == [30]
    assert play_out(env) == ending
    assert env.record() == twin.record()


def test_resets_follow_the_seed_or_a_given_deal():
    env = make(split="test")
    env.reset(seed=7, options={"unknown": 1})
    env.reset()
    assert env.states().deals == [envs.Deal("test", 7, 0, 1)]
    env.reset(options={"deal": envs.Deal("validation", 1, 2, 3)})
    assert env.states().deals == [envs.Deal("validation", 1, 2, 3)]
    unseeded = [make(), make()]
    for env in unseeded:
        env.reset()
    assert unseeded[0].states().deals != unseeded[1].states().deals


def test_an_unfinished_game_has_a_record_that_resumes():
    env = make("sour_solo")
    env.reset(seed=5)
    for _ in range(15):
        env.step(agents.load("random", seed=9).act(env.view())[0])
    record = env.record()
    assert len(record["moves"]) == 15 and "result" not in record
    assert (last_position(record).observations[0] == env.last()[0]["observation"]).all()


def test_the_stock_wrappers_fit():
    api_test(wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(make())), num_cycles=30)


def test_a_notebook_shows_the_position():
    env = make()
    assert env._repr_svg_() is None
    env.reset(seed=0)
    assert env._repr_svg_() == env.states()._repr_svg_() and "<svg" in env._repr_svg_()
