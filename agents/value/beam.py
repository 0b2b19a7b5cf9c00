"""One turn of a beam search on the value network, in a game for one whose future is in sight.

The beam is a set of positions at the start of a turn. The search takes the best move that it has not tried,
in any of them or later in the turn, and plays on greedily to the end of that turn. It repeats this until it
has made `width` new positions, and those that ended the turn are the next beam.

Positions that look alike to the network are merged. Beyond that, the beam is kept diverse by niches: the
positions that began the turn with the same score and the same things drawn. Each try lowers the priority of
its niche's other moves, or the beam would fill with small variations on one line, which all meet one luck.
"""

from typing import NamedTuple

import numpy as np

from ...envs.compiler.interrupts import heed_interrupts
from ...envs.compiler.jit import inline, kernel, rule
from ...envs.compiler.memory import assign, clear, record
from ...envs.engine import core
from ...envs.engine.chance import derive
from ...envs.engine.core import RUNNING, TERMINATED, Array, State
from ...envs.engine.game import Game
from ..search.heuristics import turns_played
from . import afterstates, move_queue
from .afterstates import Evaluator
from .network import forget

# In points. They were tuned on validation deals of Sour Solo, where the score is flat around them.
_NICHE_PENALTY = 1.5  # times the logarithm of 1 plus the niche's tries
_DEVIATION_PENALTY = 1.0  # for a move that is not the best of its position
_MARGIN = 6.0  # a move that looks this much worse than the best of its position is never tried
_STALE = 0.05  # a move whose priority has fallen by more than this is queued again

_LONGEST_TURN = 1024  # moves. The try that uses up the width has this much room to finish its turn
_QUEUED_A_POSITION = 24  # the queue's room, in moves
_STEPS_A_LOOK = 4096  # between two looks for Ctrl-C
NO_NODE = -1

NODE = record(
    ("parent", np.int32),  # for a position at the start of a turn, a node of the turn before
    ("action", np.int32),  # that led here
    ("depth", np.int32),  # moves since the start of the turn
    ("niche", np.int32),
)
_TALLY = record(
    ("nodes", np.int64),
    ("ends", np.int64),
    ("queued", np.int64),
    ("made", np.int64),  # new positions in this turn
    ("steps", np.int64),
    ("best_node", np.int64),  # where this turn found a better finished game, or `NO_NODE`
    ("best_action", np.int64),
)


class Beam(NamedTuple):
    """One thread's buffers. Their sizes are proportional to the width."""

    evaluator: Evaluator
    feature_words: Array  # the evaluator's features, eight to an int64
    multipliers: Array  # one for each of those words, to hash them
    states: Array  # the beam, and after it the positions within this turn
    nodes: Array  # one for each of `states`
    ends: Array  # the positions at the start of the next turn
    end_nodes: Array
    queue: Array
    seen: Array  # a hash set of this turn's positions, with 0 for a free slot
    tries: Array  # by niche
    best: Array  # (1,): the last position of the best game so far
    tally: Array  # (1,)
    width: int
    prefers_wins: bool  # a game that is won beats any that is not, such as one that was truncated


def _buffers(game: Game, width: int) -> dict[str, tuple[int, np.dtype[np.generic]]]:
    """The length and the type of each buffer that grows with the width."""
    nodes, slots = 2 * width + _LONGEST_TURN, 1 << (2 * (width + _LONGEST_TURN)).bit_length()
    return {
        "states": (nodes, game.template.dtype),
        "nodes": (nodes, NODE),
        "ends": (width, game.template.dtype),
        "end_nodes": (width, NODE),
        "queue": (_QUEUED_A_POSITION * width + game.num_actions, move_queue.MOVE),
        "seen": (slots, np.dtype(np.int64)),
        "tries": (slots, np.dtype(np.int32)),
    }


def beam_bytes(game: Game, width: int) -> int:
    return sum(length * dtype.itemsize for length, dtype in _buffers(game, width).values())


def new_beam(game: Game, evaluator: Evaluator, width: int, prefers_wins: bool) -> Beam:
    words = evaluator.activations["features"][0].view(np.int64)
    return Beam(
        evaluator,
        words,
        multipliers=np.empty_like(words),
        **{name: np.zeros(*size) for name, size in _buffers(game, width).items()},
        best=game.template.copy(),
        tally=np.zeros(1, _TALLY),
        width=width,
        prefers_wins=prefers_wins,
    )


@inline
def _features_hash(beam: Beam) -> int:
    total = 0
    for i in range(len(beam.feature_words)):
        word = beam.feature_words[i]
        total += (word ^ word >> 32) * beam.multipliers[i]
    return total


@inline
def _niche(beam: Beam, s: State) -> int:
    """A hash of the score, the draws, and the features that no move changes, such as what the pile holds."""
    activations = beam.evaluator.activations[0]
    clear(activations.features)
    afterstates.describe_position(s, activations)
    return derive(derive(_features_hash(beam), core.draws(s)), s.scores[0]) & (len(beam.tries) - 1)


