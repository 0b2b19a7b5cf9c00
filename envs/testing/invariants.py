"""What must hold in every state, checked in compiled code. The soak and the property tests use this.

A game adds checks of its own by declaring a module of invariants, which implements the hook.
"""

import numpy as np

from ..compiler.jit import kernel, optional_hook, rule
from ..engine import core
from ..engine.core import NOBODY, RUNNING, TERMINATED, TRUNCATED, Array, State
from ..engine.parts import Part
from ..engine.states import States

if not __debug__:
    raise ImportError("the invariants are `assert` statements, so they cannot run under python -O")


INVARIANTS = Part[object]("invariants")


@optional_hook
def check_game(s: State, template: State, thorough: bool) -> None:
    """Assert that components are conserved, and that derived fields agree with what they derive from.

    Checks that cost many times a move are made only if `thorough`.
    """


@rule
def _check_state(s: State, template: State, thorough: bool) -> None:
    assert s.players == template.players and s.pays_score == template.pays_score, "the options never change"
    assert 0 <= s.seat < s.players, "the seat to move is at the table"
    assert RUNNING <= s.status <= TRUNCATED, "the status is a known one"
    assert (core.count_legal(s) > 0) == (s.status == RUNNING), "just the running games have a legal move"
    assert 0 <= s.winners < 1 << s.players, "the winners are at the table"
    if s.status != TERMINATED:
        assert s.winners == 0 and s.forfeiter == NOBODY, "only a terminated game has winners or a forfeit"
    elif s.players > 1:
        assert s.winners != 0, "a terminated game for several has a winner"
    check_game(s, template, thorough)


@kernel
def _check_rows(states: Array, template: Array, thorough: bool, reached: Array) -> None:
    for row in range(len(states)):
        reached[0] = row
        _check_state(states[row], template[0], thorough)


def check_invariants(states: States, thorough: bool = True) -> None:
    """Raise an AssertionError that says what does not hold, and in which row."""
    if INVARIANTS.is_in(states.game.name):
        INVARIANTS.of(states.game)
    reached = np.zeros(1, np.int64)
    try:
        _check_rows(states._records, states.game.template, thorough, reached)
    except AssertionError as error:
        raise AssertionError(f"in row {reached[0]} it does not hold that {error}") from None
