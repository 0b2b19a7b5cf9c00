"""Search by rollouts: try the best-looking moves with the value network playing on, and keep the best.

It suits long turns with little interplay, where a tree would spend itself on the order of small moves. Moves
that lead to the same end of the turn are tried as one. All moves meet the same futures, and the worse half
drops out after each round (sequential halving).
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
from . import afterstates
from .rollouts import SAME_VALUE, Player, first_look, try_move

_ROLLOUTS_A_LOOK = 1024  # between two looks for Ctrl-C
_NOT_SEARCHED = -1
_LONE_SHARE = 4  # a move that has no rival is valued with this many times fewer simulations
TRIAL = record(
    ("action", np.int64),
    ("first_look", np.float64),
    ("turn_end", np.float64),  # the value at the end of this turn, in one future
    ("total", np.float64),  # of its rollouts
    ("value", np.float64),
)


class Style(NamedTuple):
    moves: int  # the most that are tried
    margin: float  # moves that look this many points worse than the best are not tried
    turns: int  # of the mover's own in a rollout, this one included
    trust: float  # the first look counts as this many rollouts


class Search(NamedTuple):
    simulations: int
    style: Style
    all_values: bool  # whether a move that has no rival is searched too
    player: Player
    trials: Array  # (style.moves + 1,): the last is spare
    tried_as: Array  # for each action: the one whose trial stands for it, or `_NOT_SEARCHED`
    history: Array  # (style.moves, actions): the values after each round
    played: Array  # (1,): the rollouts so far


def new_search(game: Game, player: Player, simulations: int, style: Style, all_values: bool) -> Search:
    return Search(
        checked_budget(simulations),
        style,
        all_values,
        player,
        trials=np.empty(style.moves + 1, TRIAL),
        tried_as=np.empty(game.num_actions, np.int64),
        history=np.empty((style.moves, game.num_actions)),
        played=np.zeros(1, np.int64),
    )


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
def _take_best(evaluator: afterstates.Evaluator, candidates: int, trial: State) -> None:
    """Move the best of the weighed moves that are left into `trial`."""
    best = 0
    for place in range(candidates):
        best = place if evaluator.values[place] > evaluator.values[best] else best
    trial.action, trial.first_look, trial.total = evaluator.actions[best], evaluator.values[best], 0.0
    evaluator.values[best] = -np.inf


@rule
def _shortlist(search: Search, s: State, candidates: int, key: int) -> int:
    """Fill `trials` with the weighed moves that are worth trying, best first, and return how many."""
    trials, evaluator, listed = search.trials, search.player.evaluator, 1
    search.tried_as[:] = _NOT_SEARCHED
    _take_best(evaluator, candidates, trials[0])
    search.tried_as[trials[0].action] = trials[0].action
    for looked_at in range(1, candidates):
        trial = trials[listed]
        _take_best(evaluator, candidates, trial)
        if listed == search.style.moves or not trial.first_look >= trials[0].first_look - search.style.margin:
            break
        if looked_at == 1:
            trials[0].turn_end = try_move(search.player, s, trials[0].action, 1, key)
        trial.turn_end, same = try_move(search.player, s, trial.action, 1, key), 0
        while same < listed and not abs(trials[same].turn_end - trial.turn_end) <= SAME_VALUE:
            same += 1
        search.tried_as[trial.action] = trials[same].action
        listed += same == listed
    return listed


@rule
def _roll_out_trials(search: Search, s: State, trials: Array, key: int, futures: int, more: int) -> None:
    """Play `more` futures after each move, beyond the `futures` so far, and bring its value up to date."""
    played = more if search.player.determinizes else 1  # every rollout of the true future is the same
    for i in range(len(trials)):
        trial, trust = trials[i], search.style.trust
        for future in range(futures, futures + played):
            worth = try_move(search.player, s, trial.action, search.style.turns, derive(key, future))
            trial.total += worth * (more // played)
            search.played[0] += 1
            heed_interrupts(search.played[0], _ROLLOUTS_A_LOOK)
        trial.value = (trial.total + trust * trial.first_look) / (futures + more + trust)


@rule
def _halve(search: Search, s: State, listed: int, key: int, values: Array) -> None:
    """Leave the best move first in `trials`, and write each trial's value.

    A move that drops out has met only some of the futures. So it gets the winner's value, less what it was
    behind the winner on those.
    """
    trials, rounds, futures, alive = search.trials, max(int(np.ceil(np.log2(listed))), 1), 0, listed
    for round_ in range(rounds):
        more = max(search.simulations // (rounds * alive if listed > 1 else _LONE_SHARE), 1)
        _roll_out_trials(search, s, trials[:alive], key, futures, more)
        _sort(trials[:alive], trials[search.style.moves])
        for i in range(alive):
            search.history[round_, trials[i].action] = trials[i].value
        futures, alive = futures + more, (alive + 1) // 2
    winner, alive = trials[0], listed
    for round_ in range(rounds):
        for i in range(alive):
            behind = search.history[round_, winner.action] - search.history[round_, trials[i].action]
            values[trials[i].action] = winner.value - behind
        alive = (alive + 1) // 2


@kernel
def search_rows(states: Array, actions: Array, values: Array, seed: int, search: Search) -> None:
    evaluator = search.player.evaluator
    for i in range(len(states)):
        s = states[i]
        if s.status != RUNNING:
            continue
        key = core.move_key(s, seed)
        candidates, best = first_look(search.player, s, ~key)
        actions[i] = evaluator.actions[best]
        if afterstates.is_last_turn(s):  # the first look has played every move to the end
            for place in range(candidates):
                values[i, evaluator.actions[place]] = evaluator.values[place]
            continue
        listed = _shortlist(search, s, candidates, derive(key, -1))
        if listed > 1 or search.all_values:
            _halve(search, s, listed, key, values[i])
            actions[i] = search.trials[0].action
            for action in range(len(search.tried_as)):
                if search.tried_as[action] != _NOT_SEARCHED:
                    values[i, action] = values[i, search.tried_as[action]]
