"""Games as one learner meets them: the core of the Gymnasium and Stable-Baselines3 envs."""

import os
import warnings
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from gymnasium.error import ResetNeeded

from ... import _load_agent
from ..engine.core import NOBODY, Array
from ..engine.deals import MAX_INDEX, Deal
from ..engine.game import Game
from ..engine.states import States
from ..engine.threads import run_rows
from ..engine.view import Actor, View
from ..records.recorder import Recorder
from ..util.attributes import refusal
from ..util.checks import integer_array, is_function, one_of, whole_number
from ..util.files import PathLike
from .common import NO_GAME, Adapter, Info, final_info, fresh_seed, numeric_info
from .learner_kernel import (
    ACCOUNT,
    LEARNER_MOVES,
    OPENING,
    OPPONENT_MOVES,
    RANDOM_SEED,
    SETTINGS,
    advance_rows,
)

ILLEGAL = ("forfeit", "raise")
_ARGUMENTS = {"num_envs", "seed", "split", "opponent", "seat", "illegal", "observation", "infos", "threads"}
_ARGUMENTS |= {"max_episode_steps", "autoreset_mode", "record"}
_FORFEIT_WARNING = (
    "An illegal action forfeited a game. Choose among the actions of action_masks(): with Stable-Baselines3, "
    "use sb3_contrib's MaskablePPO and MaskableEvalCallback. Pass illegal='raise' to get an error instead."
)


def checked_opponent(game: Game, opponent: Actor | PathLike | None) -> Actor | None:
    if opponent is not None and game.players == 1:
        raise ValueError(f"{game.name} has one seat, so it takes no opponent")
    is_spec = isinstance(opponent, str | os.PathLike) or is_function(opponent)
    agent: Any = _load_agent(opponent) if is_spec else opponent
    if agent is not None and not callable(getattr(agent, "act", None)):
        raise TypeError(f"opponent must be an agent or its name, such as 'greedy', not {opponent!r:.60}")
    return cast(Actor | None, agent)


