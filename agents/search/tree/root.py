"""What is special about the root: its noise, sequential halving, and the search's answer."""

import math
from typing import NamedTuple

from ....envs.compiler.jit import inline, kernel, rule
from ....envs.engine import core
from ....envs.engine.chance import derive, uniform
from ....envs.engine.core import Array
from .nodes import ROOT, SOLVED, Forest, Node, Tree, add_child, node_at, note_use, set_priors, tree_at
from .selection import completion, sigma, start_range

_TINY = 1e-300
_NOISE_STREAM = -1  # of a tree's key. The streams from 0 up are its futures
_CONCENTRATION = 10.0  # the Dirichlet's alpha is this over the number of legal moves


class SearchResult(NamedTuple):
    """What `tree_search` found, as numpy arrays with one row per game.

    Values are returns still to come, in units of the game's reward. The row of a finished game is all zeros,
    except that its `action_values` are NaN.

    Attributes:
        actions: int64, `(games,)`. The action to play.
        policy: float32, `(games, actions)`. The target for training a policy. It is the improved policy with
            `"gumbel"`, and each action's share of the visits with `"puct"`.
        visits: int64, `(games, actions)`. The visit counts, which add up to `simulations`.
        values: float32, `(games, players)`. Each seat's value at the root under `policy`, with the seat to
            move first and the others in turn order.
        action_values: float32, `(games, actions)`. Each action's value to the seat to move, or NaN if it was
            not visited.
    """

    actions: Array  # (games,)
    policy: Array  # (games, actions): the target for training a policy
    visits: Array  # (games, actions): they add up to `simulations`
    values: Array  # (games, players): the return to come under `policy`, the mover's first
    action_values: Array  # (games, actions): the mover's return to come after each, or NaN if not visited


@inline
def _exponential(bits: int) -> float:
    return -math.log(1 - uniform(bits)) + _TINY


@rule
def _gamma(shape: float, key: int) -> float:
    """Marsaglia and Tsang's method. numba's own sampler keeps a generator, so it would follow the batch."""
    d = shape + 1 - 1 / 3
    boost = math.exp(-_exponential(derive(key, 0)) / shape)  # from `shape + 1` down to `shape`
    while True:
        key = derive(key, 1)
        normal = math.sqrt(2 * _exponential(derive(key, 2))) * math.cos(math.tau * uniform(derive(key, 3)))
        v = (1 + normal / math.sqrt(9 * d)) ** 3
        if v > 0 and -_exponential(derive(key, 4)) < normal**2 / 2 + d * (1 - v + math.log(v)):
            return d * v * boost


@inline
def _candidate(tree: Tree, place: int) -> Node:
    return node_at(tree, tree.candidates[place].node)


@inline
def _noise_key(tree: Tree, child: Node) -> int:
    return derive(derive(tree.head.key, _NOISE_STREAM), child.action)


@inline
def _add_dirichlet_noise(tree: Tree) -> None:
    count, total = tree.head.root_moves, 0.0
    for place in range(count):
        drawn = _gamma(_CONCENTRATION / count, _noise_key(tree, _candidate(tree, place)))
        tree.candidates[place].perturbed = drawn
        total += drawn
    for place in range(count):
        child = _candidate(tree, place)
        child.prior += tree.settings.noise * (tree.candidates[place].perturbed / total - child.prior)


@rule
def _sort(candidates: Array, count: int) -> None:
    """The first `count` of them, by falling score."""
    for place in range(1, count):
        while place > 0 and candidates[place].score > candidates[place - 1].score:
            one, other = candidates[place], candidates[place - 1]
            one.perturbed, other.perturbed = other.perturbed, one.perturbed
            one.score, other.score = other.score, one.score
            one.node, other.node = other.node, one.node
            place -= 1


