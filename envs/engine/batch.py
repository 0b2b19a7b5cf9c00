"""The batch engine: one call steps every game, and restarts those that end."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..util.attributes import fixed
from ..util.checks import integer_array
from . import kernels
from .core import Array
from .deals import Deal, deal_numbers_of
from .game import Game
from .states import States
from .threads import LIGHT_GRAIN, Balancer
from .view import View


class _Form(NamedTuple):
    """What a step's kernel expects of an array."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


def _check_reusable(arrays: Iterable[Any], forms: Iterable[_Form]) -> None:
    """A caller can rebind, reshape or resize an array that a step is about to overwrite."""
    for array, (name, shape, dtype) in zip(arrays, forms, strict=True):
        if not (
            isinstance(array, np.ndarray)
            and array.shape == shape
            and array.dtype == dtype
            and array.flags.carray
        ):
            raise ValueError(f"with copy=False, {name} must stay a writable {dtype} array of shape {shape}")


def check_in_place(in_place: bool, copy: bool) -> None:
    if in_place and copy:
        raise ValueError("in_place updates the last step's observations, so it needs copy=False")


def _read_only(array: Array) -> Array:
    view: Array = np.asarray(array.data.toreadonly())  # unlike a flag, this cannot be undone
    return view


class Recorder(Protocol):
    def note(self, states: States, rows: Array, actions: Array) -> None:
        """These actions are about to be played."""

    def write(self, finals: States, rows: Array) -> None:
        """These games have ended."""


class StepResult:
    """What `batch.step` returns. Each row describes the game that the action was played in.

    When a game ends, the result describes its ending, while the batch already shows the row's next game.

    Attributes:
        rewards: float32 `(games, players)`. Each seat's reward for this step: in points with
            `reward="score"`, and from -1 to 1 with `reward="win"`.
        scores: int16 `(games, players)`. Each seat's score after this step, in points.
        terminated: bool `(games,)`. True if the game ended by its rules on this step.
        truncated: bool `(games,)`. True if the game reached `max_rounds` on this step.
        ended: int64 `(ended,)`. The rows whose games ended on this step, in ascending order.
        deals: A list with the `envs.Deal` of each game in `ended`.
        final_states: An `envs.States` with the last state of each game in `ended`.
    """

    __slots__ = ("_final_spans", "_finals", "rewards", "scores", "terminated", "truncated")

    def __init__(self, finals: States) -> None:
        games, players = len(finals), finals.game.players
        self.rewards: Array = np.empty((games, players), np.float32)
        self.scores: Array = np.empty((games, players), np.int16)
        self.terminated: Array = np.empty(games, bool)
        self.truncated: Array = np.empty(games, bool)
        self._finals = finals
        self._final_spans = [(0, 0)]  # the ranges of `_finals` that this step wrote

    def _keep(self) -> None:
        """Stop sharing the last positions with later steps."""
        self._finals = self.final_states
        self._final_spans = [(0, len(self._finals))]

    @property
    def ended(self) -> Array:
        """The rows whose games ended on this step."""
        return np.flatnonzero(self.terminated | self.truncated)

    @property
    def final_states(self) -> States:
        """The last position of each game in `ended`."""
        rows = np.concatenate([np.arange(*span) for span in self._final_spans])
        copies = np.empty(len(rows), self._finals._records.dtype)
        kernels.copy_rows(self._finals._records, rows, copies)
        return self._finals._like(copies)

    @property
    def deals(self) -> list[Deal]:
        """The deal of each game in `ended`."""
        return self.final_states.deals

    def final_observations(self, seats: Any = 0) -> Array:
        """Get the last observation of each game in `ended`.

        Args:
            seats: The observing seat: one integer for all the games, or integers `(ended,)`.

        Returns:
            int8 `(ended, size)`.

        Raises:
            ValueError: A seat is out of range, or `seats` has the wrong shape.
        """
        return self.final_states.observe(seats)


