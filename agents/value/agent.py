"""`value`: plays the move after which the network expects most. It searches only a solo game's last turn."""

from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import kernel
from ...envs.engine import core
from ...envs.engine.core import RUNNING, Array
from ...envs.engine.game import Game
from ...envs.util.checks import real_number
from ...envs.util.files import PathLike
from ..compiled import Choices
from ..weights.files import Weights
from . import afterstates
from .loading import NetworkAgent
from .rollouts import Player, first_look, new_player

MAX_TEMPERATURE = 1000  # points. There its play is all but random


@kernel
def weigh_rows(
    states: Array, actions: Array, values: Array, seed: int, player: Player, temperature: float
) -> None:
    evaluator = player.evaluator
    for i in range(len(states)):
        heed_interrupts(i, 256)
        s = states[i]
        if s.status != RUNNING:
            continue
        key = core.move_key(s, seed)
        candidates, chosen = first_look(player, s, ~key)
        if temperature > 0:
            chosen = afterstates.softmax_choice(evaluator, candidates, temperature, key)
        actions[i] = evaluator.actions[chosen]
        for place in range(candidates):
            values[i, evaluator.actions[place]] = evaluator.values[place]


def _checked_temperature(temperature: object) -> float:
    return real_number("temperature", temperature, 0, MAX_TEMPERATURE)


class Value(NetworkAgent):
    """With a `temperature` above 0, a move that loses that many more points is e times rarer."""

    grain = 64

    def __init__(
        self,
        seed: int = 0,
        weights: PathLike | Weights | None = None,
        threads: int | None = None,
        temperature: float = 0.0,
    ) -> None:
        super().__init__(seed, weights, threads)
        self.temperature = _checked_temperature(temperature)

    def _temperature(self, game: Game) -> float:
        return _checked_temperature(self.temperature)  # it may have been rebound

    def _choose(self, game: Game, choices: Choices) -> None:
        weigh_rows(*choices, self.seed, new_player(self._evaluator(game)), self._temperature(game))
