"""The moves that a beam search has yet to try: a binary max-heap in an array whose size the caller keeps."""

import numpy as np

from ...envs.compiler.jit import inline
from ...envs.compiler.memory import record
from ...envs.engine.core import Array

MOVE = record(
    ("priority", np.float32),  # the value, less the penalties that were known when it was queued
    ("value", np.float32),
    ("node", np.int32),  # the position that it is played in
    ("action", np.int32),
)


@inline
def push(heap: Array, size: int, priority: float, value: float, node: int, action: int) -> int:
    """Add a move, and return the new size. A full heap drops it."""
    if size == len(heap):
        return size
    place = size
    while place > 0 and heap[(place - 1) >> 1].priority < priority:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    move = heap[place]
    move.priority, move.value, move.node, move.action = priority, value, node, action
    return size + 1


@inline
def pop(heap: Array, size: int) -> int:
    """Remove `heap[0]`, which has the highest priority, and return the new size."""
    last, place = size - 1, 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        child += child + 1 < last and heap[child + 1].priority > heap[child].priority
        if heap[child].priority <= heap[last].priority:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = heap[last]
    return last
