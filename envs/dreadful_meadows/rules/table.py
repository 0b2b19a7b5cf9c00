"""What the players share: the Bag, the Market and the Concoction cards."""

from ...compiler.bits import Bits, minus, nothing, plus
from ...compiler.jit import inline, rule
from ...engine.core import State
from ...engine.events import report
from ..events import Refilled, Slid
from ..state import (
    CARDS,
    EMPTY,
    EMPTY_BAG,
    EMPTY_PILE,
    GUMMY,
    JACK,
    LAST_HARVESTER,
    LEAF,
    MARKET_SPACES,
    NOT_TRIGGERED,
    TREE,
    UNSET,
)
from .meadow import Meadow


@inline
def bag_left(s: State) -> int:
    return int(s.bag_end - s.bag_next)


@inline
def pile_left(s: State) -> int:
    return int(CARDS - s.pile_next)


@inline
def draw_patch(s: State) -> int:
    """The next Patch from the Bag, or EMPTY."""
    if bag_left(s) == 0:
        return EMPTY
    kind = s.bag[s.bag_next]
    s.bag_next += 1
    s.bag_counts[kind] -= 1
    return int(kind)


@inline
def draw_card(s: State) -> int:
    card = s.pile[s.pile_next]
    s.pile_next += 1
    s.unseen_cards = minus(s.unseen_cards, card)
    return int(card)


@rule
def refill_market(s: State) -> None:
    """Slide the Patches to the right, then fill the empty spaces from right to left."""
    gap, slid = MARKET_SPACES - 1, 0
    for space in range(MARKET_SPACES - 1, -1, -1):
        kind = s.market[space]
        s.market[gap] = kind
        slid += kind != EMPTY and gap != space
        gap -= kind != EMPTY
    if slid > 0:
        report(s, Slid(slid))
    for space in range(gap, -1, -1):
        s.market[space] = draw_patch(s)
        if s.market[space] != EMPTY:
            report(s, Refilled(s.market[space], space))


@inline
def surcharge(space: int) -> int:
    return MARKET_SPACES - 1 - space


@inline
def price(s: State, m: Meadow, space: int) -> int:
    return int(s.market[space] + (0 if m.confectioner == JACK else surcharge(space)))


@inline
def end_trigger(s: State) -> int:
    if s.harvesters_left <= 1:
        return LAST_HARVESTER
    if bag_left(s) == 0:
        return EMPTY_BAG
    return EMPTY_PILE if pile_left(s) == 0 else NOT_TRIGGERED


@inline
def card_penalty(s: State, card: int) -> int:
    if s.sour != LEAF:
        return 0
    return int(s.card_vp[card] if s.sour_leaf_penalty == UNSET else s.sour_leaf_penalty)


@inline
def _count_wanted(s: State, m: Meadow, card: int, sign: int) -> None:
    for kind in range(GUMMY, TREE + 1):
        m.wanted[kind] += sign * s.card_lacks[kind, card]


@inline
def take_card(s: State, m: Meadow) -> int:
    card = draw_card(s)
    m.open_cards = plus(m.open_cards, card)
    m.penalty += card_penalty(s, card)
    _count_wanted(s, m, card, +1)
    return card


@inline
def cards_taking(s: State, m: Meadow, kind: int) -> Bits:
    return m.open_cards & s.takers[kind]


@inline
def wanted_kinds(s: State, m: Meadow) -> Bits:
    """The kinds of Candy that an open card takes."""
    kinds = 0
    for kind in range(GUMMY, TREE + 1):
        kinds |= (cards_taking(s, m, kind) != 0) << kind
    return kinds


@inline
def feedable(s: State, m: Meadow) -> Bits:
    """The Patches that hold Candy which an open card takes."""
    wanted = nothing(m.patches)
    for kind in range(GUMMY, TREE + 1):
        wanted |= m.of_kind[kind] if cards_taking(s, m, kind) != 0 else nothing(wanted)
    return wanted & m.with_candy


@inline
def fill_card(s: State, m: Meadow, card: int, kind: int) -> None:
    asked_for = s.card_lacks[kind, card] > 0
    s.card_lacks[kind, card] -= asked_for
    m.wanted[kind] -= asked_for
    if kind != TREE and s.card_lacks[kind, card] == 0:
        s.takers[kind] = minus(s.takers[kind], card)
    s.card_left[card] -= 1
    if s.card_left[card] == 0:
        m.open_cards = minus(m.open_cards, card)
        m.done_cards = plus(m.done_cards, card)
        m.card_points += s.card_vp[card]
        m.penalty -= card_penalty(s, card)
        _count_wanted(s, m, card, -1)
