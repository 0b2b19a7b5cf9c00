"""Solve a leaf outright when the game ends within a few moves of it, with no chance on the way."""

from typing import Any, NamedTuple

import numpy as np

from ....envs.compiler.bits import members
from ....envs.compiler.jit import inline, rule
from ....envs.engine import core
from ....envs.engine.chance import derive
from ....envs.engine.core import RUNNING, WORD, Array, State
from .settings import Returns, payoffs

DEPTH = 4  # moves
_POSITIONS = 256  # the most that one attempt plays
_LOOKAHEAD = 16  # moves
_NEVER = 2**30


class Scratch(NamedTuple):
    """One thread's room."""

    stack: Array  # a state for each depth
    budget: Array  # (1,): the positions that may still be played


def new_scratch(state: np.dtype[Any]) -> Scratch:
    return Scratch(np.empty(DEPTH + 1, state), np.empty(1, np.int64))


@rule
def _best_returns(scratch: Scratch, depth: int, settings: Any) -> tuple[bool, Returns]:
    s = scratch.stack[depth]
    best, top = payoffs(s, settings), -np.inf
    if s.status != RUNNING or depth == DEPTH:
        return s.status != RUNNING, best
    after = scratch.stack[depth + 1]
    for word in range(len(s.legal)):
        for bit in members(s.legal[word]):
            scratch.stack[depth + 1] = s
            core.play(after, word * WORD + bit)
            scratch.budget[0] -= 1
            if core.draws(after) != core.draws(s) or scratch.budget[0] < 0:
                return False, best
            known, returns = _best_returns(scratch, depth + 1, settings)
            if not known or returns[s.seat] >= settings.ceiling:
                return known, returns
            if returns[s.seat] > top:
                best, top = returns, returns[s.seat]
    return True, best


@inline
def solve(scratch: Scratch, s: State, settings: Any) -> tuple[bool, Returns]:
    """Whether it is solved, and then the `payoffs` at the end if each seat does its best for itself."""
    scratch.stack[0], scratch.budget[0] = s, _POSITIONS
    return _best_returns(scratch, 0, settings)


@inline
def guess_end(scratch: Scratch, s: State, key: int) -> int:
    """The game's length, if a few random moves finish it. Leaves far from any known end are not tried."""
    scratch.stack[0] = s
    ahead = scratch.stack[0]
    for move in range(_LOOKAHEAD):
        core.play(ahead, core.random_action(ahead, derive(key, move)))
        if ahead.status != RUNNING:
            return int(ahead.moves)
    return _NEVER
