"""Search by rollouts: try the best-looking moves with the value network playing on, and keep the best.

It suits long turns with little interplay, where a tree would spend itself on the order of small moves.
All moves meet the same futures, and the worse half drops out after each round (sequential halving).
"""

from typing import NamedTuple

import numpy as np

from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import inline, kernel, rule
from ...envs.compiler.memory import assign, record
from ...envs.engine import core
from ...envs.engine.chance import derive
from ...envs.engine.core import RUNNING, Array, State
from ...envs.engine.game import Game
from ..compiled import checked_budget
from ..search.heuristics import turns_played
from . import afterstates
from .afterstates import Evaluator
from .network import forget

_ROLLOUTS_A_LOOK = 1024  # between two looks for Ctrl-C
TRIAL = record(("action", np.int64), ("first_look", np.float64), ("total", np.float64), ("value", np.float64))


class Style(NamedTuple):
    moves: int  # the most that are tried
    margin: float  # moves that look this many points worse than the best are not tried
    turns: int  # of the mover's own in a rollout, this one included
    trust: float  # the first look counts as this many rollouts


class Rollouts(NamedTuple):
    simulations: int
    style: Style
    determinizes: bool  # False follows the true future
    evaluator: Evaluator
    trials: Array  # (style.moves + 1,): the last is spare
    state: Array  # (1,)
    played: Array  # (1,): the rollouts so far


def new_rollouts(game: Game, network: Array, simulations: int, style: Style, determinizes: bool) -> Rollouts:
    evaluator = afterstates.new_evaluator(game, network)
    room = np.empty(style.moves + 1, TRIAL), game.template.copy(), np.zeros(1, np.int64)
    return Rollouts(checked_budget(simulations), style, determinizes, evaluator, *room)


@rule
def _roll_out(evaluator: Evaluator, s: State, action: int, turns: int) -> float:
    """The mover's value after `action` and the network's own play up to the end of `turns` turns."""
    seat, last_turn = s.seat, turns_played(s) + (turns - 1) * s.players
    forget(evaluator.activations[0])
    value = afterstates.evaluate(evaluator, s, action)
    core.play(s, action)
    while s.status == RUNNING and turns_played(s) <= last_turn:
        candidates = afterstates.list_candidates(s, evaluator.actions)
        best = 0
        if candidates > 1 or turns_played(s) == last_turn:
            best = afterstates.weigh_again(evaluator, s, candidates)
            value = evaluator.values[best] if s.seat == seat else value
        core.play(s, evaluator.actions[best])
    return value if s.status == RUNNING else afterstates.utility(s, seat)


@rule
def _sort(trials: Array, spare: State) -> None:
    """Best first. Insertion keeps the order of equals."""
    for last in range(1, len(trials)):
        assign(spare, trials[last])
        place = last
        while place > 0 and spare.value > trials[place - 1].value:
            trials[place] = trials[place - 1]
            place -= 1
        assign(trials[place], spare)


@inline
def _shortlist(search: Rollouts, s: State, values: Array) -> int:
    """Fill `trials` with the moves worth trying, best first, and return how many."""
    evaluator, listed = search.evaluator, 0
    candidates = afterstates.list_candidates(s, evaluator.actions)
    floor = evaluator.values[afterstates.weigh(evaluator, s, candidates)] - search.style.margin
    for place in range(candidates):
        values[evaluator.actions[place]] = evaluator.values[place]
    while listed < search.style.moves:
        best = 0
        for place in range(candidates):
            best = place if evaluator.values[place] > evaluator.values[best] else best
        if listed > 0 and not evaluator.values[best] >= floor:
            break
        trial = search.trials[listed]
        trial.action, trial.first_look, trial.total = evaluator.actions[best], evaluator.values[best], 0.0
        evaluator.values[best] = -np.inf
        listed += 1
    return listed


@rule
def _halve(search: Rollouts, s: State, alive: int, key: int, values: Array) -> None:
    """Leave the best move first in `trials`. Values are shifted so that the leader's is its first look."""
    rounds, futures, trust = int(np.ceil(np.log2(alive))), 0, search.style.trust
    anchor = search.trials[0].first_look
    while alive > 1:
        trials = search.trials[:alive]
        more = max(search.simulations // (rounds * alive), 1)
        played = more if search.determinizes else 1  # every rollout of the true future is the same
        for trial in range(alive):
            for future in range(futures, futures + played):
                search.state[0] = s
                if search.determinizes:
                    core.determinize(search.state[0], derive(key, future))
                worth = _roll_out(search.evaluator, search.state[0], trials[trial].action, search.style.turns)
                trials[trial].total += worth * (more // played)
                search.played[0] += 1
                heed_interrupts(search.played[0], _ROLLOUTS_A_LOOK)
        futures += more
        for trial in range(alive):
            trials[trial].value = (trials[trial].total + trust * trials[trial].first_look) / (futures + trust)
        _sort(trials, search.trials[search.style.moves])
        for trial in range(alive):
            values[trials[trial].action] = anchor + (trials[trial].value - trials[0].value)
        alive = (alive + 1) // 2


@kernel
def search_rows(states: Array, actions: Array, values: Array, seed: int, search: Rollouts) -> None:
    for i in range(len(states)):
        s = states[i]
        if s.status == RUNNING:
            listed = _shortlist(search, s, values[i])
            if listed > 1:
                _halve(search, s, listed, core.move_key(s, seed), values[i])
            actions[i] = search.trials[0].action
