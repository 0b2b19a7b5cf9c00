"""Forks: two moves from one position, each played on in the same future.

What the network has to get right is which of two moves is better. That difference is small beside the luck
in a game's return, but two rollouts with the same draws share their luck, so it cancels. The game itself
serves as the rollout of the move that was played.
"""

from typing import Any, NamedTuple

import numpy as np

from ...agents.search.heuristics import turns_played
from ...agents.value import afterstates
from ...agents.value.afterstates import Evaluator
from ...agents.value.network import POINTS_AN_OUTPUT
from ...agents.value.rollouts import SAME_VALUE, play_on, roll_out
from ...envs.compiler.jit import inline, rule
from ...envs.compiler.memory import copy, record
from ...envs.engine import core
from ...envs.engine.chance import derive, uniform
from ...envs.engine.core import RUNNING, Array, State

NO_FORK = -1

# A move of a game, as the forks need it.
MOVE = record(
    ("action", np.int32),
    ("other", np.int32),  # the action to try beside it, or `NO_FORK`
    ("turn", np.int32),
    ("value", np.float32),  # the mover's, after it
)


def fork_record(inputs: int) -> np.dtype[Any]:
    return record(
        ("features", np.int8, (2, inputs)),  # after the move that was played, and after the other
        ("target", np.float32),  # for the first one's output, less the second's
        ("context", np.int8),
    )


class Forking(NamedTuple):
    share: float  # this and the next two are the settings `forks`, `fork_temperature` and `fork_turns`
    temperature: float
    turns: int
    moves: Array  # of the game being played
    states: Array  # (2,): the game from its deal on, and a rollout


@inline
def other_action(evaluator: Evaluator, candidates: int, played: int, forking: Forking, key: int) -> int:
    """A weighed action to try beside the one in the place `played`, the likelier the closer it looks."""
    if candidates == 1 or uniform(derive(key, -1)) >= forking.share:
        return NO_FORK
    value, evaluator.values[played] = evaluator.values[played], -np.inf
    other = afterstates.softmax_choice(evaluator, candidates, forking.temperature, key)
    evaluator.values[played] = value
    chance = np.exp((evaluator.values[other] - value) / forking.temperature)
    return int(evaluator.actions[other]) if uniform(derive(key, -2)) < chance else NO_FORK


@inline
def _value_after(turn: int, moves: Array, result: float) -> float:
    """The mover's value at the end of a turn of the game, or `result` if the game ended by then."""
    for i in range(1, len(moves)):
        if moves[i].turn > turn:
            return float(moves[i - 1].value)
    return result


@inline
def _fill_fork(fork: State, evaluator: Evaluator, forking: Forking, moves: Array, result: float) -> bool:
    """Fork at the first of `moves`. False if the rules alone value one of the two."""
    s, rollout, activations = forking.states[0], forking.states[1], evaluator.activations[0]
    lead_gap = 0.0  # the first move's lead, less the second's
    for side, action in enumerate((moves[0].action, moves[0].other)):
        afterstates.evaluate(evaluator, s, action)
        if activations.exact:
            return False
        copy(fork.features[side], activations.features)
        fork.context = activations.context
        lead_gap += -activations.leads[0] if side else activations.leads[0]

    forking.states[1] = s
    value, turn = roll_out(evaluator, rollout, moves[0].other, 1), turns_played(s)
    if abs(value - _value_after(turn, moves, result)) > SAME_VALUE:
        turn += (forking.turns - 1) * s.players
        value = play_on(evaluator, rollout, s.seat, turn, value)
    fork.target = (_value_after(turn, moves, result) - value - lead_gap) / POINTS_AN_OUTPUT
    return True


@rule
def play_forks(evaluator: Evaluator, forking: Forking, end: State, forks: Array) -> int:
    """Go through the game that has led to `end` again, fill in its forks, and return how many there are."""
    if end.status == RUNNING or end.moves > len(forking.moves):
        return 0
    s, filled = forking.states[0], 0
    while s.status == RUNNING and filled < len(forks):
        moves = forking.moves[s.moves : end.moves]
        if moves[0].other != NO_FORK:
            filled += _fill_fork(forks[filled], evaluator, forking, moves, afterstates.utility(end, s.seat))
        core.play(s, moves[0].action)
    return filled
