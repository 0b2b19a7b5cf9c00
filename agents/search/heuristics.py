"""The heuristics of a game that declares none: random rollouts to the end, and the score as it stands.

A game's own module gives the same constants, and implements any of these hooks.
"""

from ...envs.compiler.jit import inline, optional_hook
from ...envs.engine import core
from ...envs.engine.core import Array, State

SIMULATIONS = 2000
EXPLORATION, WIDENING = 0.6, 1000.0  # every move gets a try
VALUE_SCALE, VALUE_UNIT = 1.0, "win share"


@optional_hook
def rollout_policy(s: State, bits: int) -> int:
    """A legal action that is quick to find. `bits` are random."""
    return core.random_action(s, bits)


@optional_hook
def estimate(s: State, seat: int) -> float:
    """A rough forecast of a seat's final points. It is exact once the game is over."""
    return float(s.scores[seat])


@optional_hook
def rollout(s: State, key: int, values: Array) -> None:
    """Play on quickly, then write how good the position is for each seat, on a scale of about 1."""
    core.play_randomly(s, key)
    for seat in range(s.players):
        values[seat] = core.win_share(s, seat)


@optional_hook
def turns_played(s: State) -> int:
    """Whole turns so far, of all seats. A turn may take several moves."""
    return int(s.moves)


@inline
def estimated_lead(s: State, seat: int) -> float:
    """A seat's estimate, less the mean of its rivals'."""
    lead = estimate(s, seat)
    for rival in range(s.players):
        if rival != seat:
            lead -= estimate(s, rival) / (s.players - 1)
    return lead
