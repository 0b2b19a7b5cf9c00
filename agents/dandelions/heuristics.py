"""Rules of thumb for Dandelions. Games are short, so random playouts serve well."""

from ...envs import core
from ...envs.compiler.jit import inline
from ...envs.core import Array, State
from ...envs.dandelions.state import STATE
from .. import knowledge
from ..tree import Style

SIMULATIONS = 2000
STYLE = Style(exploration=0.6, widening=float(10**3))  # every move gets a try
WORTH_SCALE, WORTH_UNIT = 1.0, "win share"


@knowledge.hunch.implement(STATE)
@inline
def hunch(s: State, bits: int) -> int:
    return core.random_action(s, bits)


@knowledge.estimate.implement(STATE)
@inline
def estimate(s: State, seat: int) -> float:
    return float(s.scores[seat])


@knowledge.play_ahead.implement(STATE)
@inline
def play_ahead(s: State, key: int, worth: Array) -> None:
    core.play_randomly(s, key)
    for seat in range(s.players):
        worth[seat] = core.win_share(s, seat)


@knowledge.turns_played.implement(STATE)
@inline
def turns_played(s: State) -> int:
    return int(s.moves)
