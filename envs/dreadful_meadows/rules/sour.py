"""The turns of the Sour Solo opponent. Her abilities stand beside the rules that they bend."""

from ...compiler.jit import inline, rule
from ...engine.core import State
from ..state import EMPTY, GUMMY, MARKET_SPACES, NINA, NOT_TRIGGERED, TREE, WORTHS
from .table import draw_card, draw_patch, end_trigger, refill_market

FROM_BAG, LEFTMOST, RIGHTMOST = WORTHS


@inline
def _return_set(s: State) -> bool:
    for kind in range(GUMMY, TREE + 1):
        if s.sour_stacks[kind] == s.sour_set:
            s.sour_stacks[kind] = 0
            s.harvesters_left -= 1
            return True
    return False


@inline
def _gain_patch(s: State) -> None:
    """She moves only while the Bag holds Patches, so the Market is full."""
    vp = s.card_vp[draw_card(s)]
    if vp == FROM_BAG:
        s.sour_stacks[draw_patch(s)] += 1
    else:
        space = 0 if vp == LEFTMOST else MARKET_SPACES - 1
        s.sour_stacks[s.market[space]] += 1
        s.market[space] = EMPTY
        refill_market(s)


@rule
def take_turns(s: State) -> None:
    """Her turn, and Sour Nina's extra turns. She stops as soon as she triggers the end."""
    turns = 1 + (s.sour == NINA and s.bought_harvester)
    while turns > 0 and end_trigger(s) == NOT_TRIGGERED:
        turns -= 1
        if _return_set(s):
            turns += s.sour == NINA and s.sour_nina_chains
        else:
            _gain_patch(s)
