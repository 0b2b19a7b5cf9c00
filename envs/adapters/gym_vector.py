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
    """A Gymnasium vector env, which steps all its games in one compiled call. Row i plays lane i.

    Args:
        game: The game's name in the id: `dandelions`, `dreadful_meadows` or `sour_solo`.
        num_envs: The number of games, from 1 to 4,194,304.
        autoreset_mode: When a finished game restarts: `"NextStep"`, `"SameStep"` or `"Disabled"`, or the
            matching `AutoresetMode`.
        split: As in the single env.
        opponent: As in the single env. One call of its `act` gets all the games that wait for it.
        seat: As in the single env.
        illegal: As in the single env.
        observation: As in the single env.
        infos: As in the single env.
        max_episode_steps: Truncate a game after this many of the learner's steps. None means no limit.
        threads: The most threads to use, from 1 to 1,024. None means every core.
        record: As in the single env.
        render_mode: As in the single env.
        **options: The game's options, as in `envs.game`.

    Attributes:
        game: The game that every row plays.

    Raises:
        ValueError: An argument or an option is invalid, or the games would not fit in memory.
        TypeError: `opponent` is not an agent, a spec or a function.
        OSError: The `record` file cannot be written.
    """

    metadata = display.render_metadata() | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: str | Game,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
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
        """Start new games, and play the opponent's moves up to the learner's first move in each.

        Args:
            seed: A non-negative integer, which starts that seed's first episodes. None starts the next
                episodes, or picks a random seed on the first reset. A list has a seed or None for each game,
                and deals the games that single envs with those seeds would play.
            options: A dict, or None. The keys `"deal"` and `"position"` each take one value for all the
                games, or a list with one for each game. In a list of positions, None means an ordinary
                opening. The key `"reset_mask"` takes bool `(games,)`, and resets only those games.

        Returns:
            A tuple `(observations, info)`. `observations` is `(games, size)` in the env's dtype, which is
            float32 by default. `info` has `"action_mask"`, which is int8 `(games, actions)`, and the
            learner's `"seat"`, which is int64 `(games,)`.

        Raises:
            ValueError: A seed, a deal, a position or `"reset_mask"` is invalid, or a list has the wrong
                length.
            ResetNeeded: `"reset_mask"` is given on the first reset.
        """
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
        """Play the learner's action in each game, and then the opponent's moves.

        Args:
            actions: Integers `(games,)`. With `"NextStep"`, a game that has just ended ignores its action.

        Returns:
            A tuple `(observations, rewards, terminated, truncated, info)`, with `observations` and `info` as
            in `reset`. `rewards` is float32 `(games,)`. `terminated` and `truncated` are bool `(games,)`.
            When games end, `info` also has an array for each key of the final info. With `"SameStep"`, those
            arrays are in `info["final_info"]`, and the last observations are in `info["final_obs"]`.

        Raises:
            IllegalMoveError: An action is out of range, or it is masked out and `illegal` is `"raise"`. No
                game has changed.
            TypeError: `actions` does not have an integer dtype.
            ValueError: `actions` has the wrong shape.
            ResetNeeded: The env has not been reset, or a game is over and `autoreset_mode` is `"Disabled"`.

        Warns:
            UserWarning: A masked-out action forfeited a game. Each env warns only once.
        """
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
        """Get the learner's legal actions in each game.

        Returns:
            bool `(games, actions)`. True for each legal action. A finished game has none.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        return self._live().masks

    def render(self) -> Any:
        """Show the current positions in the env's `render_mode`. `"human"` shows only the first game.

        Returns:
            A tuple with a string for each game for `"ansi"`, a tuple with a uint8 `(height, width, 3)` for
            each game for `"rgb_array"`, and otherwise None.

        Raises:
            ImportError: The mode draws a picture, and the `plots` extra is not installed.

        Warns:
            UserWarning: `render_mode` is None.
        """
        return (
            self._frame()
            if self.render_mode in (None, "human")
            else tuple(map(self._frame, range(self.num_envs)))
        )

    def close_extras(self, **kwargs: Any) -> None:
        self._display.close()
