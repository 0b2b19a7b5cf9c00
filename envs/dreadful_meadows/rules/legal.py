"""Which moves are legal, and how actions are numbered."""

from ...compiler.bits import (
    Bits,
    divide,
    high_word,
    low_word,
    members,
    minus,
    nothing,
    plus,
    shift_down,
    some,
)
from ...compiler.jit import inline, rule
from ...compiler.memory import clear
from ...engine.core import WORD, State, allow
from ..state import (
    BONUS,
    BUY,
    BUYING,
    CANDY,
    CARD,
    CHOOSING_BONUS,
    CHOOSING_CANDY,
    EMPTY,
    END_ACTION,
    FEED,
    FEEDING,
    FIRST_BONUS,
    FIRST_BUY,
    FIRST_CANDY,
    FIRST_CARD,
    FIRST_FEED,
    GUMMY,
    HARVESTER,
    JACK,
    KINDS,
    MARKET_SPACES,
    PAY,
    PAYING,
    PLACE,
    PLACING,
    RETRIEVE,
    SENDING_SPRITE,
    SKIP_ACTION,
    SPRITE,
    TURN,
    WITHHOLD,
)
from .meadow import Meadow, harvester_sites, sprite_room
from .table import cards_taking, feedable, price, wanted_kinds


@inline
def first_action(s: State, verb: int) -> int:
    """The first action of a verb that names a Patch or a cell."""
    return FIRST_FEED + (verb - FEED) * len(s.settled)


@inline
def decode(s: State, action: int) -> tuple[int, int]:
    """An action's verb, and the Patch, cell, card, kind or Market space that it names."""
    if action >= FIRST_FEED:
        verb = min(FEED + divide(action - FIRST_FEED, len(s.settled))[0], PLACE)
        return verb, action - first_action(s, verb)
    if action >= FIRST_CARD:
        return CARD, action - FIRST_CARD
    if action >= FIRST_CANDY:
        return CANDY, action - FIRST_CANDY + GUMMY
    if action >= FIRST_BONUS:
        return BONUS, action - FIRST_BONUS + GUMMY
    if action >= FIRST_BUY:
        return BUY, action - FIRST_BUY
    return action, 0  # END and SKIP are their own actions


@inline
def _allow_patches(s: State, verb: int, patches: Bits) -> None:
    allow(s, first_action(s, verb), low_word(patches))
    allow(s, first_action(s, verb) + WORD, high_word(patches))


@inline
def _allow_cells(s: State, m: Meadow) -> None:
    for skipped in range(0, len(m.cell_x), WORD):
        if m.cells > skipped:
            cells = min(m.cells - skipped, WORD)
            allow(s, first_action(s, PLACE) + skipped, shift_down(-1, WORD - cells))


@inline
def _affordable_spaces(s: State, m: Meadow) -> Bits:
    spaces = 0
    for space in range(MARKET_SPACES):
        spaces |= ((s.market[space] != EMPTY) & (s.owed + price(s, m, space) <= m.money)) << space
    return spaces


@inline
def _affordable_sites(s: State, m: Meadow) -> Bits:
    sites = nothing(m.patches)
    for patch in members(harvester_sites(m)):
        if m.around[patch] <= m.money and s.harvesters_left > 0:
            sites = plus(sites, patch)
    return sites


@inline
def bonus_room(s: State, m: Meadow) -> Bits:
    """Where a Pumpkin Pops Bonus can send a Sprite."""
    return minus(sprite_room(m), s.focus)


@inline
def _offer_turn(s: State, m: Meadow) -> None:
    _allow_patches(s, FEED, feedable(s, m))
    _allow_patches(s, RETRIEVE, s.retrievable)
    if s.acted:
        allow(s, END_ACTION, 1)
    else:
        allow(s, FIRST_BUY, _affordable_spaces(s, m))
        _allow_patches(s, HARVESTER, _affordable_sites(s, m))
        _allow_patches(s, SPRITE, sprite_room(m))


@rule
def offer_moves(s: State) -> None:
    m = s.meadows[s.seat]
    clear(s.legal)
    if s.phase == TURN:
        _offer_turn(s, m)
    elif s.phase == FEEDING:
        allow(s, FIRST_CARD, cards_taking(s, m, s.in_hand))
    elif s.phase == BUYING or s.phase == PAYING:
        _allow_patches(s, PAY, m.with_candy)
        if s.phase == BUYING and s.sour != JACK:
            allow(s, FIRST_BUY, _affordable_spaces(s, m))
    elif s.phase == PLACING:
        _allow_cells(s, m)
    elif s.phase == CHOOSING_CANDY:
        allow(s, FIRST_CANDY, wanted_kinds(s, m) >> GUMMY)
    elif s.phase == CHOOSING_BONUS:
        allow(s, FIRST_BONUS, (1 << KINDS) - 1)
    elif s.phase == SENDING_SPRITE:
        _allow_patches(s, SPRITE, bonus_room(s, m))
        allow(s, SKIP_ACTION, int(not some(bonus_room(s, m) & ~m.with_candy)))
    else:
        _allow_patches(s, WITHHOLD, s.fresh)
