"""The native Stable-Baselines3 env: one compiled call steps all of its games."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from ..envs import registry
from ..envs.adapters import display
from ..envs.adapters.common import Info, fresh_seed, observation_box
from ..envs.adapters.learner import LearnerGames
from ..envs.adapters.learner_kernel import SAME_STEP
from ..envs.engine.core import Array
from ..envs.engine.game import Game
from ..envs.engine.states import States
from ..envs.engine.view import Actor
from ..envs.util.checks import seed_number
from ..envs.util.files import PathLike

__all__ = ["MeadowVecEnv"]


class MeadowVecEnv(VecEnv):
    """`num_envs` games for MaskablePPO. `opponent` plays the other seats, at random by default.

    The learner's seat rotates, unless `seat` fixes it. An illegal action forfeits, unless `illegal` is
    "raise". A finished game's info has its outcome, and the `episode` that a `Monitor` would add.
    `record` names a file to which each finished game is added. Other keywords are the game's options.
    """

    def __init__(
        self,
        game: str | Game,
        num_envs: int,
        *,
        seed: int = 0,
        split: str = "train",
        opponent: Actor | None = None,
        seat: int | None = None,
        illegal: str = "forfeit",
        threads: int | None = None,
        record: PathLike | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.game = registry.game(game, **options)
        self._display, self.render_mode = display.Display(render_mode), render_mode
        states = States.lanes(self.game, num_envs, seed, split, threads)
        self._games = LearnerGames(states, SAME_STEP, opponent, seat, illegal, record)
        self._split = split
        self._next_seed: int | None = seed
        self._actions: Any = None
        self._started = time.time()
        self.num_envs = len(states)
        actions = gymnasium.spaces.Discrete(self.game.num_actions)
        super().__init__(self.num_envs, observation_box(self.game), actions)
        self.metadata = {**self.metadata, "render_fps": display.FRAMES_A_SECOND}  # type: ignore[dict-item]

    def seed(self, seed: int | None = None) -> Sequence[int]:
        """Choose the deals of the next `reset`. The games are lanes of one seed, so seeds share none."""
        self._next_seed = fresh_seed() if seed is None else seed_number(seed)
        return [self._next_seed] * self.num_envs

    def reset(self) -> Array:
        """Start each lane's next episode, or its first after `seed`."""
        games = self._games
        if self._next_seed is None:
            games.states.restart()
        else:
            games.states = States.lanes(
                self.game, self.num_envs, self._next_seed, self._split, games.states.threads
            )
        self._next_seed = None
        self._reset_options()
        games.open()
        return games.observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        games = self._games
        games.step(self._actions)
        dones = games.accounts["terminated"] | games.accounts["truncated"]
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        if len(ended := dones.nonzero()[0]):
            self._report(ended, infos)
        return games.observations, games.accounts["reward"].copy(), dones, infos

    def _report(self, ended: Array, infos: list[Info]) -> None:
        games, seconds = self._games, time.time() - self._started
        columns = [
            games.accounts[name][ended].tolist() for name in ("truncated", "final_paid", "final_steps")
        ]
        for row, observation, info, truncated, paid, steps in zip(
            ended.tolist(), games.final_observations(ended), games.final_infos(ended), *columns, strict=True
        ):
            info["terminal_observation"] = observation
            info["TimeLimit.truncated"] = truncated
            info["episode"] = {"r": paid, "l": steps, "t": seconds}
            infos[row] = info

    def action_masks(self) -> Array:
        """(num_envs, actions), bool: the learner's legal actions."""
        self._games.check_ready()
        return self._games.masks.copy()

    def states(self, rows: Any = None) -> States:
        """Copies of the true states, hidden order and all."""
        return self._games.states[rows]

    def get_images(self) -> Sequence[Array]:
        camera = display.Display("rgb_array")
        return [camera.render(self._games.states, row) for row in range(self.num_envs)]

    def close(self) -> None:
        self._display.close()

    def _rows(self, indices: VecEnvIndices) -> list[int]:
        every = range(self.num_envs)
        return [every[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The games share all attributes."""
        return [getattr(self, attr_name)] * len(self._rows(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._rows(indices))) != self.num_envs:
            raise ValueError(f"the games share all attributes, so {attr_name!r} cannot be set for only some")
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> Any:
        if method_name == "action_masks":
            return self.action_masks() if indices is None else self.action_masks()[self._rows(indices)]
        if method_name == "render":
            rows = self._rows(indices)[: 1 if self.render_mode == "human" else None]  # there is one window
            return [self._display.render(self._games.states, row) for row in rows]
        raise AttributeError(f"the games have the methods action_masks and render, not {method_name!r}")

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """Infos carry `episode`, so evaluation may treat the games as monitored."""
        return [wrapper_class is Monitor] * len(self._rows(indices))
