"""`value`: plays the move after which the value network expects most. It does not search."""

from ..envs import core
from ..envs.base import Game
from ..envs.compiler.jit import kernel
from ..envs.core import RUNNING, Array
from . import lookahead
from .compiled import Choices
from .valuation import NetworkAgent


@kernel
def weigh_rows(
    states: Array, actions: Array, values: Array, seed: int, sight: lookahead.Sight, temperature: float
) -> None:
    for i in range(len(states)):
        s = states[i]
        if s.status != RUNNING:
            continue
        candidates = lookahead.list_candidates(s, sight.actions)
        chosen = lookahead.weigh(sight, s, candidates)
        if temperature > 0:
            chosen = lookahead.blur(sight, candidates, temperature, core.move_key(s, seed))
        actions[i] = sight.actions[chosen]
        for place in range(candidates):
            values[i, sight.actions[place]] = sight.values[place]


class Value(NetworkAgent):
    grain = 64

    def _temperature(self, game: Game) -> float:
        return 0.0

    def _choose(self, game: Game, choices: Choices) -> None:
        sight = lookahead.new_sight(game, self._network(game))
        weigh_rows(*choices, self.seed, sight, self._temperature(game))
