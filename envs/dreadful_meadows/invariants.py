"""What must hold in every Meadows state. It is worked out afresh, without the rules' own helpers."""

from ..compiler.bits import Bits, count, has, members, minus, nothing, only, plus, some
from ..compiler.jit import inline, rule
from ..engine.core import RUNNING, State
from ..testing.invariants import check_game
from .rules.meadow import STEP_X, STEP_Y, Meadow
from .state import (
    CARDS,
    DOLLARS_A_POINT,
    EMPTY,
    GUMMY,
    LEAF,
    MARKET_SPACES,
    SIDES,
    SPRITES,
    STATES,
    TREE,
    TURN,
    UNSET,
)

_MOST_CANDY = 6  # on one Patch


@inline
def _same(one: Bits, other: Bits) -> bool:
    return not some((one & ~other) | (other & ~one))


@rule
def _check_pieces(m: Meadow) -> None:
    money = harvester_points = 0
    sprites = int(m.supply)
    for patch in range(m.size):
        kind, candy, here = m.kind[patch], m.candy[patch], m.sprites[patch]
        assert GUMMY <= kind <= TREE and has(m.of_kind[kind], patch), "each Patch is in the set of its kind"
        assert 0 <= candy <= _MOST_CANDY, "a Patch holds 0 to 6 Candy"
        assert 0 <= here <= (SPRITES if m.confectioner == LEAF else 1), "only Leaf stacks Sprites"
        assert has(m.with_candy, patch) == (candy > 0), "with_candy is the Patches with Candy"
        assert has(m.with_sprite, patch) == (here > 0), "with_sprite is the Patches with Sprites"
        money += candy * kind
        sprites += here
        harvester_points += kind * has(m.harvesters, patch)
    of_any_kind = 0
    for kind in range(GUMMY, TREE + 1):
        of_any_kind += count(m.of_kind[kind])
    assert count(m.patches) == of_any_kind == m.size, "each Patch has one kind"
    assert not some((m.with_candy | m.with_sprite | m.enclosed) & ~m.patches), "pieces lie on Patches"
    assert m.supply >= 0 and sprites == SPRITES, "each player has three Sprites"
    assert m.money == money, "money is the value of the Meadow's Candy"
    assert m.harvester_points == harvester_points, "a Harvester scores its Patch's value"
    barred = m.with_sprite | m.of_kind[TREE] | ~m.enclosed
    assert not some(m.harvesters & barred), "a Harvester is enclosed, and shares with no Sprite or Tree"


@rule
def _check_neighbours(m: Meadow) -> None:
    for patch in range(m.size):
        near, around = nothing(m.patches), 0
        for other in range(m.size):
            distance = abs(m.x[patch] - m.x[other]) + abs(m.y[patch] - m.y[other])
            assert distance > 0 or other == patch, "no two Patches share a cell"
            if distance == 1:
                near, around = plus(near, other), around + m.kind[other]
        assert some(near) and _same(near, m.near[patch]), "a Patch's neighbours are those next to it"
        assert m.sides[patch] == count(near) and m.around[patch] == around, "totals match the neighbours"
        assert has(m.enclosed, patch) == (count(near) == SIDES), "enclosed Patches have four neighbours"


@rule
def _check_cells(m: Meadow) -> None:
    open_sides = 0
    for patch in range(m.size):
        open_sides += SIDES - m.sides[patch]
    for cell in range(m.cells):
        x, y, touching = m.cell_x[cell], m.cell_y[cell], 0
        for patch in range(m.size):
            assert (m.x[patch] != x) | (m.y[patch] != y), "a free cell holds no Patch"
        for other in range(cell):
            assert (m.cell_x[other] != x) | (m.cell_y[other] != y), "each free cell is listed once"
        for side in range(SIDES):
            patch = m.cell_near[cell, side]
            if patch != UNSET:
                beside = m.x[patch] == x + STEP_X[side] and m.y[patch] == y + STEP_Y[side]
                assert 0 <= patch < m.size and beside, "a free cell's neighbours are those next to it"
                touching += 1
        assert touching > 0, "each free cell touches the Meadow"
        open_sides -= touching
    assert open_sides == 0, "each open side of a Patch has a free cell"


@rule
def _check_reach(m: Meadow) -> None:
    for patch in range(m.size):
        reach, size = m.near[patch], 0
        while count(reach) > size:
            size = count(reach)
            for harvester in members(reach & m.harvesters):
                reach |= m.near[harvester]
        reach = minus(reach, patch)
        assert _same(reach, m.reach[patch]), "a Patch reaches its neighbours and along Harvester chains"


@rule
def _check_wanted(s: State, m: Meadow) -> None:
    for kind in range(GUMMY, TREE + 1):
        lacking = 0
        for card in members(m.open_cards):
            lacking += s.card_lacks[kind, card]
        assert m.wanted[kind] == lacking, "the Candy that is wanted is what the open cards lack"


@rule
def _cluster_points(m: Meadow) -> int:
    """Each Harvester scores the Patches of its Cluster that have none."""
    points = 0
    for harvester in members(m.harvesters):
        cluster, size = only(m.patches, harvester), 0
        while count(cluster) > size:
            size = count(cluster)
            for patch in members(cluster):
                cluster |= m.near[patch] & (m.of_kind[m.kind[harvester]] | m.of_kind[TREE])
        points += count(cluster & ~m.harvesters)
    return points


