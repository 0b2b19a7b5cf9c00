"""Gymnasium's contract for a single env, and the learner's view of a game."""

import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit
from moviepy import VideoFileClip
from support import OLD_MATPLOTLIB, every_table

from meadowgym import agents, envs
from meadowgym.envs.records.format import last_position

pytestmark = pytest.mark.filterwarnings("error")


def make(name="dandelions", **options):
    return gymnasium.make(f"meadowgym/{name}-v0", **options)


def move(env):
    return env.step(env.unwrapped.view().random_actions(1)[0])


def play_out(env):
    total = 0.0
    while True:
        _, reward, terminated, truncated, info = move(env)
        total += reward
        if terminated or truncated:
            return total, terminated, info


def illegal_action(env):
    return np.flatnonzero(~env.action_masks())[0]


class Spy:
    def __init__(self, clairvoyant=False):
        self.clairvoyant, self.views = clairvoyant, []

    def act(self, view):
        self.views.append(view)
        return view.random_actions()


def test_each_game_is_registered_under_its_own_id():
    ids = {envs.game(name).env_id for name in envs.GAMES}
    assert {key for key in gymnasium.registry if key.startswith("meadowgym/")} == ids
    if hasattr(pettingzoo, "register"):
        assert {key for key in pettingzoo.aec_registry if key.startswith("meadowgym/")} == ids


def test_registering_loads_no_game():
    code = "import sys, meadowgym; assert not {'numba', 'torch', 'meadowgym.envs'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)


@every_table
def test_check_env_warns_of_nothing_but_a_forfeit(name, options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "An illegal action forfeited")
        check_env(make(name, **options), skip_render_check=True)


@pytest.mark.filterwarnings(OLD_MATPLOTLIB)
def test_check_env_passes_in_every_render_mode(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "An illegal action forfeited")
        check_env(make(render_mode="ansi"))


@every_table
def test_the_learner_is_paid_its_own_rewards_in_every_seat(name, options):
    env = make(name, reward="score", **options)
    seats = []
    for episode in range(env.game.players):
        observation, first = env.reset(seed=0 if episode == 0 else None)
        assert env.states().seats == [first["seat"]] and (observation == env.states().observations[0]).all()
        total, _, info = play_out(env)
        assert total == info["score"] == env.states().scores[0, first["seat"]] == sum(info["points"].values())
        seats.append(first["seat"])
    assert seats == list(range(env.game.players))


def test_the_seat_rotates_with_the_seed_unless_it_is_fixed():
    assert [make(players=3).reset(seed=seed)[1]["seat"] for seed in range(4)] == [0, 1, 2, 0]
    assert [make(players=3, seat=2).reset(seed=seed)[1]["seat"] for seed in range(3)] == [2, 2, 2]


def test_sour_solo_tells_the_award_the_sources_and_the_end():
    env = make("sour_solo", confectioner="igor", sour="leaf")
    env.reset(seed=0)
    _, _, info = play_out(env)
    assert (info["award"], info["is_success"], info["forfeit"]) == ("", False, False)
    assert (info["confectioners"], info["sour"]) == (["igor"], "leaf")
    assert list(info["points"]) == ["cards", "harvesters", "clusters", "candy", "penalty"]
    assert info["ended_by"] in ("harvesters", "bag", "pile")


@pytest.mark.parametrize(
    ("name", "options", "worst"),
    [
        ("dandelions", {}, -1),
        ("dandelions", {"players": 3}, -0.5),
        ("dandelions", {"reward": "score"}, -1),
        ("dreadful_meadows", {"reward": "score"}, -217),
        ("sour_solo", {}, -217),
        ("sour_solo", {"reward": "win", "target": -1000}, -1),
    ],
)
def test_an_illegal_action_forfeits_with_the_worst_return_and_one_warning(name, options, worst):
    env = make(name, **options)
    env.reset(seed=1)
    earned = sum(move(env)[1] for _ in range(5))
    with pytest.warns(UserWarning, match="MaskablePPO and MaskableEvalCallback"):
        observation, reward, terminated, truncated, info = env.step(illegal_action(env))
    assert (earned + reward, terminated, truncated) == (worst, True, False)
    assert (info["forfeit"], info["ended_by"], info["is_success"]) == (True, "forfeit", False)
    assert sum(info["points"].values()) == info["score"] and observation in env.observation_space
    assert last_position(env.record()).outcome() == env.states().outcome()
    env.reset()
    assert env.step(illegal_action(env))[4]["forfeit"]


def test_illegal_raise_changes_nothing():
    env = make(illegal="raise")
    env.reset(seed=0)
    with pytest.raises(envs.IllegalMoveError, match="may play"):
        env.step(illegal_action(env))
    assert env.states().moves == [0] and not move(env)[2]


@pytest.mark.parametrize(("action", "error"), [(18, ValueError), (-1, ValueError), (0.0, TypeError)])
def test_what_is_no_action_at_all_is_an_error_and_no_forfeit(action, error):
    env = make()
    env.reset(seed=0)
    with pytest.raises(error, match=r"outside 0 to 17|one integer"):
        env.step(action)
    assert env.states().moves == [0]


