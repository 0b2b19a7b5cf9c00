"""The turns of the Sour Solo opponent. Her abilities stand beside the rules that they bend."""

from ...compiler.jit import inline, rule
from ...engine.core import State
from ...engine.events import report
from ..events import FROM_BAG, SourCard, SourExtraTurn, SourPatch, SourReturned, SourTook
from ..state import EMPTY, GUMMY, MARKET_SPACES, NINA, NOT_TRIGGERED, TREE, WORTHS
from .table import draw_card, draw_patch, end_trigger, refill_market

_BAG_VP, _LEFTMOST_VP, _RIGHTMOST_VP = WORTHS  # her card's worth says where she takes a Patch


@inline
def _return_set(s: State) -> bool:
    for kind in range(GUMMY, TREE + 1):
        if s.sour_stacks[kind] == s.sour_set:
            s.sour_stacks[kind] = 0
            s.harvesters_left -= 1
            report(s, SourReturned(kind, s.harvesters_left))
            return True
    return False


@inline
def _gain_patch(s: State) -> None:
    """She moves only while the Bag holds Patches, so the Market is full."""
    card = draw_card(s)
    vp = s.card_vp[card]
    report(s, SourCard(card + 1, vp))
    space = FROM_BAG if vp == _BAG_VP else 0 if vp == _LEFTMOST_VP else MARKET_SPACES - 1
    if space == FROM_BAG:
        kind = draw_patch(s)
        report(s, SourPatch(kind))
    else:
        kind = s.market[space]
        s.market[space] = EMPTY
    s.sour_stacks[kind] += 1
    report(s, SourTook(kind, vp, space, s.sour_stacks[kind]))
    if space != FROM_BAG:
        refill_market(s)


@rule
def take_turns(s: State) -> None:
    """Her turn, and Sour Nina's extra turns. She stops as soon as she triggers the end."""
    taken, turns = 0, 1 + (s.sour == NINA and s.bought_harvester)
    while taken < turns and end_trigger(s) == NOT_TRIGGERED:
        if taken > 0:
            report(s, SourExtraTurn(taken > 1 or not s.bought_harvester))
        taken += 1
        if _return_set(s):
            turns += s.sour == NINA and s.sour_nina_chains
        else:
            _gain_patch(s)
