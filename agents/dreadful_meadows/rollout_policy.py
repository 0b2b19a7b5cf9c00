"""A quick way to play Meadows with no look ahead: build early, then turn all Candy into cards."""

from ...envs.compiler.bits import Bits, count, first, has, members, some
from ...envs.compiler.jit import inline, rule
from ...envs.dreadful_meadows.rules.legal import bonus_room, first_action
from ...envs.dreadful_meadows.rules.meadow import (
    Meadow,
    cell_neighbours,
    growth,
    harvester_gain,
    harvester_sites,
    sprite_room,
    worth,
)
from ...envs.dreadful_meadows.rules.table import (
    bag_left,
    cards_taking,
    feedable,
    pile_left,
    price,
    wanted_kinds,
)
from ...envs.dreadful_meadows.state import (
    CHOOSING_BONUS,
    CHOOSING_CANDY,
    END_ACTION,
    FEED,
    FEEDING,
    FIRST_BONUS,
    FIRST_BUY,
    FIRST_CANDY,
    FIRST_CARD,
    GUMMY,
    HARVESTER,
    LEAF,
    MARKET_SPACES,
    NOT_TRIGGERED,
    PAY,
    PHANTOM,
    PLACE,
    PLACING,
    RETRIEVE,
    SENDING_SPRITE,
    SIDES,
    SPRITE,
    STATES,
    TREE,
    TURN,
    UNSET,
    WITHHOLD,
    WITHHOLDING,
)
from ...envs.engine.core import State, is_legal
from ..search import heuristics

LONG_GAME = 24  # turns: more than this changes no plan
BUILDING_TURNS = 12  # with fewer left, a Patch no longer repays its price
FULL_MEADOW = 8
TURNS_A_CARD = 4
ENOUGH_CARDS = 4


