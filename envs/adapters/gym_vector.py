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
from ..engine.deals import Deal
from ..engine.game import Game
from ..engine.states import States
from ..engine.view import Actor, View
from ..util.checks import listing, one_of, seed_number, sequence
from ..util.files import PathLike
from . import display
from .common import Info, fresh_seed, observation_box
from .learner import LearnerGames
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
        else:
            dtype = type(values[0]) if isinstance(values[0], int) else object
            columns[key] = np.full(len(present), None if dtype is object else 0, dtype)
            columns[key][rows] = np.fromiter(values, dtype, len(rows))
        columns[f"_{key}"] = present.copy()
    return columns


class MeadowVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` games, each as `MeadowEnv` plays one. The games of a seed are its lanes."""

    metadata = display.render_metadata() | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: str | Game,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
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
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._display, self.render_mode = display.Display(render_mode), render_mode
        states = States.lanes(self.game, num_envs, 0, split, threads)
        self._games = LearnerGames(states, _RESTARTS[self.autoreset_mode], opponent, seat, illegal, record)
        self._split, self._dealt = split, False
        self.num_envs = len(states)
        self.single_observation_space = observation_box(self.game)
        self.single_action_space = Discrete(self.game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        """Start the next episodes, or a seed's first. A list of seeds deals as single envs would."""
        rows = self._reset_rows(options)
        games = self._games
        if seed is None and self._dealt:
            games.states.restart(rows)
        else:
            dealt = self._first_episodes(seed)
            games.states._records[... if rows is None else rows] = dealt[rows]._records
        self._dealt = True
        games.open(rows)
        if self.render_mode == "human":
            self.render()
        return games.observations, self._info()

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

    def _first_episodes(self, seed: int | Sequence[int] | None) -> States:
        threads = self._games.states.threads
        if np.ndim(seed):  # type: ignore[arg-type]
            seeds = sequence("seed", seed, "seeds")
            if len(seeds) != self.num_envs:
                raise ValueError(f"seed must be one number or {self.num_envs}, not {len(seeds)}")
            return States(self.game, [Deal(self._split, one) for one in seeds], threads)
        if seed is not None:
            super().reset(seed=seed_number(seed))
        number = fresh_seed(self.np_random) if seed is None else seed_number(seed)
        return States.lanes(self.game, self.num_envs, number, self._split, threads)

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
        if self.render_mode == "human":
            self.render()
        return games.observations, games.accounts["reward"].copy(), terminated, truncated, info

    def _info(self) -> Info:
        return {
            "action_mask": self._games.masks.view(np.int8),
            "_action_mask": np.ones(self.num_envs, bool),
            "seat": self._games.accounts["seat"].astype(np.int64),
            "_seat": np.ones(self.num_envs, bool),
        }

    def _with_endings(self, info: Info, ended: Array) -> Info:
        rows = np.flatnonzero(ended)
        finals = _as_columns(self._games.final_infos(rows), ended)
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            return finals | info
        observations = np.full(self.num_envs, None)
        observations[rows] = np.fromiter(self._games.final_observations(rows), object, len(rows))
        finals |= {"action_mask": np.zeros_like(info["action_mask"]), "_action_mask": ended.copy()}
        return info | {
            "final_obs": observations,
            "_final_obs": ended,
            "final_info": finals,
            "_final_info": ended.copy(),
        }

    def action_masks(self) -> Array:
        """(num_envs, actions), bool: the learner's legal actions."""
        return self._live().masks

    def states(self, rows: Any = None) -> States:
        """Copies of the true states, hidden order and all. Agents get `view` instead."""
        return self._live()[rows]

    def view(self, rows: Any = None) -> View:
        """The games as the learner knows them, for an agent's `act`."""
        return View(self._live(), rows)

    def render(self) -> Any:
        """A frame or a text for each game. A person is shown the first game alone."""
        if self.render_mode == "human":
            return self._display.render(self._live())
        return tuple(self._display.render(self._live(), row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._display.close()

    def _live(self) -> States:
        self._games.check_ready()
        return self._games.states
