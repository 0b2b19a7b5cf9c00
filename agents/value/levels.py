"""Opponents for people.

`easy` and `medium` see moves as `value` does, but choose loosely: a move is the rarer the more it loses,
so they make small misjudgements often and blunders seldom. `hard` is the champion with a short search.
"""

from ...envs.engine.game import Game
from ...envs.util.files import PathLike
from ..parts import CHAMPION_SEARCH
from ..weights.files import Weights
from .agent import Value
from .champion import Champion


class _Level(Value):
    """`value` at a temperature that each game sets, so it has no such option."""

    def __init__(
        self, seed: int = 0, weights: PathLike | Weights | None = None, threads: int | None = None
    ) -> None:
        super().__init__(seed, weights, threads)
        del self.temperature


class Easy(_Level):
    def _temperature(self, game: Game) -> float:
        return float(CHAMPION_SEARCH.of(game).EASY)


class Medium(_Level):
    def _temperature(self, game: Game) -> float:
        return float(CHAMPION_SEARCH.of(game).MEDIUM)


class Hard(Champion):
    def _budget(self, game: Game) -> int:
        return self.simulations or int(CHAMPION_SEARCH.of(game).HARD)