class LearnerGames:
    """Games that stop only where the learner must move, or at their end.

    Each `open` and `step` makes new `observations` and `masks`, and brings `accounts` up to date.
    """

    observations: Array
    masks: Array

    def __init__(
        self,
        states: States,
        restart: int,
        opponent: Actor | PathLike | None,
        seat: int | None,
        illegal: str,
        record: PathLike | None,
        max_steps: int | None = None,
    ) -> None:
        self.states, self.game, self.opponent = states, states.game, checked_opponent(states.game, opponent)
        self.max_steps = MAX_INDEX
        if max_steps not in (None, -1):  # Gymnasium takes either for no limit
            self.max_steps = whole_number("max_episode_steps", max_steps, 1, MAX_INDEX)
        self.raises = one_of("illegal", illegal, ILLEGAL) == "raise"
        self._fixed_seat = seat
        seat = NOBODY if seat is None else whole_number("seat", seat, 0, self.game.players - 1)
        self.recorder = None if record is None else Recorder(record, len(states))
        self.compiled_opponent = opponent is None and record is None  # a record needs each move
        self._settings = np.array(
            [(self.game.forfeit_score, seat, restart, self.compiled_opponent)], SETTINGS
        )
        self.accounts = np.zeros(len(states), ACCOUNT)
        self.log: list[int] | None = None  # if set, it gets every action but the compiled opponent's
        self.ready = False  # also after an opponent's error, which leaves a step half done
        self._finals = states.copy()
        self._all_rows = np.arange(len(states))
        self._warned = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"accounts": state["accounts"].copy()}  # pickle may hand it back read-only

    def open(self, rows: Array | None = None) -> None:
        """Seat the learner in games that were just dealt, and play up to its first move."""
        if rows is None:
            rows = self._all_rows
            self._new_arrays()
        else:
            self.check_ready()
            self.observations, self.masks = self.states.observe(self.accounts["seat"]), self.states.masks
        self._play(OPENING, rows, rows)

    def _refuse_ended(self, rows: Array) -> None:
        """A game that began at a position may end before a fixed seat has moved."""
        over = self.accounts["terminated"] | self.accounts["truncated"] | self.states.done
        if len(missed := rows[over[rows]]):
            which = f"the position of game {missed[0]}" if len(self._all_rows) > 1 else "the position"
            raise ValueError(
                f"{which} is played to its end before seat {self._fixed_seat} moves: "
                "with seat=None, the learner takes the seat to move"
            )

    def step(self, actions: Any) -> None:
        self.check_ready()
        checked = integer_array("actions", actions, len(self._all_rows))
        if self.raises:
            self.states._legal(actions, self._all_rows)
        elif (unsigned := checked.view(np.uint64)).max() >= self.game.num_actions:
            strays = np.flatnonzero(unsigned >= self.game.num_actions)  # not actions at all, so no forfeit
            self.states._legal(np.asarray(actions)[strays], strays)
        self.play(checked)

    def play(self, actions: Array) -> None:
        """`step`, for a caller that has checked the actions."""
        self._new_arrays()
        self._play(LEARNER_MOVES, self._all_rows, actions)

    def check_ready(self) -> None:
        if not self.ready:
            raise ResetNeeded(NO_GAME)

    def _new_arrays(self) -> None:
        games = len(self._all_rows)
        self.observations = np.empty((games, self.game.layout.size), np.int8)
        self.masks = np.empty((games, self.game.num_actions), bool)

    def _play(self, stage: int, rows: Array, actions: Array) -> None:
        self.ready = False
        may_miss = stage == OPENING and self._fixed_seat is not None
        self._advance(stage, rows, actions, may_miss)
        while not self.compiled_opponent and len(rows := self.accounts["waiting"].nonzero()[0]):
            self._advance(OPPONENT_MOVES, rows, self._opponent_actions(rows), may_miss)
        self.ready = True

    def _opponent_actions(self, rows: Array) -> Array:
        view = View(self.states, rows, clairvoyant=getattr(self.opponent, "clairvoyant", False) is True)
        actions = view.random_actions(RANDOM_SEED) if self.opponent is None else self.opponent.act(view)
        try:
            return self.states._legal(actions, rows)
        except (TypeError, ValueError) as error:
            raise type(error)(f"the opponent's {error}") from None

    def _advance(self, stage: int, rows: Array, actions: Array, may_miss: bool) -> None:
        states, game = self.states, self.game
        recorder = None if stage == OPENING else self.recorder
        if self.log is not None and stage != OPENING:
            self.log += actions.tolist()
        if recorder:
            recorder.note(states, rows, actions)
            reported = self.ended() if stage == OPPONENT_MOVES else rows[:0]
        run_rows(
            advance_rows,
            len(rows),
            states.threads,
            game.grain,
            stage,
            rows,
            actions,
            states._records,
            self.accounts,
            self._settings,
            self.max_steps,
            game.template,
            self._finals._records,
            self.observations,
            self.masks,
        )
        if may_miss:  # before such a game is recorded
            self._refuse_ended(rows)
        if recorder:  # at once, since the next game's opening may follow within this step
            ended = np.setdiff1d(self.ended(), reported)
            recorder.write(self._finals[ended], ended)

    def ended(self) -> Array:
        """The rows whose games ended on the last step."""
        rows: Array = (self.accounts["terminated"] | self.accounts["truncated"]).nonzero()[0]
        return rows

    def final_observations(self, rows: Array) -> Array:
        """The learner's last observation in games that just ended."""
        return self._finals[rows].observe(self.accounts["final_seat"][rows])

    def final_infos(self, rows: Array) -> list[Info]:
        outcomes = self.game.outcomes(self._finals._records.take(rows))
        infos = list(map(final_info, outcomes, self.accounts["final_seat"][rows].tolist()))
        if self.max_steps < MAX_INDEX:
            cut_short = self.accounts["truncated"] & (self.accounts["final_steps"] >= self.max_steps)
            for place in np.flatnonzero(cut_short[rows]):
                infos[place]["ended_by"] = "max_episode_steps"
        if not self._warned and any(info["forfeit"] for info in infos):
            self._warned = True
            warnings.warn(_FORFEIT_WARNING, stacklevel=4)
        return infos


def first_seed(env: Any) -> int:
    """For a Gymnasium env's first reset without a seed: the one that it reports, if it knows it."""
    return int(env.np_random_seed) if env.np_random_seed >= 0 else fresh_seed(env.np_random)


class Learner(Adapter):
    """A mixin for the envs that hold `LearnerGames`. Making `_games` settles their arguments."""

    _games: LearnerGames

    def _is_settled(self, name: str) -> bool:
        return "_games" in vars(self) and (name in _ARGUMENTS or name in self.game.options)

    def __setattr__(self, name: str, value: Any) -> None:
        """Libraries offer ways to set any attribute. To take one and play on as before would mislead."""
        if self._is_settled(name) and not (name == "opponent" and value is self._games.opponent):
            raise refusal(self, name)
        super().__setattr__(name, value)

    def _live(self) -> States:
        self._games.check_ready()
        return self._games.states

    def _open(
        self,
        seed: int | None,
        named: Mapping[int, Deal],
        positions: Mapping[int, Any],
        rows: Array | None = None,
    ) -> Array:
        """Deal as `_deal` does, and give the first observations."""
        games = self._games
        self._deal(
            games.states, games._all_rows if rows is None else rows, seed, named, positions, games.recorder
        )
        games.open(rows)
        return self._shown(games.observations)

    def _final_infos(self, rows: Array) -> list[Info]:
        infos = self._games.final_infos(rows)
        return list(map(numeric_info, infos)) if self._blank else infos