class Batch:
    """Games that step together, as `envs.batch` returns them. `len(batch)` is the number of games.

    Attributes:
        game: The game that every row plays.
        observations: int8 `(games, size)`. What the seat to move sees, unscaled.
        masks: bool `(games, actions)`. True for each legal action. A finished game has none.
        seats: int64 `(games,)`. The seat to move.
        done: bool `(games,)`. True for a finished game that waits for `restart`. With `autoreset`, it is
            always False.
    """

    game: Game = fixed()
    observations: Array
    masks: Array
    seats: Array

    def __init__(
        self,
        states: States,
        autoreset: bool,
        copy: bool,
        recorder: Recorder | None,
        in_place: bool = False,
        starts: States | None = None,
    ) -> None:
        """`starts` has the parsed position at which each row's games begin, if not at their openings."""
        check_in_place(in_place, copy)
        self.game, self._in_place, self._starts = states.game, in_place, starts
        self._states, self._autoreset, self._copy, self._recorder = states, autoreset, copy, recorder
        self._all_rows, self._balancer = np.arange(len(states)), Balancer()
        self._finals = states._like(np.empty_like(states._records))  # touched only as far as games end
        self._result = StepResult(self._finals)
        self._look()

    def __len__(self) -> int:
        return len(self._states)

    def _look(self) -> None:
        states = self._states
        self.observations, self.masks, self.seats = states.observations, states.masks, states.seats
        if self._in_place:  # a step builds on these two, so the caller may only look
            self._kept = self.observations, self.seats
            self.observations, self.seats = self._shown = tuple(map(_read_only, self._kept))

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_balancer": Balancer()}
        # Pickle may hand back read-only arrays, and a copy of a view no longer follows its array.
        self._result = StepResult(self._finals)
        self._look()

    @property
    def done(self) -> Array:
        """The games that are over and wait for `restart`. There are none with autoreset."""
        return self._states.done

    def states(self, rows: Any = None) -> States:
        """Copy the true states, including the hidden order. Give an agent a `view` instead.

        Args:
            rows: The rows to copy. None means all.

        Returns:
            An `envs.States`. Stepping it does not change the batch.

        Raises:
            IndexError: A row is out of range.
        """
        return self._states[rows]

    def view(self, rows: Any = None) -> View:
        """Copy the games without their hidden order, for an agent's `act`.

        Args:
            rows: The rows to copy. None means all.

        Returns:
            An `envs.View`.

        Raises:
            IndexError: A row is out of range.
        """
        return View(self._states, rows)

    def random_actions(self, seed: int = 0) -> Array:
        """Choose a uniformly random legal action in each game.

        Args:
            seed: An integer from 0 to `2**63 - 1`. A choice depends on the seed, the deal and the number of
                moves played, so the seed need not change between steps.

        Returns:
            int64 `(games,)`. A finished game gets 0.
        """
        return self._states._random_actions(seed, self._balancer.run_rows)

    def _legal(self, actions: Any) -> Array:
        states = self._states
        checked = integer_array("actions", actions, len(states))
        if all(
            self._balancer.run_rows(
                kernels.all_legal, len(states), states.threads, LIGHT_GRAIN, states._records, checked
            )
        ):
            return checked
        return states._legal(actions, self._all_rows)  # raises, and names the first illegal action

    @cached_property
    def _forms(self) -> list[_Form]:
        games, game = len(self), self.game
        return [
            _Form("observations", (games, game.layout.size), np.dtype(np.int8)),
            _Form("masks", (games, game.num_actions), np.dtype(bool)),
            _Form("seats", (games,), np.dtype(np.int64)),
            _Form("rewards", (games, game.players), np.dtype(np.float32)),
            _Form("scores", (games, game.players), np.dtype(np.int16)),
            _Form("terminated", (games,), np.dtype(bool)),
            _Form("truncated", (games,), np.dtype(bool)),
        ]

    def _outputs(self) -> tuple[Array, ...]:
        """The arrays that a step writes, in its kernel's order."""
        if self._copy:
            games, game = len(self._all_rows), self.game
            self._result = StepResult(self._finals)
            self.observations = np.empty((games, game.layout.size), np.int8)
            self.masks = np.empty((games, game.num_actions), bool)
            self.seats = np.empty(games, np.int64)
        result = self._result
        observations, seats = self.observations, self.seats
        if self._in_place:
            observations, seats = self._kept
            self.observations, self.seats = self._shown  # they may have been rebound
        outcomes = result.rewards, result.scores, result.terminated, result.truncated
        arrays = observations, self.masks, seats, *outcomes
        if not self._copy:
            _check_reusable(arrays, self._forms)
        return *arrays, self._finals._records

    def step(self, actions: Any) -> StepResult:
        """Play one action in each game, and update `observations`, `masks` and `seats`.

        Args:
            actions: Integers `(games,)`. The action of the seat to move in each game.

        Returns:
            The step's result. With `copy=False`, the next step overwrites it.

        Raises:
            IllegalMoveError: An action is illegal. No game has changed.
            TypeError: `actions` does not have an integer dtype.
            ValueError: `actions` has the wrong shape.
        """
        states = self._states
        actions = self._legal(actions)
        if self._recorder:
            self._recorder.note(states, self._all_rows, actions)
        try:
            modes = self._autoreset and self._starts is None, self._in_place or None
            outputs = self._outputs()
            arrays = states._records, actions, self.game.template, *modes, *outputs
            spans = self._balancer.run_rows(
                kernels.step_rows, len(states), states.threads, self.game.grain, *arrays
            )
            if self._autoreset and self._starts is not None:
                self._restart_ended(self._starts, *outputs[:3])
        except BaseException:  # such as Ctrl-C: all the games have moved or none, so show them as they are
            self._look()
            self._result = StepResult(self._finals)
            raise
        result = self._result
        result._final_spans = spans
        if self._copy:
            result._keep()
        if self._recorder:
            self._recorder.write(result.final_states, result.ended)
        return result

    def _restart_at(self, starts: States, rows: Array) -> None:
        deals = deal_numbers_of(self._states._records[rows])
        deals[:, Deal._fields.index("episode")] += 1
        self._states._start_at(rows, starts[rows], deals)

    def _restart_ended(self, starts: States, observations: Array, masks: Array, seats: Array) -> None:
        """Autoreset for a batch of positions, since the step's kernel can only deal openings."""
        if len(rows := np.flatnonzero(self._states.done)):
            self._restart_at(starts, rows)
            begun = self._states[rows]
            observations[rows], masks[rows], seats[rows] = begun.observations, begun.masks, begun.seats

    def restart(self, rows: Any = None) -> None:
        """Start the next episode in some rows. A row that started at a position returns to that position.

        Args:
            rows: The rows to restart, such as `batch.done`. None means all.

        Raises:
            IndexError: A row is out of range.
        """
        if self._starts is None:
            self._states.restart(rows)
        else:
            self._restart_at(self._starts, self._states._rows(rows))
        self._look()
