"""The trees of a batched search, and how they grow.

A node holds no position: each simulation plays its way down from the root. A move that nobody has tried
is only an action and a prior. Every value is a return counted from the root, by seat, so rewards along
the way and the order of turns need no special case.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numba
import numpy as np

from ....envs.compiler.jit import inline
from ....envs.compiler.memory import CACHE_LINE, clear, prefetch, record, window
from ....envs.engine.core import MAX_SEATS, Array
from ....envs.engine.game import Game
from ....envs.util.checks import games_that_fit

Node: TypeAlias = Any  # one record of `NODE`

ROOT = 0
NONE = 0  # as a link, for no link leads to the root. Links are unsigned, which makes indexing quicker
# A seat chooses among a node's children, or chance does, or the node's values are exact.
DECISION, CHANCE, SOLVED = range(3)
_LEAST_PRIOR = 1e-30  # so that no sum of priors is 0
_RECENT = 16  # a power of two
_MOVES_A_NODE = 8  # the first guess
# Beside a tree: room for its root and leaves, and for logits and results.
_STATES_A_GAME, _BYTES_AN_ACTION = 4, 24

NODE = record(  # one cache line
    ("values", np.float32, (MAX_SEATS,)),
    ("estimate", np.float32),  # the network's own value, for the seat to move
    ("prior", np.float32),  # of the move that leads here
    ("next_prior", np.float32),  # of the likeliest untried move
    ("untried_prior", np.float32),  # of them all
    ("visits", np.int32),
    ("parent", np.uint32),
    ("first_child", np.uint32),
    ("next_sibling", np.uint32),
    ("best_solved", np.uint32),  # of the solved children, which have left the list of siblings
    ("untried", np.uint32),  # where its untried moves start in `moves`, with the likeliest
    ("untried_count", np.int16),
    ("action", np.int16),
    ("uncertain", np.bool_),  # chance has had a part in its values
    ("seat", np.int8),
    ("kind", np.int8),
)
MOVE = record(("prior", np.float32), ("action", np.int16))
# More about a chance node's child. Those of one node form a binary trie on the bits of their fingerprints.
OUTCOME = record(("fingerprint", np.int64), ("key", np.int64), ("branches", np.uint32, (2,)))
CANDIDATE = record(("perturbed", np.float64), ("score", np.float64), ("node", np.uint32))
HEAD = record(
    ("key", np.int64),  # of all this search's chance
    ("paid", np.float32, (MAX_SEATS,)),  # what each seat had earned at the root
    ("low", np.float32, (MAX_SEATS,)),  # the range of each seat's values, for PUCT
    ("high", np.float32, (MAX_SEATS,)),
    ("end", np.int32),  # the fewest moves that a finished game is known to have
    ("root_moves", np.int32),
    ("left", np.int32),  # simulations still to start
    ("size", np.uint32),  # nodes in use
    ("moves_end", np.uint32),
    ("leaf", np.uint32),  # the node that waits for the network
    # Sequential halving: the first `survivors` candidates get `goal` visits each, and it is one's `turn`.
    ("rounds", np.int32),
    ("survivors", np.int32),
    ("goal", np.int32),
    ("turn", np.int32),
    # A ring of the nodes that were used last, for `warm`.
    ("uses", np.uint32),
    ("recent", np.uint32, (_RECENT,)),
)


class Tree(NamedTuple):
    """One game's tree. In a forest, each field has a row for each game, but `settings` has only one."""

    settings: Any
    head: Any
    nodes: Array
    outcomes: Array  # by node
    moves: Array
    candidates: Array  # one for each of the root's moves


Forest: TypeAlias = Tree


