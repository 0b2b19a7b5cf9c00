"""The envs give the same games in other processes and threads."""

import functools
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from meadowgym import agents, envs

every_start_method = pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
# The prefix makes a new process import meadowgym, which registers the env.
make_env = functools.partial(
    gymnasium.make, "meadowgym:meadowgym/dandelions-v0", opponent=agents.load("random", seed=1)
)


def play_vector(env, steps=14):
    observations, info = env.reset(seed=3)
    seen = [observations]
    for _ in range(steps):
        observations, rewards, _, _, info = env.step(info["action_mask"].argmax(axis=1))
        seen += [observations, rewards]
    env.close()
    return seen


def play_sb3(env):
    env.seed(3)
    seen = [env.reset()]
    for _ in range(14):
        seen += env.step(np.argmax(env.env_method("action_masks"), axis=1))[:3]
    env.close()
    return seen


def play_threaded(threads=2):
    games = 2 * envs.game("dandelions").grain
    return play_vector(gymnasium.make_vec("meadowgym/dandelions-v0", games, threads=threads))


def make_env_after_threaded_work():
    play_threaded()
    return make_env()


@every_start_method
def test_async_vector_env(method):
    play_threaded()  # a forked child inherits none of these threads, and must not wait for them
    maker = make_env_after_threaded_work if method == "fork" else make_env
    apart = gymnasium.vector.AsyncVectorEnv([maker], context=method)
    np.testing.assert_equal(play_vector(apart), play_vector(gymnasium.vector.SyncVectorEnv([make_env])))


@every_start_method
def test_subproc_vec_env(method):
    together = play_sb3(DummyVecEnv([make_env]))
    np.testing.assert_equal(play_sb3(SubprocVecEnv([make_env], start_method=method)), together)


def test_several_threads_each_with_a_threaded_env():
    alone = play_threaded(threads=1)
    with ThreadPoolExecutor(3) as pool:
        for seen in pool.map(play_threaded, [2, 2, 1]):
            np.testing.assert_equal(seen, alone)
