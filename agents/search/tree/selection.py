"""Which move a simulation follows. Q is a child's value to the seat that chooses it.

Gumbel's rules are from "Policy improvement by planning with Gumbel" (Danihelka and others, 2022), with Q
scaled at each node as mctx does by default. PUCT is AlphaZero's.
"""

import math
from typing import NamedTuple

import numpy as np

from ....envs.compiler.jit import inline
from ....envs.compiler.memory import prefetch
from ....envs.engine.core import MAX_SEATS
from .nodes import NONE, Node, Tree, add_child, node_at, note_use

_C_VISIT = 50.0
_C_BASE = 19652.0
_FORCED = 2.0
_LEAST_RANGE = 1e-8  # of Q


class Completion(NamedTuple):
    """What turns a node's Q into sigma(completed Q), less the highest of these."""

    mixed: float  # v_mix, the Q of every move with no visits
    high: float
    scale: float
    visits: int  # of all the children


@inline
def completion(tree: Tree, node: Node) -> Completion:
    low, high, weighted, priors, visits, most = np.inf, -np.inf, 0.0, 0.0, 0, 0
    unvisited, index = node.untried_count > 0, node.first_child
    while index != NONE:
        child = tree.nodes[index]
        note_use(tree, index)
        if child.visits > 0:
            q = np.float64(child.values[node.seat])
            low, high = min(low, q), max(high, q)
            weighted, priors = weighted + child.prior * q, priors + child.prior
            visits, most = visits + child.visits, max(most, child.visits)
        else:
            unvisited = True
        index = child.next_sibling
    mixed = (node.estimate * priors + visits * weighted) / ((visits + 1) * priors)
    if unvisited:
        low, high = min(low, mixed), max(high, mixed)
    scale = (_C_VISIT + most) * tree.settings.value_scale / max(high - low, _LEAST_RANGE)
    return Completion(mixed, high, scale, visits)


@inline
def sigma(node: Node, child: Node, completed: Completion) -> float:
    q = child.values[node.seat] if child.visits > 0 else completed.mixed
    return float((q - completed.high) * completed.scale)


@inline
def _exp(power: float) -> float:
    return float(math.exp(np.float32(power))) if power < 0 else 1.0


@inline
def _by_gumbel(tree: Tree, node: Node) -> int:
    """The move whose share of the visits is furthest below its share of the improved policy."""
    completed = completion(tree, node)
    untried = _exp((completed.mixed - completed.high) * completed.scale) if node.untried_count > 0 else 0.0
    total, index = untried * node.untried_prior, node.first_child
    while index != NONE:
        child = tree.nodes[index]
        total += child.prior * _exp(sigma(node, child, completed))
        index = child.next_sibling
    visit = total / (1 + completed.visits)  # shares are left as multiples of `total`
    top = untried * node.next_prior if node.untried_count > 0 else -np.inf
    best, index = NONE, node.first_child
    while index != NONE:
        child = tree.nodes[index]
        score = child.prior * _exp(sigma(node, child, completed)) - child.visits * visit
        best, top = (int(index), score) if score >= top else (best, top)
        index = child.next_sibling
    return best


@inline
def _most_starved(tree: Tree, node: Node) -> tuple[bool, int]:
    """Whether a move is owed a visit, and which. Gumbel's rule would never go back to an unlucky one.

    Each is owed sqrt(2 * prior * visits) in all, as in KataGo's forced playouts.
    """
    best, top, index = NONE, 1.0 * node.next_prior, node.first_child
    while index != NONE:
        child = tree.nodes[index]
        need = child.prior / (1 + child.visits) ** 2
        best, top = (int(index), need) if need >= top else (best, top)
        index = child.next_sibling
    return _FORCED * node.visits * top >= 1, best


@inline
def start_range(tree: Tree, root: Node) -> None:
    """Wins and losses span -1 to 1. Points have no bounds, so their range is the tree's own, as in MuZero."""
    bounded = tree.settings.ceiling < np.inf
    for seat in range(MAX_SEATS):
        tree.head.low[seat] = -tree.settings.ceiling if bounded else root.values[seat]
        tree.head.high[seat] = tree.settings.ceiling if bounded else root.values[seat]


@inline
def widen_range(tree: Tree, leaf: Node) -> None:
    for seat in range(MAX_SEATS):
        tree.head.low[seat] = min(tree.head.low[seat], leaf.values[seat])
        tree.head.high[seat] = max(tree.head.high[seat], leaf.values[seat])


@inline
def _by_puct(tree: Tree, node: Node) -> int:
    """Q is scaled to run from 0 to 1. A move with no visits has 0."""
    low = np.float64(tree.head.low[node.seat])
    scale = 1 / max(tree.head.high[node.seat] - low, _LEAST_RANGE)
    reach = math.sqrt(node.visits) * (tree.settings.exploration + math.log((node.visits + 1) / _C_BASE + 1))
    best, top, index = NONE, reach * node.next_prior if node.untried_count > 0 else -np.inf, node.first_child
    while index != NONE:
        child = tree.nodes[index]
        note_use(tree, index)
        q = (child.values[node.seat] - low) * scale if child.visits > 0 else 0.0
        score = q + reach * child.prior / (1 + child.visits)
        best, top = (int(index), score) if score >= top else (best, top)
        index = child.next_sibling
    return best


@inline
def _best_child(tree: Tree, node: Node) -> int:
    """NONE stands for the likeliest untried move."""
    if node.first_child == NONE:
        return NONE
    if not tree.settings.gumbel:
        return _by_puct(tree, node)
    if node.uncertain:
        owed, child = _most_starved(tree, node)
        if owed:
            return child
    return _by_gumbel(tree, node)


@inline
def select(tree: Tree, index: int) -> int:
    """The child to follow from a decision. It is new if its move was untried."""
    node = node_at(tree, index)
    prefetch(tree.moves[node.untried], tree.moves[node.untried])
    best = _best_child(tree, node)
    return add_child(tree, index) if best == NONE else best
