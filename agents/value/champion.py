"""`champion`: the value network with search. Each game's `search` module picks the kind that suits it."""

from ...envs.engine.game import Game
from ...envs.engine.view import View
from ...envs.util.checks import whole_number
from ...envs.util.files import PathLike
from ..compiled import MAX_SIMULATIONS, Choices
from ..parts import CHAMPION_SEARCH
from ..weights.files import Weights
from .loading import NetworkAgent
from .rollouts import new_player


class Champion(NetworkAgent):
    """`simulations` is the budget for each move. Each game has its own default.

    Its `values` are its search's own estimates, and NaN for the moves that it did not search.
    """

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

    def _search(self, game: Game, choices: Choices, all_values: bool) -> None:
        player = new_player(self._evaluator(game), determinizes=not self.clairvoyant)
        CHAMPION_SEARCH.of(game).search(game, choices, self.seed, player, self._budget(game), all_values)

    def _choose(self, game: Game, choices: Choices) -> None:
        self._search(game, choices, all_values=False)

    def _choose_and_value(self, game: Game, choices: Choices) -> None:
        self._search(game, choices, all_values=True)
        self._as_leads(game, choices)

    def value_unit(self, view: View) -> str:
        return str(CHAMPION_SEARCH.of(view.game).UNIT)


class Clairvoyant(Champion):
    """The champion's search on the true future. It measures what luck costs, and is no fair opponent."""

    clairvoyant = True
