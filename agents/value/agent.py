"""`value`: plays the move after which the network expects most. It searches only a solo game's last turn."""

from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import kernel
from ...envs.engine import core
from ...envs.engine.core import RUNNING, Array
from ...envs.engine.game import Game
from ..compiled import Choices
from . import afterstates
from .loading import NetworkAgent
from .rollouts import Player, first_look, new_player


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


class Value(NetworkAgent):
    grain = 64

    def _temperature(self, game: Game) -> float:
        return 0.0

    def _choose(self, game: Game, choices: Choices) -> None:
        weigh_rows(*choices, self.seed, new_player(self._evaluator(game)), self._temperature(game))