@inline
def _start_round(tree: Tree, survivors: int) -> None:
    head = tree.head
    share = min(tree.settings.simulations // (head.rounds * survivors), head.left // survivors)
    head.survivors, head.goal, head.turn = survivors, head.goal + max(share, 1), 0


@inline
def _draw_candidates(tree: Tree) -> None:
    """The Gumbel-top-k trick, which samples moves from the prior without replacement."""
    count = tree.head.root_moves
    for place in range(count):
        child, candidate = _candidate(tree, place), tree.candidates[place]
        gumbel = -math.log(_exponential(_noise_key(tree, child)))
        candidate.score = candidate.perturbed = math.log(child.prior) + tree.settings.noise * gumbel
    _sort(tree.candidates, count)
    considered = min(count, tree.settings.considered)
    tree.head.rounds = max(math.ceil(math.log2(considered)), 1)
    _start_round(tree, considered)


@rule
def _rank_survivors(tree: Tree) -> None:
    root = node_at(tree, ROOT)
    completed = completion(tree, root)
    for place in range(tree.head.survivors):
        candidate = tree.candidates[place]
        candidate.score = candidate.perturbed + sigma(root, _candidate(tree, place), completed)
    _sort(tree.candidates, tree.head.survivors)


@inline
def by_halving(tree: Tree) -> int:
    """The root's child to visit. Each gets all its visits of a round at once, which keeps it in the cache."""
    head = tree.head
    head.turn += _candidate(tree, head.turn).visits == head.goal
    if head.turn == head.survivors:
        _rank_survivors(tree)
        _start_round(tree, max(head.survivors // 2, min(head.survivors, 2)))
    note_use(tree, tree.candidates[head.turn].node)
    return int(tree.candidates[head.turn].node)


@inline
def judge(tree: Tree, node: Node, logits: Array, values: Array) -> None:
    """Take the network's answer for a node, which so far holds only the rewards on the way to it."""
    set_priors(tree, node, logits)
    for place in range(len(values)):
        node.values[core.seat_after(node.seat, place, len(values))] += values[place]
    node.estimate = node.values[node.seat]


@kernel
def open_roots(start: int, stop: int, forest: Forest, logits: Array, values: Array) -> None:
    """Judge each root, and give all its moves their nodes."""
    for game in range(start, stop):
        tree = tree_at(forest, game)
        if tree.head.left == 0:
            continue
        root = node_at(tree, ROOT)
        judge(tree, root, logits[game], values[game])
        root.visits, tree.head.root_moves = 1, root.untried_count
        start_range(tree, root)
        for place in range(tree.head.root_moves):
            tree.candidates[place].node = add_child(tree, ROOT)
        if tree.settings.gumbel:
            _draw_candidates(tree)
        elif tree.settings.noise > 0:
            _add_dirichlet_noise(tree)


@inline
def _choice(tree: Tree) -> int:
    """The best of the most visited moves, unless it is solved and another is proved to give more."""
    seat, count, gumbel = node_at(tree, ROOT).seat, tree.head.root_moves, tree.settings.gumbel
    if gumbel:
        _rank_survivors(tree)  # so the first of equals is the best
    best = _candidate(tree, 0)
    for place in range(1, count):
        child = _candidate(tree, place)
        better = not gumbel and child.values[seat] > best.values[seat]
        if child.visits > best.visits or (child.visits == best.visits and better):
            best = child
    for place in range(count):
        child = _candidate(tree, place)
        if child.kind == best.kind == SOLVED and child.values[seat] > best.values[seat]:
            best = child
    return int(best.action)


@inline
def _write_policy(tree: Tree, policy: Array) -> None:
    """Gumbel's improved policy, or the shares of the visits."""
    root, total = node_at(tree, ROOT), 0.0
    completed = completion(tree, root)
    for place in range(tree.head.root_moves):
        child = _candidate(tree, place)
        improved = child.prior * math.exp(sigma(root, child, completed))
        policy[child.action] = improved if tree.settings.gumbel else child.visits
        total += policy[child.action]
    for place in range(tree.head.root_moves):
        policy[_candidate(tree, place).action] /= total


@kernel
def read_roots(start: int, stop: int, forest: Forest, result: SearchResult) -> None:
    players = result.values.shape[1]
    for game in range(start, stop):
        tree = tree_at(forest, game)
        if tree.head.size == 0:
            continue
        root, weights = node_at(tree, ROOT), 0.0
        result.actions[game] = _choice(tree)
        _write_policy(tree, result.policy[game])
        for place in range(tree.head.root_moves):
            child = _candidate(tree, place)
            if child.visits > 0:
                result.visits[game, child.action] = child.visits
                result.action_values[game, child.action] = child.values[root.seat]
                weight = result.policy[game, child.action] + _TINY  # the policy may prefer an unvisited move
                weights += weight
                for later in range(players):
                    value = child.values[core.seat_after(root.seat, later, players)]
                    result.values[game, later] += (value - result.values[game, later]) * (weight / weights)
