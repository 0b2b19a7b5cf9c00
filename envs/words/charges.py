"""What an adviser charges for a move: the value of its best move, less the value of that one."""

from typing import Any

import numpy as np

from ... import _load_agent
from ..engine.core import Array
from ..engine.deals import Deal
from ..engine.game import Game
from ..engine.states import States
from ..engine.view import View
from ..util.formats import compact_json
from .game import choices_left, forced_action

_SAMPLE_GAMES, _SAMPLE_CHOICES = 4, 400


class Adviser:
    """Any agent with `values(view)`, or its spec. It is tried at once, so that a wrong one fails early."""

    def __init__(self, agent: Any, game: Game) -> None:
        self._agent = _load_agent(agent) if isinstance(agent, str) else agent
        self._name = getattr(self._agent, "name", "") or type(self._agent).__name__
        self._worst_charges: dict[str, float] = {}  # by the game's options
        if getattr(self._agent, "clairvoyant", False):
            raise ValueError(f"{self._name} sees the future, so its charges would give the hidden order away")
        self._charges(States(game, [Deal("train", 0)], threads=1))

    def _charges(self, position: States) -> Array:
        """For each action. One that the adviser did not weigh costs as much as the worst that it did."""
        method = getattr(self._agent, "values", None)
        values = method(View(position)) if callable(method) else None
        if values is None:
            raise ValueError(f"{self._name} gives no values, so it cannot be the adviser: try 'value'")
        if np.shape(values) != (shape := (1, position.game.num_actions)):
            raise ValueError(f"the values of {self._name} must have shape {shape}, not {np.shape(values)}")
        row = np.asarray(values[0], float)
        if not (weighed := position.masks[0] & np.isfinite(row)).any():
            raise ValueError(f"{self._name} gives no value to any legal move of a position")
        return np.asarray(row[weighed].max() - np.where(weighed, row, row[weighed].min()))

    def charge(self, position: States, action: int) -> float:
        return 0.0 if forced_action(position) is not None else float(self._charges(position)[action])

    def _worst_charge(self, game: Game) -> float:
        """The mean charge for the worst move of a choice, in a few games of random play."""
        if (options := compact_json(game.options)) not in self._worst_charges:
            states, worst = States.lanes(game, _SAMPLE_GAMES, seed=0, threads=1), list[float]()
            while not states.done.all() and len(worst) < _SAMPLE_CHOICES:
                choosing = np.flatnonzero(states.masks.sum(axis=1) > 1)
                worst += [float(self._charges(states[row]).max()) for row in choosing]
                states.step(states.random_actions())
            self._worst_charges[options] = float(np.mean(worst or 0))
        return self._worst_charges[options]

    def charge_for_quitting(self, position: States, seat: int) -> float:
        """Each choice that the seat has left costs what a worst move does on average.

        Otherwise a player could escape the charges by stopping early. Random play counts those choices.
        """
        return self._worst_charge(position.game) * choices_left(position, [seat])
