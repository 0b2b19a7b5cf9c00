"""`champion`: the value network with search. Each game's `search` module picks the kind that suits it."""

from ...envs.engine.game import Game
from ...envs.engine.view import View
from ...envs.util.checks import whole_number
from ...envs.util.files import PathLike
from ..compiled import MAX_SIMULATIONS, Choices
from ..parts import CHAMPION_SEARCH
from ..weights.files import Weights
from .loading import NetworkAgent


class Champion(NetworkAgent):
    """`simulations` is the budget for each move. Each game has its own default."""

    def __init__(
        self,
        seed: int = 0,
        simulations: int | None = None,
        weights: PathLike | Weights | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(seed, weights, threads)
        if simulations is not None:
            simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        self.simulations = simulations

    def _prepare(self, game: Game) -> None:
        super()._prepare(game)
        CHAMPION_SEARCH.of(game)

    def _budget(self, game: Game) -> int:
        return self.simulations or int(CHAMPION_SEARCH.of(game).SIMULATIONS[game.players])

    def _choose(self, game: Game, choices: Choices) -> None:
        search = CHAMPION_SEARCH.of(game).search
        search(game, choices, self.seed, self._network(game), self._budget(game), not self.clairvoyant)

    def value_unit(self, view: View) -> str:
        return str(CHAMPION_SEARCH.of(view.game).UNIT)


class Clairvoyant(Champion):
    """The champion's search on the true future. It measures what luck costs, and is no fair opponent."""

    clairvoyant = True
