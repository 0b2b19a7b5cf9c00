"""MaskablePPO from end to end, and the env's share of its time. This needs the `train` extra."""

import random
import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import flatdim
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper

from ...envs.engine.core import Array
from ...training.vec_env import MeadowVecEnv
from .ours import STEPS, Table, sizes
from .peers import pettingzoo_connect_four
from .timing import Lap, Workload

ENVS = 256
_SETTINGS: dict[str, Any] = {"n_steps": 16, "batch_size": 4096, "n_epochs": 4, "device": "cpu", "seed": 0}
_LAYERS = [64, 64]


class _Metered(VecEnvWrapper):
    """Adds up the time spent on steps and masks."""

    seconds = 0.0

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        return self._metered(self.venv.step_wait)

    def env_method(self, *args: Any, **kwargs: Any) -> Any:
        return self._metered(self.venv.env_method, *args, **kwargs)

    def _metered(self, method: Any, *args: Any, **kwargs: Any) -> Any:
        start = time.perf_counter()
        result = method(*args, **kwargs)
        self.seconds += time.perf_counter() - start
        return result


class _ConnectFour(gymnasium.Env[Array, int]):
    """Without an opponent the learner plays both seats, so a step is one move, where ours has replies too."""

    def __init__(self, opponent: bool) -> None:
        self._opponent, self._chance = opponent, random.Random(0)
        self._env = pettingzoo_connect_four()
        agent = self._env.possible_agents[0]
        self.observation_space = self._env.observation_space(agent)["observation"]
        self.action_space = self._env.action_space(agent)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Array, dict[str, Any]]:
        self._env.reset(seed=seed)
        self._seen = self._env.last()[0]
        return self._seen["observation"], {}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        mover = self._env.agent_selection
        self._env.step(action)
        self._seen, _, terminated, truncated, _ = self._env.last()
        if self._opponent and not (terminated or truncated):
            self._env.step(self._chance.choice(self.action_masks().nonzero()[0].tolist()))
            self._seen, _, terminated, truncated, _ = self._env.last()
        return self._seen["observation"], self._env.rewards[mover], terminated, truncated, {}

    def action_masks(self) -> Any:
        return self._seen["action_mask"]


class _Free(VecEnvWrapper):
    """Repeats an env's first observations and masks, and so shows what MaskablePPO itself costs."""

    def reset(self) -> Any:
        self._step: Any = self.venv.reset(), np.zeros(ENVS, np.float32), np.zeros(ENVS, bool), [{}] * ENVS
        self._masks = self.venv.env_method("action_masks")
        return self._step[0]

    def step_wait(self) -> Any:
        return self._step

    def env_method(self, *args: Any, **kwargs: Any) -> Any:
        return self._masks


def _training(name: str, env: VecEnv, details: dict[str, int], shares: list[float]) -> Workload:
    """A lap is one rollout and its update. Each adds the env's share of its time to `shares`."""
    metered = _Metered(env)
    model = MaskablePPO("MlpPolicy", metered, policy_kwargs={"net_arch": _LAYERS}, **_SETTINGS)
    model.set_logger(Logger(None, []))  # the default one makes a folder on each call
    steps = env.num_envs * model.n_steps

    def lap() -> Lap:
        metered.seconds, start = 0.0, time.perf_counter()
        model.learn(steps, reset_num_timesteps=False)
        seconds = time.perf_counter() - start
        shares.append(100 * metered.seconds / seconds)
        return Lap(steps, seconds)

    return Workload(name, STEPS, lap, {"batch": env.num_envs, **details})


def ours(table: Table, shares: list[float]) -> Workload:
    env = MeadowVecEnv(table.game(), ENVS, seed=0, observation="int8")
    return _training(table.title, env, sizes(env.game), shares)


def free(table: Table) -> Workload:
    env = MeadowVecEnv(table.game(), ENVS, seed=0, observation="int8")
    return _training(f"No env, {table.title}' sizes", _Free(env), sizes(env.game), shares=[])


def pettingzoo(*, opponent: bool) -> Workload:
    env = DummyVecEnv([lambda: _ConnectFour(opponent)] * ENVS)
    details = {"observation": flatdim(env.observation_space), "actions": int(flatdim(env.action_space))}
    name = "PettingZoo, with a random opponent" if opponent else "PettingZoo connect four"
    return _training(name, env, details, shares=[])
