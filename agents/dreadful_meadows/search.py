"""The champion's search in Meadows: playouts by the value network."""

from ...envs.base import Game
from ...envs.core import Array
from .. import playouts
from ..compiled import Choices
from . import heuristics  # noqa: F401 (registers the count of turns that playouts ask for)

SIMULATIONS = 48
STYLE = playouts.Style(moves=6, margin=1.5, turns=3, trust=1.0)
# Temperatures, in points, and the simulations of `hard`.
EASY, MEDIUM, HARD = 1.0, 0.45, 6


def search(game: Game, choices: Choices, seed: int, network: Array, simulations: int, redraws: bool) -> None:
    playouts.search_rows(*choices, seed, playouts.new_playouts(game, network, simulations, STYLE, redraws))