def test_a_step_needs_a_running_game():
    env = make()
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset()
    play_out(env)
    with pytest.raises(ResetNeeded, match="over"):
        env.step(0)


def test_masks_fit_the_space_and_share_no_memory():
    env = make()
    observation, info = env.reset(seed=0)
    kept = observation.copy(), info["action_mask"].copy()
    assert env.action_masks().dtype == bool and (env.action_masks() == info["action_mask"]).all()
    env.step(env.action_space.sample(info["action_mask"]))
    assert (observation == kept[0]).all() and (info["action_mask"] == kept[1]).all()


@pytest.mark.parametrize("name", ["dandelions", "dreadful_meadows"])
def test_the_default_opponent_is_the_random_agent(name, tmp_path):
    records = []
    for options in ({}, {"opponent": agents.load("random")}, {"record": tmp_path / "games.jsonl"}):
        env = make(name, **options)
        env.reset(seed=1)
        play_out(env)
        records.append(env.record())
    assert records[0] == records[1] == records[2] == next(iter(envs.read_records(tmp_path / "games.jsonl")))


@pytest.mark.parametrize("clairvoyant", [False, True])
def test_an_opponent_sees_its_own_seats_and_the_future_only_if_it_declares_so(clairvoyant):
    spy = Spy(clairvoyant)
    env = make(players=3, opponent=spy, seat=1)
    env.reset(seed=6)
    play_out(env)
    assert [view.seats[0] for view in spy.views] == [0, 2] * 11
    assert {view.sample(0).deals[0].seed for view in spy.views} == {6 if clairvoyant else 0}


def test_an_opponents_illegal_move_is_its_own_error():
    spy = Spy()
    spy.act = lambda view: np.argmin(view.masks, axis=1)
    env = make(opponent=spy, seat=0)
    env.reset(seed=0)
    with pytest.raises(envs.IllegalMoveError, match="the opponent's action"):
        move(env)
    with pytest.raises(ResetNeeded):
        move(env)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("dandelions", {"opponent": 3}, "an agent or its name"),
        ("dandelions", {"opponent": "gready"}, "greedy"),
        ("dandelions", {"infos": "numbers"}, "full, numeric"),
        ("dandelions", {"observation": "float"}, "int8, float32"),
        ("sour_solo", {"opponent": Spy()}, "takes no opponent"),
        ("dandelions", {"seat": 2}, "from 0 to 1"),
        ("dandelions", {"illegal": "ignore"}, "forfeit, raise"),
        ("dandelions", {"split": "eval"}, "train, validation, test"),
        ("dandelions", {"player": 3}, "its options are players"),
    ],
)
def test_a_wrong_argument_names_the_valid_values(name, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(name, **options)


def test_rescale_observation_keeps_the_position():
    plain, wrapped = make(), gymnasium.wrappers.RescaleObservation(make(), np.float32(0), np.float32(1))
    low, high = plain.observation_space.low, plain.observation_space.high
    assert np.allclose(wrapped.reset(seed=0)[0], (plain.reset(seed=0)[0] - low) / (high - low), atol=1e-6)


class TwoStepsInOne(gymnasium.Wrapper):
    def step(self, action):
        move(self.env)
        return move(self.env)


@pytest.mark.parametrize(
    ("limited", "steps", "ended_by"),
    [
        (lambda: make(max_episode_steps=3), 3, "max_episode_steps"),
        (lambda: make(max_episode_steps=3, disable_env_checker=False), 3, "max_episode_steps"),
        (lambda: RecordEpisodeStatistics(TimeLimit(make(max_episode_steps=5), 2)), 2, "max_episode_steps"),
        (lambda: pickle.loads(pickle.dumps(make(max_episode_steps=3))), 3, "max_episode_steps"),
        (lambda: TimeLimit(TwoStepsInOne(make()), 3), 3, ""),
    ],
)
def test_a_time_limit_ends_each_game_if_it_counts_the_envs_own_steps(limited, steps, ended_by):
    env = limited()
    for _ in range(2):
        env.reset()
        results = [move(env) for _ in range(steps)]
        assert [truncated for *_, truncated, _ in results] == [False] * (steps - 1) + [True]
        assert results[-1][-1]["ended_by"] == ended_by


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_keeps_the_live_game(clone):
    env = make("dreadful_meadows")
    env.reset(seed=3)
    move(env)
    twin = clone(env)
    play_out(twin)
    assert "result" not in env.record()
    play_out(env)
    assert env.record() == twin.record()


def test_record_video_writes_a_film_of_the_game(tmp_path):
    with gymnasium.wrappers.RecordVideo(make(render_mode="rgb_array"), str(tmp_path / "films")) as env:
        env.reset(seed=0)
        play_out(env)
        height, width, _ = env.unwrapped.render().shape
    (film,) = (tmp_path / "films").glob("*.mp4")
    with VideoFileClip(film) as clip:
        assert list(clip.size) == [width, height] and clip.duration == 12 / env.metadata["render_fps"]
