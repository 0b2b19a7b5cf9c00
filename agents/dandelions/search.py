"""The champion's search in Dandelions: a tree judged by the value network, then the endgame solver."""

from typing import Any

from ...envs.base import Game
from ...envs.compiler.jit import inline
from ...envs.core import Array, State
from .. import lookahead, tree
from ..compiled import Choices
from ..network import PROBE, forecast, forget
from . import heuristics, solver

SIMULATIONS = 6000
STYLE = tree.Style(exploration=0.3, widening=heuristics.STYLE.widening)
POINTS_A_WORTH = 60.0
SOLVER_DICE = 12
POSITIONS_A_SIMULATION = 50  # the solver's budget, which takes about as long as the tree's
# Temperatures, in points, and the simulations of `hard`.
EASY, MEDIUM, HARD = 12.0, 3.0, 60


@tree.appraise.implement(PROBE)
@inline
def _by_network(probe: Any, sight: Any, s: State, action: int, key: int, worth: Array) -> None:
    if action == tree.NONE:
        for seat in range(s.players):
            worth[seat] = lookahead.utility(s, seat) / POINTS_A_WORTH
        return
    forget(probe)
    lookahead.look(sight, s, action)
    for place in range(s.players):
        worth[lookahead.seat_after(s, s.seat, place)] = forecast(probe, place) / POINTS_A_WORTH


def search(game: Game, choices: Choices, seed: int, network: Array, simulations: int, redraws: bool) -> None:
    sight = lookahead.new_sight(game, network)
    tree.search_rows(*choices, seed, tree.new_search(game, simulations, STYLE, redraws), sight.probe, sight)
    choices.values[:] *= POINTS_A_WORTH
    if game.players == solver.PLAYERS and redraws:
        solver.correct(
            choices, solver.solve(game, choices.states, SOLVER_DICE, POSITIONS_A_SIMULATION * simulations)
        )
