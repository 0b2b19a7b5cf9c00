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
    """One seat of a game. `opponent` plays the others, at random by default.

    The learner's seat rotates, unless `seat` fixes it. An illegal action forfeits, unless `illegal` is
    "raise". `record` names a file to which each finished game is added.
    Other keywords are the game's options.
    """

    metadata = display.render_metadata()

    def __init__(
        self,
        game: str | Game,
        *,
        split: str = "train",
        opponent: Actor | str | None = None,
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
        """(actions,), bool: the learner's legal actions."""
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
