"""One game behind Gymnasium's interface."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from .. import registry
from ..engine.core import Array
from ..engine.deals import deal_seed
from ..engine.game import Game
from ..engine.states import States
from ..engine.view import Actor
from ..records.format import first_position
from ..util.files import PathLike
from . import display
from .common import Info
from .learner import Learner, LearnerGames, first_seed
from .learner_kernel import NEVER, RANDOM_SEED
from .single import ONLY_ROW, SingleGame, action_number
from .time_limit import step_limit


class MeadowEnv(SingleGame, Learner, gymnasium.Env[Array, Any]):
    """A Gymnasium env in which the learner plays one seat, and `opponent` plays the others.

    `gymnasium.make` also takes `max_episode_steps`, which truncates a game after that many of the learner's
    steps. It then wraps the env, so reach `game`, `action_masks`, `view`, `states` and `record` through
    `env.unwrapped`.

    Args:
        game: The game's name in the id: `dandelions`, `dreadful_meadows` or `sour_solo`.
        split: `"train"`, `"validation"` or `"test"`.
        opponent: An agent spec such as `"greedy"`, a run's folder, any object with `act(view)`, or a
            function from chat messages to text. None means random play. Sour Solo takes no opponent.
        seat: The learner's seat. With None, it is `(seed + lane + episode) % players`, or the seat to move in
            a game that starts at a position.
        illegal: What a masked-out action does: `"forfeit"` ends the game with the worst return, and `"raise"`
            raises `IllegalMoveError`.
        observation: `"raw"` or `"int8"` for unscaled values as float32 or as int8, or `"float32"` for values
            multiplied by `layout.scale`.
        infos: `"full"`, or `"numeric"` for the same numeric keys on every step.
        record: The path of a file to which each finished game's record is appended, or None.
        render_mode: `"ansi"`, `"rgb_array"`, `"human"` or None.
        **options: The game's options, as in `envs.game`.

    Attributes:
        game: The game that the env plays.
        action_space: A `Discrete(actions)`. Pass `info["action_mask"]` to its `sample` to get a legal action.
        render_mode: As given above. It is the only argument that can be changed later.

    Raises:
        ValueError: An argument or an option is invalid.
        TypeError: `opponent` is not an agent, a spec or a function.
        OSError: The `record` file cannot be written.
    """

    metadata = display.render_metadata()

    def __init__(
        self,
        game: str | Game,
        *,
        split: str = "train",
        opponent: Actor | PathLike | None = None,
        seat: int | None = None,
        illegal: str = "forfeit",
        observation: str = "raw",
        infos: str = "full",
        record: PathLike | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._set_up(registry.game(game, **options), split, observation, infos, render_mode)
        self._states, self._actions = States.lanes(self.game, 1, 0, split, threads=1), []
        self.observation_space = self._observation_box()
        self.action_space = gymnasium.spaces.Discrete(self.game.num_actions)
        self._games = LearnerGames(self._states, NEVER, opponent, seat, illegal, record)
        self._games.log = self._actions
        self._over = False

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Unforced, a wrapper would keep one of our arguments for itself, to no effect."""
        return super().set_wrapper_attr(name, value, force=force or self._is_settled(name))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, Info]:
        """Start a game, and play the opponent's moves up to the learner's first move.

        Args:
            seed: A non-negative integer, which starts that seed's first episode. None starts the next
                episode, or picks a random seed on the first reset.
            options: A dict, or None. The key `"deal"` gives the `envs.Deal` to play, and the key `"position"`
                gives a position to start at. Other keys are ignored.

        Returns:
            A tuple `(observation, info)`. `observation` is `(size,)` in the env's dtype, which is float32 by
            default. `info` has the learner's `"seat"`, and `"action_mask"`, which is int8 `(actions,)`.
            It also has the final info's text keys, with `""` for what only the end of the game tells.

        Raises:
            ValueError: The seed or the deal is invalid, the position is impossible or finished, or the game
                ends before a fixed `seat` has moved.
        """
        if seed is not None:
            deal_seed(seed)
            super().reset(seed=int(seed))
        games = self._games
        self._start(first_seed(self) if seed is None and not self._dealt else seed, options, games.recorder)
        self._over = False
        games.max_steps = step_limit(self)
        games.open()
        self._show()
        return self._shown(games.observations[0]), self._info(int(games.accounts["seat"][0]))

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """Play the learner's action, and then the opponent's moves until the learner must move again.

        Args:
            action: An integer from 0 to `actions - 1`.

        Returns:
            A tuple `(observation, reward, terminated, truncated, info)`, with `observation` and `info` as in
            `reset`. `reward` is a float, the sum of the learner's rewards for all those moves. When the game
            ends, `info` also has the keys of the final info.

        Raises:
            IllegalMoveError: The action is out of range, or it is masked out and `illegal` is `"raise"`.
            TypeError: `action` is not an integer.
            ResetNeeded: The env has not been reset, or the game is over.

        Warns:
            UserWarning: A masked-out action forfeited the game. Each env warns only once.
        """
        games = self._games
        games.check_ready()
        if self._over:
            raise ResetNeeded("the game is over: call reset() to start the next")
        action = action_number(action)
        if not 0 <= action < self.game.num_actions or (games.raises and not self.action_masks()[action]):
            raise self.game.illegal_action(self._states._state(0), action)
        games.play(np.array([action], np.int64))
        reward, terminated, truncated, seat, *_ = games.accounts.item()
        info = self._info(seat)
        if terminated or truncated:
            self._over = True
            info |= self._final_infos(ONLY_ROW)[0]
        self._show()
        return self._shown(games.observations[0]), reward, terminated, truncated, info

    def _info(self, seat: int) -> Info:
        labels = {key: text if type(text) is str else text.copy() for key, text in self._labels.items()}
        return {"action_mask": self._games.masks[0].view(np.int8), **self._running_info(seat), **labels}

    def action_masks(self) -> Array:
        """Get the learner's legal actions, in the form that MaskablePPO expects.

        Returns:
            bool `(actions,)`. True for each legal action.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        mask: Array = self._live().masks[0]
        return mask

    def _all_actions(self) -> Iterator[int]:
        """The log lacks the compiled opponent's moves, which follow from the deal, and has any forfeit."""
        seat, logged = self._games.accounts["seat"][0], iter(self._actions)
        states = first_position(self.game, self._states.deals[0], self._begun_at)
        for _ in range(self._states.moves[0]):
            unlogged = self._games.compiled_opponent and states.seats[0] != seat
            action = int(states.random_actions(RANDOM_SEED)[0]) if unlogged else next(logged)
            states.step([action])
            yield action
