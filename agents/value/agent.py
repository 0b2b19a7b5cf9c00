"""`value`: plays the move after which the value network expects most. It does not search."""

from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import kernel
from ...envs.engine import core
from ...envs.engine.core import RUNNING, Array
from ...envs.engine.game import Game
from ..compiled import Choices
from . import afterstates
from .loading import NetworkAgent


@kernel
def weigh_rows(
    states: Array,
    actions: Array,
    values: Array,
    seed: int,
    evaluator: afterstates.Evaluator,
    temperature: float,
) -> None:
    for i in range(len(states)):
        heed_interrupts(i, 4096)
        s = states[i]
        if s.status != RUNNING:
            continue
        candidates = afterstates.list_candidates(s, evaluator.actions)
        chosen = afterstates.weigh(evaluator, s, candidates)
        if temperature > 0:
            chosen = afterstates.softmax_choice(evaluator, candidates, temperature, core.move_key(s, seed))
        actions[i] = evaluator.actions[chosen]
        for place in range(candidates):
            values[i, evaluator.actions[place]] = evaluator.values[place]


class Value(NetworkAgent):
    grain = 64

    def _temperature(self, game: Game) -> float:
        return 0.0

    def _choose(self, game: Game, choices: Choices) -> None:
        evaluator = afterstates.new_evaluator(game, self._network(game))
        weigh_rows(*choices, self.seed, evaluator, self._temperature(game))
