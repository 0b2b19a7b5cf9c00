"""The champion's search in Meadows: rollouts by the value network."""

from ...envs.engine.game import Game
from ..compiled import Choices
from ..value import halving
from ..value.rollouts import Player

SIMULATIONS = {1: 64, 2: 48, 3: 32, 4: 24}  # by players, since a rollout also plays the rivals
STYLE = halving.Style(moves=5, margin=1.0, turns=3, trust=3.0)
UNIT = "points"
# Temperatures, in points, and the simulations of `hard`.
EASY, MEDIUM, HARD = 1.5, 0.7, 6


def search(
    game: Game, choices: Choices, seed: int, player: Player, simulations: int, all_values: bool
) -> None:
    halving.search_rows(*choices, seed, halving.new_search(game, player, simulations, STYLE, all_values))
