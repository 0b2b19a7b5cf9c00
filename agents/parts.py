"""What agents may ask of a game. Each game declares its answers in its folder's `__init__`."""

from typing import Any, Protocol

import numpy as np

from ..envs.engine.core import Array
from ..envs.engine.game import Game
from ..envs.engine.parts import Part
from ..games import supply
from .compiled import Choices
from .puzzles import Solver
from .value.features import Design
from .value.rollouts import Player


class Heuristics(Protocol):
    """For `greedy` and `mcts`. The module may also implement the hooks of `search.heuristics`."""

    SIMULATIONS: int  # for each move of `mcts`
    EXPLORATION: float  # UCB's constant
    WIDENING: float  # below the root, a node has at most 1 + this * sqrt(visits) children
    VALUE_SCALE: float  # from a rollout's result to `VALUE_UNIT`
    VALUE_UNIT: str


class ValueFeatures(Protocol):
    """For `value` and the `td` trainer. The module also implements the hooks of `value.afterstates`."""

    DESIGNS: list[Design]  # the oldest first; the hooks write the last one's features
    WIN_POINTS: float  # that `utility` adds for a win against rivals, in the measure of `core.win_reward`
    A_ROUND: float  # points that it charges all rivals for each round


class ChampionSearch(Protocol):
    """For `champion` and the levels."""

    SIMULATIONS: dict[int, int]  # by players
    UNIT: str
    EASY: float  # this and the next are temperatures, in points
    MEDIUM: float
    HARD: int  # simulations

    def search(
        self, game: Game, choices: Choices, seed: int, player: Player, simulations: int, all_values: bool
    ) -> None:
        """Choose the moves. Only with `all_values` must it value them too, and that changes no choice."""


class PolicyRows(Protocol):
    """For the row policy: a context for each game and a row for each legal action, from observations.

    The module also implements the hook `policy.inputs.describe_position`.
    """

    VERSION: str  # names the meaning of the two records
    CONTEXT: np.dtype[Any]
    ROW: np.dtype[Any]
    SPARE_STATES: int  # how many the hook needs to work in

    def scores(self, game: Game, observations: Array) -> Array:
        """(games, players): the observer's points, then each rival's."""


class PuzzleJudge(Protocol):
    """For making sets of puzzles: which positions may be one, and their answers."""

    UNIT: str  # of the values
    KINDS: tuple[str, ...]  # the ways in which an answer is found
    THEMES: tuple[str, ...]
    PLAYERS: tuple[str, ...]  # the specs of the agents whose games give the positions

    def check(self, game: Game) -> None:
        """Refuse options for which it has no answers."""

    def candidates(self, states: Array, kind: str) -> Array:
        """A boolean for each running game: whether to try it as a puzzle of this kind."""

    def solver(self, game: Game) -> Solver:
        """Load whatever the answers need."""


HEURISTICS = Part[Heuristics]("heuristics", default=f"{__package__}.search.heuristics")
VALUE_FEATURES = Part[ValueFeatures]("value_features")
CHAMPION_SEARCH = Part[ChampionSearch]("champion_search")
POLICY_ROWS = Part[PolicyRows]("policy_rows")
PUZZLE_JUDGE = Part[PuzzleJudge]("puzzle_judge")


def declare(
    game: str,
    *,
    heuristics: str | None = None,
    value_features: str | None = None,
    champion_search: str | None = None,
    policy_rows: str | None = None,
    training_range: str | None = None,
    puzzle_judge: str | None = None,
) -> None:
    supply(
        game,
        heuristics=heuristics,
        value_features=value_features,
        champion_search=champion_search,
        policy_rows=policy_rows,
        training_range=training_range,
        puzzle_judge=puzzle_judge,
    )
