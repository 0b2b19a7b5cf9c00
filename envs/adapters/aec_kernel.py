"""The compiled step of one game. Each argument costs Python's caller time, so there are few."""

from collections.abc import Callable
from typing import Any, cast

import numba

from ..compiler.jit import inline, kernel
from ..compiler.memory import clear
from ..engine import core
from ..engine.core import MAX_SEATS, RUNNING, Array, State

# `take_move` returns ILLEGAL, or the seat to move with any of these flags.
ILLEGAL, PAID, OVER = -1, MAX_SEATS, 2 * MAX_SEATS


@inline
def _look(s: State, seat: int, observation: Array, mask: Array) -> None:
    core.observe(s, seat, observation)
    if seat == s.seat:
        core.write_mask(s, mask)
    else:
        clear(mask)


@kernel
def look(states: Array, seat: int, observation: Array, mask: Array) -> None:
    _look(states[0], seat, observation, mask)


@kernel
def take_move(states: Array, action: int, observation: Array, mask: Array, rewards: Array) -> int:
    """Play an action if it is legal, and write what the next seat to move sees."""
    s = states[0]
    if not core.is_legal(s, action):
        return ILLEGAL
    for seat in range(len(rewards)):
        rewards[seat] = -core.total_reward(s, seat)
    core.play(s, action)
    paid = False
    for seat in range(len(rewards)):
        rewards[seat] += core.total_reward(s, seat)
        paid |= rewards[seat] != 0
    _look(s, s.seat, observation, mask)
    return int(s.seat + PAID * paid + OVER * (s.status != RUNNING))


def typed_take_move(states: Array) -> Callable[[Array, int, Array, Array, Array], int]:
    """`take_move` for such states, int8 rows and float64 rewards. It saves time by trusting the types."""
    dispatcher: Any = take_move
    row = numba.int8[::1]
    signature = numba.typeof(states), numba.int64, row, row, numba.float64[::1]
    return cast(Callable[..., int], dispatcher.compile(signature))
