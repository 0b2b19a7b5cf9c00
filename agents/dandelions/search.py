"""The champion's search in Dandelions: a tree judged by the value network, then a search to the end.

The network judges the opening better than rollouts do, but near the end a rollout is close to exact. For two
players, the solver is better than either as soon as it can afford a few rolls of each Puff.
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
from ..value.agent import weigh_rows
from ..value.network import forecast, forget
from ..value.rollouts import Player
from . import solver
from .features import DESIGNS

SIMULATIONS = {2: 3000, 3: 3000}  # by players
# The tree's simulations in each round, as a multiple of that.
# Search gains most just before the end comes within reach.
EFFORT = {
    2: (0.4, 0.4, 0.6, 1.0, 3.0, 3.0, 0.5, 0.2, 0.1, 0.1, 0.1),
    3: (0.2, 0.2, 0.2, 0.2, 0.3, 1.5, 1.8, 4.2, 2.0, 0.3, 0.1),
}
ROLLOUT_ROUNDS = 4
EXPLORATION = {2: 0.1, 3: 0.3}
UNIT = "win share"
# Forecasts become win shares by a softmax, whose temperature falls as the dice run out.
LAST_DOUBT, DOUBT_A_ROUND = 12.0, 2.0
# The rolls on which the solver judges a Puff with the default budget, by the dice in both hands. Each further
# die makes a roll about three times dearer. With fewer dice than these, it soon takes every roll.
WIDTHS = {16: 1, 15: 3, 14: 8, 13: 14, 12: 24, 11: 36, 10: 56, 9: 90, 8: 128}
NARROWEST = 3  # with fewer rolls, the tree decides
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


def _grow_trees(
    game: Game, choices: Choices, seed: int, player: Player, simulations: int, rounds_left: int
) -> None:
    if rounds_left > ROLLOUT_ROUNDS:
        search = ismcts.new_search(
            game, simulations, EXPLORATION[game.players], WIDENING, player.determinizes
        )
        ismcts.search_rows(*choices, seed, search, player.evaluator.activations, player.evaluator)
    else:
        mcts.search(game, choices, seed, simulations, player.determinizes)


def _width(game: Game, dice: int, simulations: int) -> int:
    """The rolls of a Puff that the solver can afford with so many dice left, or 0 if it is too early."""
    if game.players != solver.PLAYERS or dice > solver.MAX_DICE:
        return 0
    listed = max(dice, min(WIDTHS))
    by_default = WIDTHS[listed] * 2 ** (listed - dice)  # it doubles with each die below the table
    width = by_default * simulations // SIMULATIONS[2]
    return int(width) if width >= NARROWEST else 0


def search(
    game: Game, choices: Choices, seed: int, player: Player, simulations: int, all_values: bool
) -> None:
    checked_budget(simulations)
    moves, running = choices.states["moves"], choices.states["status"] == RUNNING
    for played in np.unique(moves[running]).tolist():
        rows = np.flatnonzero(running & (moves == played))
        part, rounds = Choices(*(array[rows] for array in choices)), played // game.players
        width = _width(game, DICE * game.players - played, simulations)
        if width and player.determinizes:
            weigh_rows(*part, seed, player, 0.0)  # in a game that is decided, the network's move wins the tie
            solver.sample(part, seed, width, all_values)
        else:
            budget = max(round(simulations * EFFORT[game.players][rounds]), min(simulations, NUM_ACTIONS))
            _grow_trees(game, part, seed, player, budget, DICE - rounds)
        choices.actions[rows], choices.values[rows] = part.actions, part.values
