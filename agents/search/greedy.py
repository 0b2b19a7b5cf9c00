"""`greedy`: a careful beginner, who plans to the end of the turn and no further."""

import numpy as np

from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import inline, kernel, rule
from ...envs.compiler.memory import assign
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


@inline
def best_action(concealed: State, trial: State, seed: int, legal: Array, values: Array) -> int:
    """Write the value of each legal action, and return the best. It overwrites both states, and `legal`."""
    key, best, chosen = core.move_key(concealed, seed), -np.inf, 0
    count = core.list_legal(concealed, legal)
    core.determinize(concealed, key)
    for action in legal[:count]:
        assign(trial, concealed)
        values[action] = _plan_turn(trial, action, key)
        rank = values[action] + _TIE_BREAK * uniform(derive(~key, action))
        if rank > best:
            best, chosen = rank, action
    return chosen


@kernel
def _choose(states: Array, actions: Array, values: Array, seed: int, scratch: Array, legal: Array) -> None:
    for i in range(len(states)):
        heed_interrupts(i, _GAMES_A_LOOK)
        scratch[0] = states[i]
        actions[i] = best_action(scratch[0], scratch[1], seed, legal, values[i])


class Greedy(CompiledAgent):
    grain = 128

    def _prepare(self, game: Game) -> None:
        HEURISTICS.of(game)

    def _choose(self, game: Game, choices: Choices) -> None:
        _choose(*choices, self.seed, np.empty(2, game.template.dtype), np.empty(game.num_actions, np.int64))
