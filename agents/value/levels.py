"""Opponents for people.

`easy` and `medium` see moves as `value` does, but choose loosely: a move is the rarer the more it loses,
so they make small misjudgements often and blunders seldom. `hard` is the champion with a short search.
"""

from ...envs.engine.game import Game
from ..parts import CHAMPION_SEARCH
from .agent import Value
from .champion import Champion


class Easy(Value):
    def _temperature(self, game: Game) -> float:
        return float(CHAMPION_SEARCH.of(game).EASY)


class Medium(Value):
    def _temperature(self, game: Game) -> float:
        return float(CHAMPION_SEARCH.of(game).MEDIUM)


class Hard(Champion):
    def _budget(self, game: Game) -> int:
        return self.simulations or int(CHAMPION_SEARCH.of(game).HARD)