@rule
def _is_new(beam: Beam, s: State, action: int, after: State, depth: int) -> bool:
    """Note the position after a move, and tell whether it is the first of this turn to look as it does.

    A move shares its features with the small choice that follows it, so the depth tells the two apart.
    """
    activations = beam.evaluator.activations[0]
    afterstates.describe_position(s, activations)
    activations.follow_up = 0
    afterstates.describe(s, action, beam.evaluator.scratch[0], activations)
    key = derive(derive(derive(_features_hash(beam), core.draws(after)), int(activations.leads[0])), depth)
    slot = key & (len(beam.seen) - 1)
    while beam.seen[slot] != 0 and beam.seen[slot] != key | 1:
        slot = (slot + 1) & (len(beam.seen) - 1)
    is_new = beam.seen[slot] == 0
    beam.seen[slot] = key | 1
    return bool(is_new)


@inline
def _queue(beam: Beam, priority: float, value: float, node: int, action: int) -> None:
    tally = beam.tally[0]
    tally.queued = move_queue.push(beam.queue, tally.queued, priority, value, node, action)


@inline
def _count_step(beam: Beam) -> None:
    beam.tally[0].steps += 1
    heed_interrupts(beam.tally[0].steps, _STEPS_A_LOOK)


@rule
def _expand(beam: Beam, node: int) -> int:
    """Weigh a position's moves, queue all but the best, and return that one's place in the evaluator."""
    evaluator, s = beam.evaluator, beam.states[node]
    _count_step(beam)
    candidates = afterstates.list_candidates(s, evaluator.actions)
    if candidates == 1 and beam.nodes[node].depth > 0:  # it is played at once, so it needs no value
        return 0
    best = afterstates.weigh_again(evaluator, s, candidates)
    for place in range(candidates):
        if place != best and evaluator.values[place] > evaluator.values[best] - _MARGIN:
            value = evaluator.values[place] - _DEVIATION_PENALTY
            _queue(beam, value, value, node, evaluator.actions[place])
    return best


@inline
def _is_better(beam: Beam, s: State) -> bool:
    best = beam.best[0]
    if beam.prefers_wins and s.winners != best.winners:
        return bool(s.winners != 0)
    if s.scores[0] != best.scores[0]:
        return bool(s.scores[0] > best.scores[0])
    return bool(s.status == TERMINATED and best.status != TERMINATED)


@rule
def _try(beam: Beam, node: int, action: int) -> None:
    """Play a move, and the best ones after it, until the turn ends or a position is not new."""
    tally = beam.tally[0]
    while tally.nodes < len(beam.states) and tally.made < beam.width + _LONGEST_TURN:
        s, after = beam.states[node], beam.states[tally.nodes]
        assign(after, s)
        core.play(after, action)
        if after.status != RUNNING:
            tally.made += 1
            if _is_better(beam, after):
                assign(beam.best[0], after)
                tally.best_node, tally.best_action = node, action
            return
        depth = beam.nodes[node].depth + 1 if turns_played(after) == turns_played(s) else 0
        if not _is_new(beam, s, action, after, depth):
            return
        tally.made += 1
        new = beam.nodes[tally.nodes] if depth > 0 else beam.end_nodes[tally.ends]
        new.parent, new.action, new.depth, new.niche = node, action, depth, beam.nodes[node].niche
        if depth == 0:
            assign(beam.ends[tally.ends], after)
            tally.ends += 1
            return
        node, tally.nodes = tally.nodes, tally.nodes + 1
        action = beam.evaluator.actions[_expand(beam, node)]


@kernel
def search_turn(beam: Beam, count: int) -> None:
    """Search a turn from the first `count` of `beam.ends`, and leave the next turn's positions there."""
    tally, evaluator = beam.tally[0], beam.evaluator
    tally.nodes, tally.ends, tally.queued, tally.made, tally.best_node = count, 0, 0, 0, NO_NODE
    clear(beam.seen)
    clear(beam.tries)
    forget(evaluator.activations[0])
    for i in range(len(beam.multipliers)):
        beam.multipliers[i] = derive(0, i) | 1
    for node in range(count):
        beam.states[node], beam.nodes[node] = beam.ends[node], beam.end_nodes[node]
        beam.nodes[node].niche = _niche(beam, beam.states[node])
        best = _expand(beam, node)
        _queue(beam, evaluator.values[best], evaluator.values[best], node, evaluator.actions[best])
    while tally.queued > 0 and tally.made < beam.width:
        _count_step(beam)
        top = beam.queue[0]
        queued_at, value, node, action = top.priority, top.value, top.node, top.action
        tally.queued = move_queue.pop(beam.queue, tally.queued)
        niche = beam.nodes[node].niche
        priority = np.float32(value - _NICHE_PENALTY * np.log(1.0 + beam.tries[niche]))
        if priority < queued_at - _STALE:
            _queue(beam, float(priority), value, node, action)
        else:
            beam.tries[niche] += 1
            _try(beam, node, action)
