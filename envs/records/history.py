"""A run of one game's positions, from a single compiled call."""

from ..compiler.jit import kernel
from ..engine import core
from ..engine.core import Array


@kernel
def play_through(history: Array, actions: Array) -> int:
    """Fill `history[1:]` by playing `actions` from `history[0]`. Return how many of them were legal."""
    for played in range(len(actions)):
        if not core.is_legal(history[played], actions[played]):
            return played
        history[played + 1] = history[played]
        core.play(history[played + 1], actions[played])
    return len(actions)
