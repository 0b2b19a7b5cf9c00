"""Judge a move by playing on after it, with the value network choosing for every seat."""

from typing import NamedTuple

import numpy as np

from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import inline, rule
from ...envs.engine import core
from ...envs.engine.chance import derive
from ...envs.engine.core import RUNNING, Array, State
from ..search.heuristics import turns_played
from . import afterstates
from .afterstates import Evaluator
from .network import BY_RULE_OF_THUMB, forget

SAME_VALUE = 1e-3  # points. Rollouts that end a turn this close have reached one position by another order
_LAST_TURN_FUTURES = 4  # for a move of the last turn after which something is drawn
_MOVES_A_LOOK = 16  # of the last turn, between two looks for Ctrl-C


class Player(NamedTuple):
    """One thread's means to weigh the moves of a position, and to play on after them."""

    evaluator: Evaluator  # holds the position's moves and their values
    onward: Evaluator  # the same network, for the positions of a rollout
    state: Array  # (1,): the rollout
    determinizes: bool  # False follows the true future


def new_player(evaluator: Evaluator, determinizes: bool = True) -> Player:
    onward = evaluator._replace(
        actions=np.empty_like(evaluator.actions), values=np.empty_like(evaluator.values)
    )
    return Player(evaluator, onward, evaluator.scratch.copy(), determinizes)


@rule
def play_on(evaluator: Evaluator, s: State, seat: int, last_turn: int, value: float) -> float:
    """`seat`'s value at the end of `last_turn`, which is a turn of its own. `value` is its value so far."""
    while s.status == RUNNING and turns_played(s) <= last_turn:
        candidates = afterstates.list_candidates(s, evaluator.actions)
        best = 0
        if candidates > 1 or turns_played(s) == last_turn:
            best = afterstates.weigh_again(evaluator, s, candidates)
            value = evaluator.values[best] if s.seat == seat else value
        core.play(s, evaluator.actions[best])
    return value if s.status == RUNNING else afterstates.utility(s, seat)


@inline
def roll_out(evaluator: Evaluator, s: State, action: int, turns: int) -> float:
    """The mover's value after `action`, at the end of `turns` of its turns, this one included.

    It plays on in `s`, and follows its hidden order.
    """
    seat, last_turn = s.seat, turns_played(s) + (turns - 1) * s.players
    value = afterstates.evaluate(evaluator, s, action)
    core.play(s, action)
    return play_on(evaluator, s, seat, last_turn, value)


@rule
def try_move(player: Player, s: State, action: int, turns: int, future: int) -> float:
    """`roll_out` on a copy of `s`, in the future that has this key."""
    player.state[0] = s
    if player.determinizes:
        core.determinize(player.state[0], future)
    forget(player.onward.activations[0])
    return roll_out(player.onward, player.state[0], action, turns)


@inline
def _final_score(player: Player, s: State, action: int, key: int) -> float:
    """The score by the rules after a move of the last turn, with the rest of the turn played out."""
    value = afterstates.evaluate(player.onward, s, action)
    activations = player.onward.activations[0]
    if activations.exact and activations.follow_ups != BY_RULE_OF_THUMB:
        return value
    total = try_move(player, s, action, 1, derive(key, 0))
    if core.draws(player.state[0]) == core.draws(s) or not player.determinizes:
        return total
    for future in range(1, _LAST_TURN_FUTURES):
        total += try_move(player, s, action, 1, derive(key, future))
    return total / _LAST_TURN_FUTURES


@rule
def first_look(player: Player, s: State, key: int) -> tuple[int, int]:
    """Weigh the moves in `player.evaluator`, and return how many there are and the place of the best.

    They are judged by the network, but in the last turn by the scores of the finished game.
    """
    evaluator = player.evaluator
    candidates = afterstates.list_candidates(s, evaluator.actions)
    if not afterstates.is_last_turn(s):
        return candidates, afterstates.weigh(evaluator, s, candidates)
    forget(evaluator.activations[0])
    best = 0
    for place in range(candidates):
        heed_interrupts(place, _MOVES_A_LOOK)
        evaluator.values[place] = _final_score(player, s, evaluator.actions[place], key)
        best = place if evaluator.values[place] > evaluator.values[best] else best
    return candidates, best
