"""Carry a leaf's values up to the root.

A node's values are the mean over its visits, as in the papers, until the end of the game comes into
reach. Then exact values replace means, as in MCTS-Solver, and no visit is spent on what is known.
"""

from ....envs.compiler.jit import inline, rule
from ....envs.engine.core import MAX_SEATS
from .nodes import CHANCE, DECISION, NONE, ROOT, SOLVED, Node, Tree, node_at
from .selection import widen_range
from .settings import Returns


@inline
def _values(node: Node) -> Returns:
    return 1.0 * node.values[0], 1.0 * node.values[1], 1.0 * node.values[2], 1.0 * node.values[3]


@inline
def _towards(old: Returns, new: Returns, share: float) -> Returns:
    return (
        old[0] + (new[0] - old[0]) * share,
        old[1] + (new[1] - old[1]) * share,
        old[2] + (new[2] - old[2]) * share,
        old[3] + (new[3] - old[3]) * share,
    )


@inline
def _store(node: Node, values: Returns) -> None:
    for seat in range(MAX_SEATS):
        node.values[seat] = values[seat]


@inline
def _retire(tree: Tree, node: Node, solved: int) -> None:
    """Take a solved child off its parent's list."""
    child = node_at(tree, solved)
    if node.first_child == solved:
        node.first_child = child.next_sibling
    else:
        elder = tree.nodes[node.first_child]
        while elder.next_sibling != solved:
            elder = tree.nodes[elder.next_sibling]
        elder.next_sibling = child.next_sibling
    if node.best_solved == NONE or child.values[node.seat] > tree.nodes[node.best_solved].values[node.seat]:
        node.best_solved = solved


@inline
def _open_values(tree: Tree, node: Node) -> Returns:
    """The mean over the visits to the children that are not solved. With none, the node's own values."""
    mean, visits, index = _values(node), 0, node.first_child
    while index != NONE:
        child = tree.nodes[index]
        visits += child.visits
        mean, index = _towards(mean, _values(child), child.visits / visits), child.next_sibling
    return mean


@rule
def _with_solved(tree: Tree, node: Node) -> Returns:
    """The mover gets at least what its best solved move gives."""
    exact = _values(tree.nodes[node.best_solved])
    nothing_open = node.first_child == NONE and node.untried_count == 0
    if nothing_open or exact[node.seat] >= tree.settings.ceiling:
        node.kind = SOLVED
        return exact
    others = _open_values(tree, node)
    return others if others[node.seat] > exact[node.seat] else exact


@inline
def back_up(tree: Tree, index: int) -> None:
    node = node_at(tree, index)
    node.visits += 1
    sample, uncertain = _values(node), False
    if not tree.settings.gumbel:
        widen_range(tree, node)
    while index != ROOT:
        child, index, solved = index, int(node.parent), node.kind == SOLVED
        node = node_at(tree, index)
        node.visits += 1
        node.uncertain = uncertain = uncertain | node.uncertain | (node.kind == CHANCE)
        if solved and node.kind == DECISION and index != ROOT:  # the root's visits are the search's answer
            _retire(tree, node, child)
        old = _values(node)
        if node.best_solved == NONE:
            _store(node, _towards(old, sample, 1 / node.visits))
        else:
            _store(node, _with_solved(tree, node))
            # The sample that would have moved a mean this far. It corrects the earlier visits above.
            sample = _towards(old, _values(node), node.visits)