@inline
def turns_left(s: State) -> int:
    """About how many more turns each player gets. A round uses up about one card or Patch a player."""
    if s.trigger != NOT_TRIGGERED or s.harvesters_left <= 1:
        return 0
    return int(min(pile_left(s) // s.players, bag_left(s) // s.players, 4 * s.harvesters_left, LONG_GAME))


@inline
def best_card(s: State, cards: Bits) -> int:
    """The card that pays most for each piece that it still needs."""
    best = first(cards)
    for card in members(cards):
        if s.card_vp[card] * s.card_left[best] > s.card_vp[best] * s.card_left[card]:
            best = card
    return best


@inline
def best_candy(s: State, m: Meadow) -> int:
    """Wild Candy if it is allowed; else the dearest kind that the best card lacks."""
    if cards_taking(s, m, TREE) != 0:
        return TREE
    cards = 0
    for kind in range(GUMMY, TREE):
        cards |= cards_taking(s, m, kind)
    card, kind = best_card(s, cards), TREE - 1
    while not has(s.takers[kind], card):
        kind -= 1
    return kind


@inline
def cheapest(m: Meadow, patches: Bits) -> int:
    best = first(patches)
    for patch in members(patches):
        best = patch if m.kind[patch] < m.kind[best] else best
    return best


@inline
def _wants_card(s: State, m: Meadow) -> bool:
    held = count(m.open_cards)
    if s.sour == LEAF:
        return held == 0 and turns_left(s) > 2 * TURNS_A_CARD
    return held < ENOUGH_CARDS


@inline
def _best_sprite(s: State, m: Meadow, room: Bits) -> tuple[int, int]:
    """The Patch where a Sprite does most, and a rough measure of how much."""
    best, most = UNSET, -(1 << 20)
    wanted = wanted_kinds(s, m)
    for patch in members(room):
        grown = growth(m, patch)
        gain = worth(m, grown) + 2 * count(grown) - m.candy[patch] * (m.kind[patch] + 2)
        for kind in range(GUMMY, TREE + 1):
            gain += 3 * count(grown & m.of_kind[kind]) * has(wanted, kind)
        if m.kind[patch] == TREE:
            gain += 6 if _wants_card(s, m) else -8
        if gain > most:
            best, most = patch, gain
    return best, most


@inline
def _best_cell(m: Meadow, kind: int) -> int:
    """Keep the Meadow compact, close in Harvester sites, and join like to like."""
    best, most = 0, 0
    for cell in range(m.cells):
        merit = 0
        for patch in members(cell_neighbours(m, cell)):
            merit += 6 + (m.kind[patch] == kind) + 4 * has(m.harvesters, patch)
            merit += m.sides[patch] * (m.kind[patch] != TREE) * (2 if m.sides[patch] == SIDES - 1 else 1)
        if merit > most:
            best, most = cell, merit
    return best


@inline
def best_payment(s: State, m: Meadow) -> int:
    """The dearest piece that wastes nothing; else the cheapest."""
    best = cheapest(m, m.with_candy)
    for patch in members(m.with_candy):
        best = patch if m.kind[best] < m.kind[patch] <= s.owed else best
    return best


@inline
def _best_purchase(s: State, m: Meadow) -> int:
    """An affordable Patch, by preference of a kind that the Meadow lacks; or UNSET."""
    best, most = UNSET, -(1 << 20)
    for space in range(MARKET_SPACES):
        kind = s.market[space]
        merit = kind - price(s, m, space) + (0 if some(m.of_kind[kind]) else 3)
        if is_legal(s, FIRST_BUY + space) and merit > most:
            best, most = space, merit
    return best


@inline
def _best_site(s: State, m: Meadow) -> int:
    best, most = UNSET, 0
    for patch in members(harvester_sites(m)):
        if is_legal(s, first_action(s, HARVESTER) + patch) and harvester_gain(m, patch) > most:
            best, most = patch, harvester_gain(m, patch)
    return best


@inline
def _next_retrieval(s: State, m: Meadow) -> int:
    """A Sprite to take back, or UNSET. Against Sour Leaf, one stays on a Tree until a card is welcome."""
    sprites = s.retrievable
    if s.sour == LEAF and not _wants_card(s, m):
        sprites &= ~m.of_kind[TREE]
    return first(sprites) if some(sprites) else UNSET


@rule
def _choose_action(s: State, m: Meadow, building: bool) -> int:
    site = _best_site(s, m)
    if site != UNSET:
        return first_action(s, HARVESTER) + site
    space = _best_purchase(s, m) if building else UNSET
    if space != UNSET:
        return FIRST_BUY + space
    if not building and some(feedable(s, m)):
        return first_action(s, FEED) + cheapest(m, feedable(s, m))
    patch, gain = _best_sprite(s, m, sprite_room(m))
    back = _next_retrieval(s, m)
    if patch != UNSET and (gain > 8 or back == UNSET):
        return first_action(s, SPRITE) + patch
    return first_action(s, RETRIEVE) + (first(s.retrievable) if back == UNSET else back)


@inline
def _take_turn(s: State, m: Meadow) -> int:
    building = m.size < FULL_MEADOW and turns_left(s) > BUILDING_TURNS
    if not s.acted:
        return _choose_action(s, m, building)
    if not building and some(feedable(s, m)):
        return first_action(s, FEED) + cheapest(m, feedable(s, m))
    back = _next_retrieval(s, m)
    return END_ACTION if back == UNSET else first_action(s, RETRIEVE) + back


@inline
def _best_bonus(s: State, m: Meadow) -> int:
    if _wants_card(s, m) and count(m.open_cards) < ENOUGH_CARDS - 1:
        return TREE
    return PHANTOM if m.kind[s.focus] == TREE or wanted_kinds(s, m) == 0 else GUMMY


@heuristics.rollout_policy.implement(*STATES)
@rule
def rollout_policy(s: State, bits: int) -> int:
    m = s.meadows[s.seat]
    if s.phase == TURN:
        return _take_turn(s, m)
    if s.phase == FEEDING:
        return FIRST_CARD + best_card(s, cards_taking(s, m, s.in_hand))
    if s.phase == PLACING:
        return first_action(s, PLACE) + _best_cell(m, s.waiting[0])
    if s.phase == CHOOSING_CANDY:
        return FIRST_CANDY + best_candy(s, m) - GUMMY
    if s.phase == CHOOSING_BONUS:
        return FIRST_BONUS + _best_bonus(s, m) - GUMMY
    if s.phase == SENDING_SPRITE:
        return first_action(s, SPRITE) + _best_sprite(s, m, bonus_room(s, m))[0]
    if s.phase == WITHHOLDING:
        return first_action(s, WITHHOLD) + cheapest(m, s.fresh)
    return first_action(s, PAY) + best_payment(s, m)
