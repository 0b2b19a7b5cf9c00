"""How long a game of Meadows has still to run."""

from ...envs.compiler.jit import inline
from ...envs.dreadful_meadows.rules.table import bag_left, end_trigger, pile_left
from ...envs.dreadful_meadows.state import EMPTY, GUMMY, NINA, NOT_TRIGGERED, STATES, TREE
from ...envs.engine.core import State
from ..value import afterstates

# For each Patch of a set, about so many lie in the Sour opponent's other stacks when she ends the game.
_STRAY_PATCHES = 2


@afterstates.is_last_turn.implement(*STATES)
@inline
def is_last_turn(s: State) -> bool:
    """Whether a solo game is sure to end with this turn."""
    gaps = 0
    for kind in s.market:
        gaps += kind == EMPTY
    triggered = s.trigger != NOT_TRIGGERED or end_trigger(s) != NOT_TRIGGERED or bag_left(s) <= gaps
    return bool(s.players == 1 and (triggered or s.turns + 1 == s.max_turns))


@inline
def sour_has_a_set(s: State) -> bool:
    full = False
    for kind in range(GUMMY, TREE + 1):
        full |= s.sour_stacks[kind] == s.sour_set
    return full


@inline
def likely_turns(s: State) -> int:
    """About how many turns the mover has after this one, until the pile, Bag or Harvesters run out."""
    if is_last_turn(s) or s.trigger != NOT_TRIGGERED or end_trigger(s) != NOT_TRIGGERED:
        return 0
    if s.players > 1:
        return int(min(pile_left(s), bag_left(s), 4 * s.harvesters_left) // s.players)
    held, tallest = 0, 0
    for kind in range(GUMMY, TREE + 1):
        held, tallest = held + s.sour_stacks[kind], max(tallest, s.sour_stacks[kind])
    sets = s.harvesters_left - 1
    lacking = max(sets * s.sour_set + _STRAY_PATCHES * (s.sour_set - 1) - held, 2 * (s.sour_set - tallest))
    if sets <= 1 and tallest >= s.sour_set:  # she already holds her last set
        lacking = 0
    returns = 0 if s.sour == NINA and s.sour_nina_chains else sets  # turns that she spends on returning sets
    by_cards = min(pile_left(s), bag_left(s)) + sour_has_a_set(s) * (returns > 0)
    return int(max(min(lacking + returns, by_cards), 1))
