"""A simulation: play down a tree to a leaf, for any game.

The position is always concealed. A move that may draw is played in a future drawn for that visit alone, and
what it showed picks the chance node's child. So outcomes come by their true odds, a seat chooses knowing
all that it would know, and no choice can depend on a draw that is still to come.
"""

import numpy as np

from ....envs.compiler.bits import members
from ....envs.compiler.interrupts import heed_interrupts
from ....envs.compiler.jit import inline, kernel, rule
from ....envs.compiler.memory import prefetch
from ....envs.engine import core
from ....envs.engine.chance import derive
from ....envs.engine.core import MAX_SEATS, RUNNING, WORD, Array, State
from .backup import back_up
from .endgame import DEPTH, Scratch, guess_end, solve
from .nodes import (
    CHANCE,
    NONE,
    ROOT,
    SOLVED,
    Forest,
    Node,
    Tree,
    add_node,
    node_at,
    outcome_of,
    tree_at,
    warm,
)
from .root import by_halving, judge
from .selection import select
from .settings import payoffs

_FREE_SIMULATIONS = 64  # the most that a call runs without the network, so that Ctrl-C is soon heard
_TREES_BETWEEN_LOOKS = 4096


@inline
def _list_moves(tree: Tree, node: Node, s: State) -> None:
    head = tree.head
    node.seat, node.untried = s.seat, head.moves_end
    for word in range(len(s.legal)):
        for bit in members(s.legal[word]):
            tree.moves[head.moves_end].action = word * WORD + bit
            head.moves_end += 1
    node.untried_count = head.moves_end - node.untried


@inline
def _enter(tree: Tree, node: Node, s: State, scratch: Scratch) -> None:
    """Note all that a new node needs of its position."""
    head, totals = tree.head, payoffs(s, tree.settings)
    if s.status != RUNNING:
        head.end = min(head.end, s.moves)
    if s.moves + DEPTH >= head.end:
        known, returns = solve(scratch, s, tree.settings)
        if known:
            node.kind, totals = SOLVED, returns
    for seat in range(MAX_SEATS):
        node.values[seat] = totals[seat] - head.paid[seat]
    if node.kind != SOLVED:
        _list_moves(tree, node, s)


@kernel
def plant_roots(forest: Forest, roots: Array, scratch: Scratch) -> None:
    for game in range(len(roots)):
        tree, s = tree_at(forest, game), roots[game]
        s.pays_score = tree.settings.pays_score
        if s.status == RUNNING:
            head, totals = tree.head, payoffs(s, tree.settings)
            head.key, head.left = core.move_key(s, tree.settings.seed), tree.settings.simulations
            head.end = guess_end(scratch, s, ~head.key)
            for seat in range(MAX_SEATS):
                head.paid[seat] = totals[seat]
            _list_moves(tree, node_at(tree, add_node(tree, NONE)), s)


@rule
def _fingerprint(words: Array) -> int:
    total = 0
    for place in range(len(words)):
        total += derive(words[place], place)
    return total


@inline
def _descend(tree: Tree, s: State, words: Array, scratch: Scratch) -> int:
    """Play from the root to a node that is new or solved. `words` are the bytes of `s`."""
    key, tag, index = tree.head.key, s.tag, ROOT
    while True:
        index = by_halving(tree) if index == ROOT and tree.settings.gumbel else select(tree, index)
        node = node_at(tree, index)
        if node.kind == SOLVED:
            return index
        may_draw, draws = node.visits == 0 or node.kind == CHANCE, core.draws(s)
        # Rival moves get the same futures, visit for visit, so that luck cancels when they are compared.
        future = derive(key, node.visits)
        if may_draw:
            core.determinize(s, future)
        core.play(s, node.action)
        if may_draw:
            core.conceal(s)
            s.tag = tag
        if core.draws(s) != draws:
            index = outcome_of(tree, index, _fingerprint(words), derive(future, -1))
            node, key = node_at(tree, index), tree.outcomes[index].key
        if node.visits == 0:
            _enter(tree, node, s, scratch)
            return index
        if node.kind == SOLVED:
            return index


@inline
def _warm(forest: Forest, roots: Array, logits: Array, game: int) -> None:
    """Prefetch for the next game, and fetch the head that says what to prefetch for the one after."""
    prefetch(forest.head[game + 2], forest.head[game + 2])
    prefetch(logits[game + 1], logits[game + 1])
    prefetch(roots[game + 1], roots[game + 1].scores)
    warm(tree_at(forest, game + 1))


@kernel
def simulate(
    start: int,
    stop: int,
    forest: Forest,
    roots: Array,
    logits: Array,
    values: Array,
    leaves: Array,
    words: Array,
    scratch: Scratch,
) -> tuple[int, int, int]:
    """Back up the network's answer for each tree's leaf, and find its next. A tree with none shows its root.

    Returns how many trees have a leaf, how many simulations are left, and the most moves in any tree.
    """
    waiting = left = moves = 0
    for game in range(start, stop):
        heed_interrupts(game, _TREES_BETWEEN_LOOKS)
        if game + 2 < stop:
            _warm(forest, roots, logits, game)
        tree, row = tree_at(forest, game), np.uint64(game)
        head, found = tree.head, int(tree.head.leaf)
        if found != NONE:
            judge(tree, node_at(tree, found), logits[row], values[row])
        for tried in range(_FREE_SIMULATIONS + 1):
            if found != NONE:
                back_up(tree, found)
            leaves[row], head.leaf = roots[row], NONE
            if head.left == 0 or tried == _FREE_SIMULATIONS:
                break
            found = _descend(tree, leaves[row], words[row], scratch)
            head.left -= 1
            if node_at(tree, found).kind != SOLVED:
                head.leaf = found
                break
        waiting, left, moves = waiting + (head.leaf != NONE), left + head.left, max(moves, head.moves_end)
    return waiting, left, moves
