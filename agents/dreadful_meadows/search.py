"""The champion's search in Meadows: playouts by the value network."""

from ...envs.base import Game
from ...envs.core import Array
from .. import playouts
from ..compiled import Choices
from . import heuristics  # noqa: F401 (registers the count of turns that playouts ask for)

SIMULATIONS = {1: 96, 2: 48, 3: 32, 4: 24}  # by players, since a playout also plays the rivals
STYLE = playouts.Style(moves=5, margin=1.0, turns=3, trust=3.0)
UNIT = "points"
# Temperatures, in points, and the simulations of `hard`.
EASY, MEDIUM, HARD = 1.5, 0.7, 6


def search(game: Game, choices: Choices, seed: int, network: Array, simulations: int, redraws: bool) -> None:
    playouts.search_rows(*choices, seed, playouts.new_playouts(game, network, simulations, STYLE, redraws))
