"""The native Stable-Baselines3 env: one compiled call steps all of its games."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from ..envs import registry
from ..envs.adapters import display
from ..envs.adapters.common import Info, by_row, fresh_seed
from ..envs.adapters.learner import Learner, LearnerGames
from ..envs.adapters.learner_kernel import SAME_STEP
from ..envs.engine.core import Array
from ..envs.engine.deals import deal_seed
from ..envs.engine.game import Game
from ..envs.engine.states import States
from ..envs.engine.view import Actor
from ..envs.util.files import PathLike

__all__ = ["MeadowVecEnv"]


class MeadowVecEnv(Learner, VecEnv):
    """A Stable-Baselines3 `VecEnv` for MaskablePPO, which steps all its games in one compiled call.

    The learner plays one seat of each game. `step` takes integer actions of shape `(num_envs,)`, and plays on
    until the learner must move again. It returns observations of shape `(num_envs, size)`, float32 rewards
    and bool dones of shape `(num_envs,)`, and a list of infos. A finished game restarts at once, and its info
    has the outcome and the key `episode`, so no `VecMonitor` is needed.

    `set_options` takes a `"deal"` or a `"position"` for the next `reset`.

    Args:
        game: A game's name, or a game from `envs.game`.
        num_envs: How many games to play at once.
        seed: An integer of 0 or more, which seeds the deals. `None` draws a seed at random. A model's own
            `seed` replaces it.
        split: The split that the deals come from, `"train"`, `"validation"` or `"test"`.
        opponent: The player of the other seats, as an agent spec, a run's folder or any object with
            `act(view)`. `None` means random play.
        seat: The learner's seat, counted from 0. With `None`, the seat changes from game to game.
        illegal: What an illegal action does. `"forfeit"` loses that game, and `"raise"` raises
            `envs.IllegalMoveError`.
        observation: The form of the observations. `"raw"` is unscaled float32, `"int8"` is unscaled int8, and
            `"float32"` is scaled to about -1 to 1.
        infos: `"full"`, or `"numeric"` for the same numeric keys on every step.
        max_episode_steps: Truncate a game after this many of the learner's moves. `None` means no limit.
        threads: The most threads to use. `None` means every core.
        record: The path of a file to which each finished game is appended as a record.
        render_mode: `"ansi"`, `"rgb_array"`, `"human"` or `None`.
        **options: The game's options, such as `players=3`.

    Attributes:
        game: The game and its options, as `envs.game` returns them.

    Raises:
        ValueError: An argument is invalid, or Sour Solo is given an opponent.
        TypeError: `opponent` is not an agent.
    """

    def __init__(
        self,
        game: str | Game,
        num_envs: int,
        *,
        seed: int | None = None,
        split: str = "train",
        opponent: Actor | PathLike | None = None,
        seat: int | None = None,
        illegal: str = "forfeit",
        observation: str = "raw",
        infos: str = "full",
        max_episode_steps: int | None = None,
        threads: int | None = None,
        record: PathLike | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._set_up(registry.game(game, **options), split, observation, infos, render_mode)
        self._next_seed: int | None = fresh_seed() if seed is None else deal_seed(seed)
        states = States.lanes(self.game, num_envs, self._next_seed, split, threads)
        super().__init__(
            len(states), self._observation_box(), gymnasium.spaces.Discrete(self.game.num_actions)
        )
        self._games = LearnerGames(states, SAME_STEP, opponent, seat, illegal, record, max_episode_steps)
        self._actions: Any = None
        self._started = time.time()
        self.metadata = {**self.metadata, "render_fps": display.FRAMES_A_SECOND}  # type: ignore[dict-item]

    def seed(self, seed: int | None = None) -> Sequence[int]:
        """Choose the deals of the next `reset`. The games are lanes of one seed, so seeds share none."""
        self._next_seed = fresh_seed() if seed is None else deal_seed(seed)
        return [self._next_seed] * self.num_envs

    def reset(self) -> Array:
        """Start each lane's next episode, or its first after `seed`, or what `set_options` gave."""
        deals, positions = by_row(self._options, "deal"), by_row(self._options, "position")
        observations = self._open(self._next_seed, deals, positions)
        self._next_seed = None
        self._reset_options()
        self.reset_infos = self._running_infos()
        return observations

    def _running_infos(self) -> list[Info]:
        return list(map(self._running_info, self._games.accounts["seat"].tolist()))

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        games = self._games
        games.step(self._actions)
        dones = games.accounts["terminated"] | games.accounts["truncated"]
        infos = self._running_infos() if self._blank else [{} for _ in range(self.num_envs)]
        if len(ended := dones.nonzero()[0]):
            self._report(ended, infos)
        return self._shown(games.observations), games.accounts["reward"].copy(), dones, infos

    def _report(self, ended: Array, infos: list[Info]) -> None:
        games, seconds = self._games, time.time() - self._started
        names = "seat", "truncated", "final_paid", "final_steps"
        columns = [games.accounts[name][ended].tolist() for name in names]
        observations = self._shown(games.final_observations(ended))
        for row, observation, info, seat, truncated, paid, steps in zip(
            ended.tolist(), observations, self._final_infos(ended), *columns, strict=True
        ):
            info["terminal_observation"] = observation
            info["TimeLimit.truncated"] = truncated
            info["episode"] = {"r": paid, "l": steps, "t": seconds}
            infos[row], self.reset_infos[row] = info, self._running_info(seat)

    def action_masks(self) -> Array:
        """Give the learner's legal actions in each game.

        Returns:
            A bool array of shape `(num_envs, actions)`, which is True for each legal action.

        Raises:
            gymnasium.error.ResetNeeded: `reset` has not been called.
        """
        self._games.check_ready()
        return self._games.masks.copy()

    def _live(self) -> States:
        return self._games.states  # they are dealt before the first reset

    def get_images(self) -> Sequence[Array]:
        return [self._display.render("rgb_array", self._live(), row) for row in range(self.num_envs)]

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
            return list(map(self._frame, rows))
        raise AttributeError(f"the games have the methods action_masks and render, not {method_name!r}")

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """Infos carry `episode`, so evaluation may treat the games as monitored."""
        return [wrapper_class is Monitor] * len(self._rows(indices))
