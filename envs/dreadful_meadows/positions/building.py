"""Build a state from a position that has been checked, by the rules' own steps."""

from ...compiler.bits import plus
from ...compiler.jit import kernel
from ...engine import core
from ...engine.core import RUNNING, Array
from ..rules.dealing import sort_unseen
from ..rules.legal import offer_moves
from ..rules.meadow import add_candy, add_harvester, add_patch, add_sprites, free_cell, score
from ..rules.table import draw_card, fill_card, price, take_card
from ..state import EMPTY, GUMMY, LEAF, MARKET_SPACES, SPRITES, TREE, UNSET

_SEAT, _X, _Y, _KIND, _CANDY, _SPRITES, _HARVESTER = range(7)


@kernel
def lay_out(states: Array, patches: Array, owners: Array, held: Array) -> None:
    """Place the Patches, a row each, and draw the pile's top cards for their owners, with the Candy held."""
    s = states[0]
    for seat in range(s.players):
        s.meadows[seat].supply = SPRITES
    for row in patches:
        m = s.meadows[row[_SEAT]]
        patch = add_patch(m, free_cell(m, row[_X], row[_Y]), row[_KIND])
        add_candy(m, patch, row[_CANDY])
        add_sprites(m, patch, row[_SPRITES])
        if row[_HARVESTER]:
            add_harvester(m, patch)
    if s.sour == LEAF:
        s.takers[TREE] = 0
    for place in range(len(owners)):
        if owners[place] == UNSET:
            draw_card(s)
            continue
        m = s.meadows[owners[place]]
        card = take_card(s, m)
        for kind in range(GUMMY, TREE + 1):
            for _ in range(held[place, kind]):
                fill_card(s, m, card, kind)
    for seat in range(s.players):
        s.scores[seat] = score(s.meadows[seat])
    sort_unseen(s)


@kernel
def purchase_price(states: Array) -> int:
    """What the waiting Patches cost. They came from the rightmost gaps, as any older gap is on the left."""
    s = states[0]
    total = bought = 0
    for space in range(MARKET_SPACES - 1, -1, -1):
        if s.market[space] == EMPTY and s.waiting[bought] != EMPTY:
            total += s.waiting[bought] + price(s, s.meadows[s.seat], space)  # a gap's price is its surcharge
            bought += 1
    return total


@kernel
def resume(states: Array, grown: Array, status: int) -> None:
    s = states[0]
    for patch in grown:
        s.fresh = plus(s.fresh, patch)
    for patch in range(len(s.settled)):
        if s.settled[patch] > 0 and (s.retrieved or not s.acted):
            s.retrievable = plus(s.retrievable, patch)
    if status == RUNNING:
        offer_moves(s)
    else:
        core.finish(s, status)
