"""The champion's search in Dandelions: a tree judged by the value network, then by rollouts, then the solver.

The network judges the opening better than rollouts do, but near the end a rollout is close to exact.
"""

import math
from typing import Any

import numpy as np

from ...envs.compiler.jit import inline
from ...envs.dandelions.state import DICE, NUM_ACTIONS
from ...envs.engine import core
from ...envs.engine.core import RUNNING, Array, State
from ...envs.engine.game import Game
from ..compiled import Choices, checked_budget
from ..search import ismcts, mcts
from ..search.heuristics import WIDENING
from ..value import afterstates
from ..value.network import forecast, forget
from . import solver
from .features import DESIGNS

SIMULATIONS = {2: 3000, 3: 3000}  # by players
# Each round's part of that mean. Search gains most just before the end comes within reach.
EFFORT = {
    2: (0.5, 0.5, 1.0, 2.0, 3.0, 3.0, 0.5, 0.2, 0.1, 0.1, 0.1),
    3: (0.2, 0.2, 0.2, 0.2, 0.3, 1.5, 1.8, 4.2, 2.0, 0.3, 0.1),
}
ROLLOUT_ROUNDS = 4
EXPLORATION = 0.3
UNIT = "win share"
# Forecasts become win shares by a softmax, whose temperature falls as the dice run out.
LAST_DOUBT, DOUBT_A_ROUND = 12.0, 2.0
SOLVER_DICE = 11
POSITIONS_A_SIMULATION = 50  # the solver's budget
# Temperatures, in points, and the simulations of `hard`.
EASY, MEDIUM, HARD = 12.0, 3.0, 100


@ismcts.appraise.implement(DESIGNS[-1].shape.activations)
@inline
def _by_network(activations: Any, evaluator: Any, s: State, action: int, key: int, results: Array) -> None:
    after = s
    if action != ismcts.NONE:
        forget(activations)
        afterstates.evaluate(evaluator, s, action)
        after = evaluator.scratch[0]
    doubt, total, top = LAST_DOUBT + DOUBT_A_ROUND * (DICE - s.moves / s.players), 0.0, -math.inf
    running = after.status == RUNNING
    for place in range(s.players):
        top = max(top, forecast(activations, place))  # taken off, so that no exponential overflows
    for place in range(s.players):
        seat = core.seat_after(s.seat, place, s.players)
        results[seat] = (
            math.exp((forecast(activations, place) - top) / doubt) if running else core.win_share(after, seat)
        )
        total += results[seat]
    for seat in range(s.players):
        results[seat] /= total


def search(
    game: Game, choices: Choices, seed: int, network: Array, simulations: int, determinizes: bool
) -> None:
    checked_budget(simulations)
    evaluator, rounds = afterstates.new_evaluator(game, network), choices.states["moves"] // game.players
    for played in np.unique(rounds[choices.states["status"] == RUNNING]):
        rows = np.flatnonzero(rounds == played)
        part = Choices(*(array[rows] for array in choices))
        budget = max(round(simulations * EFFORT[game.players][played]), min(simulations, NUM_ACTIONS))
        if DICE - played > ROLLOUT_ROUNDS:
            ismcts.search_rows(
                *part,
                seed,
                ismcts.new_search(game, budget, EXPLORATION, WIDENING, determinizes),
                evaluator.activations,
                evaluator,
            )
        else:
            mcts.search(game, part, seed, budget, determinizes)
        choices.actions[rows], choices.values[rows] = part.actions, part.values
    if game.players == solver.PLAYERS and determinizes:
        solver.finish(game, choices, SOLVER_DICE, POSITIONS_A_SIMULATION * simulations)
