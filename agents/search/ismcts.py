"""Information-set Monte Carlo tree search, for any game.

Each simulation walks a new determinization down from the root, so a node stands for a run of moves
under every future, and only the children that are legal in this future compete. A node keeps the value
to the seat that moved into it, so turn order and the number of seats need no special case.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...envs.compiler.bits import minus
from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import Hook, inline, kernel, rule
from ...envs.compiler.memory import record
from ...envs.engine import core
from ...envs.engine.chance import derive
from ...envs.engine.core import MAX_SEATS, RUNNING, WORD, Array, State
from ...envs.engine.game import Game
from .heuristics import rollout_policy

ROOT = 0
NONE = -1  # no node
_SIMULATIONS_A_LOOK = 16_384  # between two looks for Ctrl-C
NODE = record(
    ("parent", np.int32),
    ("first_child", np.int32),
    ("next_sibling", np.int32),
    ("visits", np.int32),
    ("value", np.float32),  # the mean over its visits, to `seat`
    ("doubt", np.float32),  # 1 / sqrt(visits), kept so that choosing a child takes no root
    ("action", np.int16),
    ("seat", np.int8),
)


class Search(NamedTuple):
    """One thread's settings and room."""

    simulations: int
    exploration: float  # UCB's constant
    widening: float  # below the root, a node has at most 1 + widening * sqrt(visits) children
    determinizes: bool  # False follows the true future
    nodes: Array  # (simulations + 1,)
    state: Array  # (1,): the game being simulated
    results: Array  # (MAX_SEATS,): the last simulation's result


def new_search(
    game: Game, simulations: int, exploration: float, widening: float, determinizes: bool = True
) -> Search:
    nodes, state = np.empty(simulations + 1, NODE), np.empty(1, game.template.dtype)
    return Search(simulations, exploration, widening, determinizes, nodes, state, np.zeros(MAX_SEATS))


@Hook
def appraise(judge: Any, tools: Any, s: State, action: int, key: int, results: Array) -> None:
    """Write each seat's value after `action`, or at the end if it is NONE. It may spend `s`.

    The judge's record type picks the way of judging, and `tools` is whatever that way needs.
    """


@inline
def _add_node(nodes: Array, index: int, parent: int, seat: int, action: int) -> None:
    node = nodes[index]
    node.parent, node.first_child, node.seat, node.action = parent, NONE, seat, action
    node.visits, node.value = 0, 0.0
    if parent != NONE:
        node.next_sibling = nodes[parent].first_child
        nodes[parent].first_child = index


@inline
def _select(nodes: Array, parent: int, s: State, exploration: float) -> tuple[int, int]:
    """The legal child with the best upper bound, and how many children are legal."""
    reach = np.float32(exploration * math.sqrt(math.log(np.float32(nodes[parent].visits + 1))))
    best, best_bound, tried = NONE, np.float32(-np.inf), 0
    child = nodes[parent].first_child
    while child != NONE:
        node = nodes[child]
        if node.seat == s.seat and core.is_legal(s, node.action):
            tried += 1
            bound = node.value + reach * node.doubt
            best = child if (bound > best_bound) | (tried == 1) else best  # some child, even among NaNs
            best_bound = max(bound, best_bound)
        child = node.next_sibling
    return best, tried


@inline
def _untried_action(nodes: Array, parent: int, s: State, bits: int) -> int:
    """The rollout policy's move first, then others at random. It strikes those tried from `s.legal`."""
    child = nodes[parent].first_child
    if child == NONE:
        return rollout_policy(s, bits)
    while child != NONE:
        node = nodes[child]
        if node.seat == s.seat:
            s.legal[node.action // WORD] = minus(s.legal[node.action // WORD], node.action % WORD)
        child = node.next_sibling
    return core.random_action(s, bits)


@inline
def _back_up(nodes: Array, index: int, results: Array) -> None:
    while index != NONE:
        node = nodes[index]
        node.visits += 1
        node.value += (np.float32(results[node.seat]) - node.value) / np.float32(node.visits)
        node.doubt = np.float32(1) / math.sqrt(np.float32(node.visits))
        index = node.parent


@rule
def _simulate(search: Search, judge: Any, tools: Any, size: int, key: int) -> int:
    """Walk down, add at most one node, and back its value up. Returns the tree's new size."""
    nodes, s, index = search.nodes, search.state[0], ROOT
    while True:
        child, tried = _select(nodes, index, s, search.exploration)
        room = index == ROOT or tried * tried <= search.widening**2 * nodes[index].visits
        if room and tried < core.count_legal(s):
            _add_node(nodes, size, index, s.seat, _untried_action(nodes, index, s, derive(~key, s.moves)))
            appraise(judge, tools, s, nodes[size].action, key, search.results)
            _back_up(nodes, size, search.results)
            return size + 1
        index = child
        core.play(s, nodes[index].action)
        if s.status != RUNNING:
            appraise(judge, tools, s, NONE, key, search.results)
            _back_up(nodes, index, search.results)
            return size


@inline
def _read_root(nodes: Array, action_values: Array) -> int:
    """Return the most visited action, and write each tried one's value.

    A mean above the chosen action's rests on fewer visits, so it is cut to that.
    """
    best = child = nodes[ROOT].first_child
    while child != NONE:
        node = nodes[child]
        if (node.visits, node.value) > (nodes[best].visits, nodes[best].value):
            best = child
        child = node.next_sibling
    child = nodes[ROOT].first_child
    while child != NONE:
        action_values[nodes[child].action] = min(nodes[child].value, nodes[best].value)
        child = nodes[child].next_sibling
    return int(nodes[best].action)


@kernel
def search_rows(
    states: Array, actions: Array, action_values: Array, seed: int, search: Search, judges: Array, tools: Any
) -> None:
    simulated = 0
    for i in range(len(states)):
        if states[i].status != RUNNING:
            continue
        key, size = core.move_key(states[i], seed), 1
        _add_node(search.nodes, ROOT, NONE, 0, 0)
        for simulation in range(search.simulations if core.count_legal(states[i]) > 1 else 1):
            search.state[0] = states[i]
            future = derive(key, simulation)
            if search.determinizes:
                core.determinize(search.state[0], future)
            size = _simulate(search, judges[0], tools, size, derive(future, NONE))
            simulated += 1
            heed_interrupts(simulated, _SIMULATIONS_A_LOOK)
        actions[i] = _read_root(search.nodes, action_values[i])