def _on_cache_lines(games: int, count: int) -> Array:
    size = games * count * NODE.itemsize
    room = np.empty(size + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    return room[start : start + size].view(NODE).reshape(games, count)


def new_forest(settings: Array, game: Game, games: int, root_moves: int) -> Forest:
    simulations = int(settings["simulations"][0])
    nodes = 1 + root_moves + 2 * simulations  # a simulation may add a chance node and an outcome
    moves = game.num_actions + simulations * _MOVES_A_NODE
    tree = nodes * (NODE.itemsize + OUTCOME.itemsize) + moves * MOVE.itemsize
    games_that_fit(
        games, tree + _STATES_A_GAME * game.template.itemsize + _BYTES_AN_ACTION * game.num_actions
    )
    return Forest(
        settings,
        np.zeros(games, HEAD),
        _on_cache_lines(games, nodes),
        np.empty((games, nodes), OUTCOME),
        np.empty((games, moves), MOVE),
        np.empty((games, root_moves), CANDIDATE),
    )


def with_room(forest: Forest, moves: int) -> Forest:
    """The same trees, each with room for that many moves."""
    games, room = forest.moves.shape
    if moves <= room:
        return forest
    wider = np.empty((games_that_fit(games, 2 * moves * MOVE.itemsize), 2 * moves), MOVE)
    wider.view(np.int64)[:, :room] = forest.moves.view(np.int64)  # numpy copies records field by field
    return forest._replace(moves=wider)


# Pasted into its callers, since a compiled call cannot return records in a tuple.
@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def tree_at(forest: Forest, game: int) -> Tree:
    row = np.uint64(game)
    return Tree(
        forest.settings[0],
        forest.head[row],
        forest.nodes[row],
        forest.outcomes[row],
        forest.moves[row],
        forest.candidates[row],
    )


@inline
def node_at(tree: Tree, index: int) -> Node:
    return tree.nodes[np.uint64(index)]


@inline
def note_use(tree: Tree, index: int) -> None:
    tree.head.recent[tree.head.uses & (_RECENT - 1)] = index
    tree.head.uses += 1


@inline
def warm(tree: Tree) -> None:
    """Prefetch what the tree's next simulation is likely to use. A large forest is not in the cache."""
    head = tree.head
    for place in range(_RECENT):
        node = tree.nodes[head.recent[place]]
        prefetch(node, node)
    prefetch(tree.nodes[ROOT], tree.nodes[ROOT])
    prefetch(node_at(tree, max(head.size - 2, 0)), tree.nodes[head.size])
    prefetch(tree.moves[max(head.moves_end - _MOVES_A_NODE, 0)], tree.moves[head.moves_end])


@inline
def add_node(tree: Tree, parent: int) -> int:
    index = int(tree.head.size)
    tree.head.size += 1
    node = node_at(tree, index)
    node.parent, node.visits, node.kind = parent, 0, DECISION
    node.first_child = node.best_solved = NONE
    node.uncertain = False
    clear(node.values)
    return index


@inline
def _bring_likeliest_forward(tree: Tree, node: Node) -> None:
    moves, likeliest, top, total = window(tree.moves, node.untried, node.untried_count), 0, 0.0, 0.0
    for place in range(len(moves)):
        prior = moves[place].prior
        likeliest = place if prior > top else likeliest
        top, total = max(top, prior), total + prior
    node.next_prior, node.untried_prior = top, total
    if likeliest != 0:
        first, best = moves[0], moves[likeliest]
        first.prior, best.prior = best.prior, first.prior
        first.action, best.action = best.action, first.action


@inline
def set_priors(tree: Tree, node: Node, logits: Array) -> None:
    """The softmax over a node's legal moves."""
    moves, top, total = window(tree.moves, node.untried, node.untried_count), np.float32(-np.inf), 0.0
    for place in range(len(moves)):
        moves[place].prior = logits[np.uint64(moves[place].action)]
        top = max(top, moves[place].prior)
    if top == -np.inf:
        raise ValueError("evaluate gave the logit -inf to every legal action of a position")
    for place in range(len(moves)):
        moves[place].prior = math.exp(moves[place].prior - top)
        total += moves[place].prior
    for place in range(len(moves)):
        moves[place].prior = max(moves[place].prior * (1 / total), _LEAST_PRIOR)
    _bring_likeliest_forward(tree, node)


@inline
def add_child(tree: Tree, parent: int) -> int:
    """Give the likeliest untried move a node. Both methods would try it before any other."""
    index = add_node(tree, parent)
    node, child = node_at(tree, parent), node_at(tree, index)
    child.action, child.prior = tree.moves[node.untried].action, node.next_prior
    child.next_sibling, node.first_child = node.first_child, index
    node.untried, node.untried_count = node.untried + 1, node.untried_count - 1
    _bring_likeliest_forward(tree, node)
    return index


@inline
def outcome_of(tree: Tree, parent: int, fingerprint: int, key: int) -> int:
    """A chance node's child with this fingerprint. A new one keeps `key`, for the chance below it."""
    node_at(tree, parent).kind = CHANCE
    index, last, branch, bits = int(node_at(tree, parent).first_child), NONE, 0, fingerprint
    while index != NONE:
        if tree.outcomes[index].fingerprint == fingerprint:
            return index
        last, branch, bits = index, bits & 1, bits >> 1
        index = int(tree.outcomes[last].branches[branch])
    index = add_node(tree, parent)
    outcome = tree.outcomes[index]
    outcome.fingerprint, outcome.key = fingerprint, key
    outcome.branches[0] = outcome.branches[1] = NONE
    if last == NONE:
        node_at(tree, parent).first_child = index
    else:
        tree.outcomes[last].branches[branch] = index
    return index
