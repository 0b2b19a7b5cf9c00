"""Many games behind Gymnasium's vector interface, stepped by one compiled call."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from .. import registry
from ..engine.core import Array
from ..engine.deals import Deal, deal_seed
from ..engine.game import Game
from ..engine.states import States
from ..engine.view import Actor
from ..util.checks import listing, one_of, sequence
from ..util.files import PathLike
from . import display
from .common import Info
from .learner import Learner, LearnerGames, first_seed
from .learner_kernel import NEVER, NEXT_STEP, SAME_STEP

_RESTARTS = {
    AutoresetMode.NEXT_STEP: NEXT_STEP,
    AutoresetMode.SAME_STEP: SAME_STEP,
    AutoresetMode.DISABLED: NEVER,
}


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(one_of("autoreset_mode", mode, [known.value for known in _RESTARTS]))


def _as_columns(infos: list[Info], present: Array) -> Info:
    """The infos of the rows in `present` as Gymnasium batches them: an array and a mask for each key."""
    columns: Info = {}
    rows = np.flatnonzero(present)
    for key in dict.fromkeys(itertools.chain.from_iterable(infos)):
        values = [info.get(key, 0) for info in infos]  # only a forfeit has a source of points of its own
        if isinstance(values[0], dict):
            columns[key] = _as_columns(values, present)
        elif isinstance(values[0], np.ndarray):
            columns[key] = np.zeros((len(present), *values[0].shape), values[0].dtype)
            columns[key][rows] = values
        else:
            dtype = type(values[0]) if isinstance(values[0], int | float) else object
            columns[key] = np.full(len(present), None if dtype is object else 0, dtype)
            columns[key][rows] = np.fromiter(values, dtype, len(rows))
        columns[f"_{key}"] = present.copy()
    return columns


class MeadowVectorEnv(Learner, VectorEnv[Array, Array, Array]):
    """`num_envs` games, each as `MeadowEnv` plays one. The games of a seed are its lanes."""

    metadata = display.render_metadata() | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: str | Game,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        split: str = "train",
        opponent: Actor | str | None = None,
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
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        states = States.lanes(self.game, num_envs, 0, split, threads)
        self.num_envs, self._dealt, restart = len(states), False, _RESTARTS[self.autoreset_mode]
        self._games = LearnerGames(states, restart, opponent, seat, illegal, record, max_episode_steps)
        self.single_observation_space = self._observation_box()
        self.single_action_space = Discrete(self.game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        """Start the next episodes, or a seed's first. A list of seeds deals as single envs would."""
        rows, named = self._reset_rows(options), {}
        number: Any = seed
        if np.ndim(number):
            seeds, number = enumerate(self._one_each("seed", seed)), None
            named = {row: Deal(self._split, deal_seed(one)) for row, one in seeds if one is not None}
        elif seed is not None:
            deal_seed(seed)
            super().reset(seed=int(number))
        if (deals := (options or {}).get("deal")) is not None:
            several = isinstance(deals, list) and not any(isinstance(deal, str) for deal in deals)
            named = dict(enumerate(self._one_each("deal", deals) if several else [deals] * self.num_envs))
        positions = self._positions((options or {}).get("position"))
        if rows is not None:
            named = {row: named[row] for row in rows.tolist() if row in named}
            positions = {row: positions[row] for row in rows.tolist() if row in positions}
        observations = self._open(
            first_seed(self) if number is None and not self._dealt else number, named, positions, rows
        )
        self._dealt = True
        self._show()
        return observations, self._info()

    def _positions(self, given: object) -> dict[int, Any]:
        """By row, from one position for all games, or a list in which None stands for an opening."""
        several = isinstance(given, list | tuple)
        listed = self._one_each("position", given) if several else [given] * self.num_envs
        return {row: position for row, position in enumerate(listed) if position is not None}

    def _one_each(self, name: str, values: object) -> list[Any]:
        listed = sequence(name, values, f"{name}s")
        if len(listed) != self.num_envs:
            raise ValueError(f"{name} must be one {name} or {self.num_envs}, not {len(listed)}")
        return listed

    def _reset_rows(self, options: dict[str, Any] | None) -> Array | None:
        if not options or "reset_mask" not in options:
            return None
        mask = np.asarray(options["reset_mask"])
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(
                f"reset_mask must be bool with shape ({self.num_envs},), not {mask.dtype} with {mask.shape}"
            )
        self._games.check_ready()
        return np.flatnonzero(mask)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        games = self._games
        if self.autoreset_mode is AutoresetMode.DISABLED and (done := games.states.done).any():
            raise ResetNeeded(
                f"games {listing(np.flatnonzero(done)):.60} are over: "
                "call reset(options={'reset_mask': ...}) first"
            )
        games.step(actions)
        terminated, truncated = games.accounts["terminated"].copy(), games.accounts["truncated"].copy()
        info = self._info()
        if (ended := terminated | truncated).any():
            info = self._with_endings(info, ended)
        self._show()
        return self._shown(games.observations), games.accounts["reward"].copy(), terminated, truncated, info

    def _info(self) -> Info:
        games = self._games
        info = self._blanks() | {
            "action_mask": games.masks.view(np.int8),
            "seat": games.accounts["seat"].astype(np.int64),
        }
        info |= {f"_{key}": np.ones(self.num_envs, bool) for key in info}
        if self._blank and self.autoreset_mode is AutoresetMode.SAME_STEP:
            nobody = np.zeros(self.num_envs, bool)
            finals = self._blanks() | {f"_{key}": nobody.copy() for key in self._blank}
            observations = np.zeros(games.observations.shape, self.single_observation_space.dtype)
            return info | self._same_step_keys(observations, finals, nobody)
        return info

    def _blanks(self) -> Info:
        return {key: np.repeat([zero], self.num_envs, axis=0) for key, zero in (self._blank or {}).items()}

    def _same_step_keys(self, observations: Array, finals: Info, ended: Array) -> Info:
        finals |= {"action_mask": np.zeros(self._games.masks.shape, np.int8), "_action_mask": ended.copy()}
        return {
            "final_obs": observations,
            "_final_obs": ended,
            "final_info": finals,
            "_final_info": ended.copy(),
        }

    def _with_endings(self, info: Info, ended: Array) -> Info:
        rows = np.flatnonzero(ended)
        finals = _as_columns(self._final_infos(rows), ended)
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            info |= {key: finals[key] for key in self._blank or () if key != "seat"}
            return finals | info
        observations = info["final_obs"] if self._blank else np.full(self.num_envs, None)
        last = self._shown(self._games.final_observations(rows))
        observations[rows] = last if self._blank else np.fromiter(last, object, len(rows))
        return info | self._same_step_keys(observations, finals, ended)

    def action_masks(self) -> Array:
        """(num_envs, actions), bool: the learner's legal actions."""
        return self._live().masks

    def render(self) -> Any:
        """A frame or a text for each game. A person is shown the first game alone."""
        return (
            self._frame()
            if self.render_mode in (None, "human")
            else tuple(map(self._frame, range(self.num_envs)))
        )

    def close_extras(self, **kwargs: Any) -> None:
        self._display.close()
