"""`mcts`: tree search that judges a position by playing on from it. It has learned nothing."""

from typing import Any

import numpy as np

from ..envs import core
from ..envs.base import Game
from ..envs.checks import whole_number
from ..envs.compiler.jit import inline
from ..envs.compiler.memory import record
from ..envs.core import Array, State
from ..envs.view import View
from . import tree
from .compiled import MAX_SIMULATIONS, Choices, CompiledAgent
from .knowledge import game_module, play_ahead

_BY_PLAYOUT = record(("by_playout", np.bool_))  # only its type matters


@tree.appraise.implement(_BY_PLAYOUT)
@inline
def _by_playout(judge: Any, tools: Any, s: State, action: int, key: int, worth: Array) -> None:
    if action != tree.NONE:
        core.play(s, action)
    play_ahead(s, key, worth)


def search(game: Game, choices: Choices, seed: int, simulations: int, redraws: bool = True) -> None:
    heuristics = game_module(game, "heuristics")
    room = tree.new_search(game, simulations, heuristics.STYLE, redraws)
    tree.search_rows(*choices, seed, room, np.zeros(1, _BY_PLAYOUT), None)
    choices.values[:] *= heuristics.WORTH_SCALE


class Mcts(CompiledAgent):
    """`simulations` is the budget for each move. Each game has its own default."""

    def __init__(self, seed: int = 0, simulations: int | None = None, threads: int | None = None) -> None:
        super().__init__(seed, threads)
        if simulations is not None:
            simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        self.simulations = simulations

    def _prepare(self, game: Game) -> None:
        game_module(game, "heuristics")

    def _choose(self, game: Game, choices: Choices) -> None:
        search(game, choices, self.seed, self.simulations or game_module(game, "heuristics").SIMULATIONS)

    def value_unit(self, view: View) -> str:
        return str(game_module(view.game, "heuristics").WORTH_UNIT)
