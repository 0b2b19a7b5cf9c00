"""Stable-Baselines3's contract. Its own DummyVecEnv over single envs is the reference."""

import warnings

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from support import every_table

from meadowgym import agents, envs
from meadowgym.training.vec_env import MeadowVecEnv

pytestmark = pytest.mark.filterwarnings("error")


@every_table
def test_check_env_warns_of_nothing_but_a_forfeit(name, options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "An illegal action forfeited")
        check_env(gymnasium.make(f"meadowgym/{name}-v0", **options))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dandelions", {"players": 3, "opponent": agents.load("random", seed=2)}),
        ("dreadful_meadows", {"max_rounds": 4, "reward": "score"}),
        ("sour_solo", {}),
    ],
)
def test_a_lane_matches_a_monitored_single_env(name, options):
    ours = MeadowVecEnv(name, 3, **options)
    theirs = DummyVecEnv([lambda: Monitor(gymnasium.make(f"meadowgym/{name}-v0", **options))])
    ours.seed(4), theirs.seed(4)
    assert (ours.reset()[0] == theirs.reset()[0]).all()
    endings = 0
    for _ in range(160):
        assert (get_action_masks(ours)[0] == get_action_masks(theirs)[0]).all()
        assert get_action_masks(ours).any(axis=1).all()  # the masks are those after any restart
        actions = ours.states().random_actions(1)
        (*arrays, infos), (*expected, (reference,)) = ours.step(actions), theirs.step(actions[:1])
        assert all((array[0] == other[0]).all() for array, other in zip(arrays, expected, strict=True))
        if arrays[2][0]:
            endings += 1
            del reference["action_mask"], reference["episode"]["t"], infos[0]["episode"]["t"]
            np.testing.assert_equal(infos[0], reference)
    assert endings > 0


def test_what_a_step_returned_stays_valid():
    env = MeadowVecEnv("dandelions", 4)
    returned = [env.reset(), env.action_masks()]
    for _ in range(11):
        *arrays, infos = env.step(env.states().random_actions())
        returned += arrays
    returned += [info["terminal_observation"] for info in infos]
    kept = [array.copy() for array in returned]
    for _ in range(11):
        env.step(env.states().random_actions())
    np.testing.assert_equal(returned, kept)


def test_resets_go_on_to_new_games_until_a_seed_is_set():
    env = MeadowVecEnv("dandelions", 2, seed=3, split="validation")
    first = env.reset()
    assert env.states().deals == [envs.Deal("validation", 3, lane) for lane in range(2)]
    assert (env.reset() != first).any()
    env.seed(3)
    assert (env.reset() == first).all()


def test_an_unseeded_evaluation_env_does_not_deal_the_training_games():
    train, evaluation = MeadowVecEnv("sour_solo", 16), MeadowVecEnv("sour_solo", 4)
    train.reset(), evaluation.reset()
    assert not set(train.states().deals) & set(evaluation.states().deals)


def test_a_model_under_vec_normalize_learns_from_what_it_acted_on():
    env = VecNormalize(MeadowVecEnv("dandelions", 8))
    model = MaskablePPO("MlpPolicy", env, n_steps=4, batch_size=32, n_epochs=1, seed=0, device="cpu")
    acted_on = []
    model.policy.register_forward_pre_hook(lambda _, inputs: acted_on.append(inputs[0].numpy().copy()))
    stored = model.learn(32).rollout_buffer.observations.reshape(8, 4, -1)
    assert np.array_equal(stored, np.stack(acted_on, axis=1))


def test_attributes_and_methods_honour_indices():
    env = MeadowVecEnv("dandelions", 4, render_mode="ansi")
    env.reset()
    assert is_masking_supported(env) and not env.has_attr("unknown")
    assert (env.env_method("action_masks", indices=[3, 1]) == env.action_masks()[[3, 1]]).all()
    assert env.env_method("render", indices=2) == env.env_method("render")[2:3]
    assert env.get_attr("render_mode", indices=1) == ["ansi"]
    assert env.env_is_wrapped(Monitor, [0, 1]) == [True, True]
    assert env.env_is_wrapped(gymnasium.wrappers.TimeLimit, 0) == [False]
    for call in (env.get_attr, env.env_method):
        with pytest.raises(AttributeError):
            call("unknown")
    with pytest.raises(ValueError, match="only some"):
        env.set_attr("note", 1, indices=0)
    env.set_attr("note", 1)
    assert env.get_attr("note") == [1] * 4


def test_unmasked_play_forfeits_aloud_through_a_wrapper():
    env = VecNormalize(MeadowVecEnv("sour_solo", 2), norm_obs=False, norm_reward=False)
    env.reset()
    with pytest.warns(UserWarning, match="forfeited"):
        _, rewards, dones, infos = env.step(np.zeros(2, int))
    assert rewards.tolist() == [-217, -217] and dones.all() and all(info["forfeit"] for info in infos)


def test_frames_are_tiled():
    env = MeadowVecEnv("dandelions", 2, render_mode="rgb_array")
    env.reset()
    assert env.render().size == 2 * env.get_images()[0].size
