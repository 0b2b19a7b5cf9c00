"""A user's own agent, with the interface of the built-in ones."""

from functools import cached_property
from typing import Any

import numpy as np

from ..envs.engine.core import Array
from ..envs.engine.game import IllegalMoveError
from ..envs.engine.view import View
from .base import Agent


class Turn:
    """The argument of your agent's `choose` method: one game, as the seat to move sees it.

    Many games are played side by side, so successive calls of `choose` usually belong to different games. To
    remember something about a game, store it under `turn.view.tags[0]`, which stays the same throughout that
    game. The same tag returns when the deal is played again in another seating.

    Attributes:
        moves: A dict from the text of each legal move to its action, an integer.
        observation: An int8 array of shape `(size,)`. It is the unscaled observation of the seat to move.
        mask: A bool array of shape `(actions,)`, which is True for each legal action.
        seat: The seat to move, an integer counted from 0.
        game: The game and its options, as `envs.game` returns them.
        rng: A `numpy.random.Generator`. It is seeded by the agent's seed, the deal and the move, so results
            repeat.
        view: An `envs.View` of this game alone. Its method `sample` gives states for looking ahead.
    """

    def __init__(self, view: View, row: int, key: int) -> None:
        self.game = view.game
        self._view, self._row, self._key = view, row, key

    @property
    def observation(self) -> Array:
        return np.asarray(self._view.observations[self._row])

    @property
    def mask(self) -> Array:
        return np.asarray(self._view.masks[self._row])

    @property
    def seat(self) -> int:
        return int(self._view.seats[self._row])

    @cached_property
    def moves(self) -> dict[str, int]:
        """The text of each legal move, with its action."""
        return self._view.legal_moves(self._row)

    @cached_property
    def rng(self) -> np.random.Generator:
        """Chance that depends on the agent's seed, the deal and the move alone, so that results repeat."""
        return np.random.default_rng(self._key)

    @cached_property
    def view(self) -> View:
        """A view of this game alone, whose `sample` gives states to look ahead in."""
        return self._view[self._row]


class CustomAgent(Agent):
    """Runs any object that has `act(view)` for a batch, or `choose(turn)` for one game."""

    def __init__(self, player: Any, seed: int = 0) -> None:
        super().__init__(seed)
        self.player = player
        self.name = type(player).__name__
        self.clairvoyant = bool(getattr(player, "clairvoyant", False))
        if not any(callable(getattr(player, method, None)) for method in ("act", "choose")):
            hint = ". If it turns messages into text, give agents.LanguageModel(it)" * callable(player)
            raise ValueError(f"{self.name} is no agent: it needs a method act(view) or choose(turn){hint}")

    def act(self, view: View) -> Array:
        actions, refused = self.answers(view)
        if refused:
            raise next(iter(refused.values()))
        return actions

    def answers(self, view: View) -> tuple[Array, dict[int, IllegalMoveError]]:
        """As `act`, but text that names no legal move gives the action -1, and an error by its row."""
        if callable(getattr(self.player, "act", None)):
            return np.asarray(self.player.act(view)), {}
        actions, refused = np.full(len(view), -1, np.int64), {}
        for row, key in enumerate(view.keys(self.seed).tolist()):
            choice = self.player.choose(Turn(view, row, key))
            if isinstance(choice, str):
                try:
                    actions[row] = view._states.parse_move(choice, row)
                except IllegalMoveError as error:
                    refused[row] = error
            elif np.ndim(choice) or np.asarray(choice).dtype.kind not in "iu":
                raise TypeError(f"choose must return an action or a move's text, not {choice!r:.60}")
            else:
                actions[row] = int(choice)
        return actions, refused

    def values(self, view: View) -> Array | None:
        method = getattr(self.player, "values", None)
        values = method(view) if callable(method) else None
        return None if values is None else np.asarray(values, float)

    def value_unit(self, view: View) -> str:
        method = getattr(self.player, "value_unit", None)
        return str(method(view)) if callable(method) else "value"
