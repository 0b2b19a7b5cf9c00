"""Opponents for people.

`easy` and `medium` see moves as `value` does, but choose loosely: a move is the rarer the more it loses,
so they make small misjudgements often and blunders seldom. `hard` is the champion with a short search.
"""

from ..envs.base import Game
from .champion import Champion
from .knowledge import game_module
from .value import Value


class Easy(Value):
    def _temperature(self, game: Game) -> float:
        return float(game_module(game, "search").EASY)


class Medium(Value):
    def _temperature(self, game: Game) -> float:
        return float(game_module(game, "search").MEDIUM)


class Hard(Champion):
    def _budget(self, game: Game) -> int:
        return self.simulations or int(game_module(game, "search").HARD)