@rule
def _check_score(s: State, seat: int) -> None:
    m = s.meadows[seat]
    card_points = penalty = 0
    for card in members(m.done_cards):
        assert s.card_left[card] == 0, "a completed card lacks nothing"
        card_points += s.card_vp[card]
    for card in members(m.open_cards):
        assert s.card_left[card] >= 0, "no card holds more than it asks for"
        if s.sour == LEAF:
            penalty += s.card_vp[card] if s.sour_leaf_penalty == UNSET else s.sour_leaf_penalty
    assert m.card_points == card_points and m.penalty == penalty, "card points match the cards"
    total = card_points - penalty + m.harvester_points + m.cluster_points + m.money // DOLLARS_A_POINT
    assert seat == s.forfeiter or s.scores[seat] == total, "a score is the sum of its sources"


@rule
def _check_cards(s: State) -> None:
    pile = drawn = held = 0
    for place in range(CARDS):
        assert 0 <= s.pile[place] < CARDS, "the pile holds cards"
        if place < s.pile_next:
            drawn |= 1 << s.pile[place]
        else:
            pile |= 1 << s.pile[place]
    assert pile | drawn == (1 << CARDS) - 1, "each card exists once"
    assert s.unseen_cards == pile, "the unseen cards are those in the pile"
    for seat in range(s.players):
        for cards in (s.meadows[seat].open_cards, s.meadows[seat].done_cards):
            assert cards & held == 0, "each card is in one place"
            held |= cards
    assert held == drawn or (s.sour != UNSET and held & ~drawn == 0), "only the Sour opponent removes cards"


@rule
def _check_recipes(s: State, template: State) -> None:
    held = 0
    for seat in range(s.players):
        held |= s.meadows[seat].open_cards | s.meadows[seat].done_cards
    for card in range(CARDS):
        given = template.card_left[card] - s.card_left[card]
        assert s.card_vp[card] == template.card_vp[card], "a card's worth never changes"
        assert given == 0 or (given > 0 and has(held, card)), "only a player's card holds Candy"
        for kind in range(GUMMY, TREE + 1):
            lacks, asks = s.card_lacks[kind, card], template.card_lacks[kind, card]
            assert 0 <= lacks <= asks, "a card lacks no more than it asks for"
            given -= asks - lacks
            takes = lacks > 0 if kind != TREE else s.sour != LEAF and template.card_left[card] > 0
            assert s.card_left[card] == 0 or has(s.takers[kind], card) == takes, "a card takes what it lacks"
        assert given >= 0, "each piece fills one need at most"


@rule
def _patches_of(s: State, kind: int) -> int:
    """All the Patches of a kind that are still in the game."""
    in_bag = 0
    for place in range(s.bag_next, s.bag_end):
        in_bag += s.bag[place] == kind
    assert s.bag_counts[kind] == in_bag, "the Bag's counts match the Bag"
    total = in_bag + s.sour_stacks[kind]
    for space in range(MARKET_SPACES):
        total += int(s.market[space] == kind) + int(s.waiting[space] == kind)
    for seat in range(s.players):
        total += count(s.meadows[seat].of_kind[kind])
    return int(total)


@rule
def _check_supply(s: State, template: State) -> None:
    harvesters = int(s.harvesters_left)
    for seat in range(s.players):
        harvesters += count(s.meadows[seat].harvesters)
    for kind in range(GUMMY, TREE + 1):
        starting = s.players if kind == TREE else int(kind < GUMMY + s.players)
        gone = template.bag_counts[kind] + starting - _patches_of(s, kind)
        assert gone == 0 or (s.sour != UNSET and gone > 0 and gone % s.sour_set == 0), "Patches are conserved"
        harvesters += gone // s.sour_set  # the Sour opponent takes one for each set that she returns
    assert s.harvesters_left >= 0 and harvesters == template.harvesters_left, "Harvesters are conserved"


@rule
def _check_turn(s: State) -> None:
    assert s.turns < s.max_turns and s.seat == s.turns % s.players, "the seats take turns"
    assert 0 <= s.owed <= s.meadows[s.seat].money, "what is owed can be paid"
    assert not some(s.retrievable & ~s.meadows[s.seat].with_sprite), "only placed Sprites can be retrieved"
    if s.phase == TURN:
        assert s.owed == 0 and s.in_hand == EMPTY and s.waiting[0] == EMPTY, "nothing is left half done"
        for space in range(MARKET_SPACES):
            assert s.market[space] != EMPTY or s.bag_next == s.bag_end, "the Market is refilled"


@check_game.implement(*STATES)
@rule
def check(s: State, template: State, thorough: bool) -> None:
    for seat in range(s.players):
        m = s.meadows[seat]
        _check_pieces(m)
        _check_score(s, seat)
        if thorough:
            _check_neighbours(m)
            _check_cells(m)
            _check_reach(m)
            _check_wanted(s, m)
            assert m.cluster_points == _cluster_points(m), "Cluster points match the Clusters"
    _check_cards(s)
    _check_supply(s, template)
    if thorough and not s.draws_deck:  # only a fixed deck is in the template
        _check_recipes(s, template)
    if s.status == RUNNING:
        _check_turn(s)
