"""`greedy`: a careful beginner, who plans to the end of the turn and no further."""

import numpy as np

from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import kernel, rule
from ...envs.engine import core
from ...envs.engine.chance import derive, uniform
from ...envs.engine.core import RUNNING, Array, State
from ...envs.engine.game import Game
from ..compiled import Choices, CompiledAgent
from ..parts import HEURISTICS
from .heuristics import estimated_lead, rollout_policy, turns_played

_TIE_BREAK = 1e-3  # of a point
_GAMES_A_LOOK = 8192  # between two looks for Ctrl-C


@rule
def _plan_turn(s: State, action: int, key: int) -> float:
    """Play `action`, finish the turn by the rollout policy, and judge where that leaves the mover."""
    seat, turn = s.seat, turns_played(s)
    core.play(s, action)
    while s.status == RUNNING and turns_played(s) == turn:
        core.play(s, rollout_policy(s, derive(key, s.moves)))
    return estimated_lead(s, seat)


@kernel
def _choose(states: Array, actions: Array, values: Array, seed: int, scratch: Array, legal: Array) -> None:
    for i in range(len(states)):
        heed_interrupts(i, _GAMES_A_LOOK)
        key, best = core.move_key(states[i], seed), -np.inf
        scratch[0] = states[i]
        core.determinize(scratch[0], key)
        for action in legal[: core.list_legal(states[i], legal)]:
            scratch[1] = scratch[0]
            values[i, action] = _plan_turn(scratch[1], action, key)
            rank = values[i, action] + _TIE_BREAK * uniform(derive(~key, action))
            if rank > best:
                best, actions[i] = rank, action


class Greedy(CompiledAgent):
    grain = 128

    def _prepare(self, game: Game) -> None:
        HEURISTICS.of(game)

    def _choose(self, game: Game, choices: Choices) -> None:
        _choose(*choices, self.seed, np.empty(2, game.template.dtype), np.empty(game.num_actions, np.int64))
