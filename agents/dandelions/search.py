"""The champion's search in Dandelions: a tree judged by the value network, then by playouts, then the solver.

The network judges the opening better than playouts do, but near the end a playout is close to exact.
"""

import math
from typing import Any

import numpy as np

from ...envs import core
from ...envs.base import Game
from ...envs.compiler.jit import inline
from ...envs.core import RUNNING, Array, State
from ...envs.dandelions.state import DICE, NUM_ACTIONS
from .. import lookahead, mcts, tree
from ..compiled import Choices
from ..network import PROBE, forecast, forget
from . import heuristics, solver

SIMULATIONS = {2: 3000, 3: 3000}  # by players
# Each round's part of that mean. Search gains most just before the end comes within reach.
EFFORT = {
    2: (0.5, 0.5, 1.0, 2.0, 3.0, 3.0, 0.5, 0.2, 0.1, 0.1, 0.1),
    3: (0.2, 0.2, 0.2, 0.2, 0.3, 1.5, 1.8, 4.2, 2.0, 0.3, 0.1),
}
PLAYOUT_ROUNDS = 4
STYLE = tree.Style(exploration=0.3, widening=heuristics.STYLE.widening)
UNIT = "win share"
# Forecasts become win shares by a softmax, whose temperature falls as the dice run out.
LAST_DOUBT, DOUBT_A_ROUND = 12.0, 2.0
SOLVER_DICE = 11
POSITIONS_A_SIMULATION = 50  # the solver's budget
# Temperatures, in points, and the simulations of `hard`.
EASY, MEDIUM, HARD = 12.0, 3.0, 100


@tree.appraise.implement(PROBE)
@inline
def _by_network(probe: Any, sight: Any, s: State, action: int, key: int, worth: Array) -> None:
    after = s
    if action != tree.NONE:
        forget(probe)
        lookahead.look(sight, s, action)
        after = sight.scratch[0]
    doubt, total = LAST_DOUBT + DOUBT_A_ROUND * (DICE - s.moves / s.players), 0.0
    for place in range(s.players):
        seat = core.seat_after(s.seat, place, s.players)
        running = after.status == RUNNING
        worth[seat] = math.exp(forecast(probe, place) / doubt) if running else core.win_share(after, seat)
        total += worth[seat]
    for seat in range(s.players):
        worth[seat] /= total


def search(game: Game, choices: Choices, seed: int, network: Array, simulations: int, redraws: bool) -> None:
    sight, rounds = lookahead.new_sight(game, network), choices.states["moves"] // game.players
    for played in np.unique(rounds[choices.states["status"] == RUNNING]):
        rows = np.flatnonzero(rounds == played)
        part = Choices(*(array[rows] for array in choices))
        budget = max(round(simulations * EFFORT[game.players][played]), min(simulations, NUM_ACTIONS))
        if DICE - played > PLAYOUT_ROUNDS:
            tree.search_rows(*part, seed, tree.new_search(game, budget, STYLE, redraws), sight.probe, sight)
        else:
            mcts.search(game, part, seed, budget, redraws)
        choices.actions[rows], choices.values[rows] = part.actions, part.values
    if game.players == solver.PLAYERS and redraws:
        solver.finish(game, choices, SOLVER_DICE, POSITIONS_A_SIMULATION * simulations)
