"""`mcts`: tree search that judges a position by playing on from it. It has learned nothing."""

from typing import Any

import numpy as np

from ...envs.compiler.jit import inline
from ...envs.compiler.memory import record
from ...envs.engine import core
from ...envs.engine.core import Array, State
from ...envs.engine.game import Game
from ...envs.engine.view import View
from ..compiled import Choices, CompiledAgent, checked_budget
from ..parts import HEURISTICS
from . import ismcts
from .heuristics import rollout

_BY_ROLLOUT = record(("by_rollout", np.bool_))  # only its type matters


@ismcts.appraise.implement(_BY_ROLLOUT)
@inline
def _by_rollout(judge: Any, tools: Any, s: State, action: int, key: int, results: Array) -> None:
    if action != ismcts.NONE:
        core.play(s, action)
    rollout(s, key, results)


def search(game: Game, choices: Choices, seed: int, simulations: int, determinizes: bool = True) -> None:
    heuristics = HEURISTICS.of(game)
    room = ismcts.new_search(game, simulations, heuristics.EXPLORATION, heuristics.WIDENING, determinizes)
    ismcts.search_rows(*choices, seed, room, np.zeros(1, _BY_ROLLOUT), None)
    choices.values[:] *= heuristics.VALUE_SCALE


class Mcts(CompiledAgent):
    """`simulations` is the budget for each move. Each game has its own default."""

    def __init__(self, seed: int = 0, simulations: int | None = None, threads: int | None = None) -> None:
        super().__init__(seed, threads)
        self.simulations = None if simulations is None else checked_budget(simulations)

    def _prepare(self, game: Game) -> None:
        HEURISTICS.of(game)

    def _choose(self, game: Game, choices: Choices) -> None:
        search(game, choices, self.seed, checked_budget(self.simulations or HEURISTICS.of(game).SIMULATIONS))

    def value_unit(self, view: View) -> str:
        return str(HEURISTICS.of(view.game).VALUE_UNIT)
