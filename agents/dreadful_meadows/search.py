"""The champion's search in Meadows: rollouts by the value network."""

from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ..compiled import Choices
from ..value import halving
from . import heuristics  # noqa: F401 (registers the count of turns that rollouts ask for)

SIMULATIONS = {1: 96, 2: 48, 3: 32, 4: 24}  # by players, since a rollout also plays the rivals
STYLE = halving.Style(moves=5, margin=1.0, turns=3, trust=3.0)
UNIT = "points"
# Temperatures, in points, and the simulations of `hard`.
EASY, MEDIUM, HARD = 1.5, 0.7, 6


def search(
    game: Game, choices: Choices, seed: int, network: Array, simulations: int, determinizes: bool
) -> None:
    halving.search_rows(*choices, seed, halving.new_rollouts(game, network, simulations, STYLE, determinizes))
