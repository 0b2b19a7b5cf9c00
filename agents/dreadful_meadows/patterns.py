"""The sparse features of Meadows: small patterns of Patches, of cards and of the next Sprites, counted.

They hand the network combinations that it would be slow to learn from the plain counts.
"""

from ...envs.compiler.bits import Bits, count, has, members, minus, nothing, plus, some
from ...envs.compiler.jit import inline
from ...envs.dreadful_meadows.rules.meadow import Meadow, sprite_room
from ...envs.dreadful_meadows.state import GUMMY, TREE
from ...envs.engine.core import State
from .cards import worth_of
from .clock import likely_turns, sour_has_a_set
from .finishing import best_points, count_of, leftover_points, one_from_each, pieces, stock_of
from .inputs import PLACEMENTS, SPRITE_STEPS, count_step
from .shape import capped, full_growth

_RESULTS = 4  # ways to spend a stock that are compared


@inline
def describe_layout(m: Meadow, out: State) -> None:
    """What stays the same until a Patch or a Harvester is added."""
    richest = nothing(m.patches)  # the most that a Sprite on a Tree grows
    for patch in members(m.patches):
        kind = m.kind[patch]
        count_step(out.kind_sides[kind - GUMMY], m.sides[patch] - 1)
        for other in range(GUMMY, kind + 1):
            out.neighbours[kind * (kind - 1) // 2 + other - GUMMY] += count(m.near[patch] & m.of_kind[other])
        if has(m.harvesters, patch):
            continue
        grown = full_growth(m, patch)
        count_step(out.site_sizes[int(kind == TREE)], max(count(grown) - 1, 0))
        richest = grown if kind == TREE and count(grown) > count(richest) else richest
        for other in range(GUMMY, TREE + 1):
            out.yields[other - GUMMY] = max(out.yields[other - GUMMY], count(grown & m.of_kind[other]))
    for kind in range(GUMMY, TREE + 1):
        out.tree_yields[kind - GUMMY] = count(richest & m.of_kind[kind])


@inline
def _sprites_needed(s: State, card: int, out: State) -> int:
    """How many Sprites finish the card, if each grows as much of every kind as any one can."""
    wild = s.takers[TREE] != 0
    for sprites in range(SPRITE_STEPS - 1):
        short = s.card_left[card] - wild * (out.candy[TREE] + sprites * out.yields[TREE - GUMMY])
        for kind in range(GUMMY, TREE):
            short -= min(s.card_lacks[kind, card], out.candy[kind] + sprites * out.yields[kind - GUMMY])
        if short <= 0:
            return sprites
    return SPRITE_STEPS - 1


@inline
def _describe_card(s: State, card: int, turns: int, out: State) -> None:
    worth, kinds, asked = worth_of(s, card), 0, 0
    for kind in range(GUMMY, TREE):
        lacks = s.card_lacks[kind, card]
        kinds, asked = kinds + (lacks > 0), asked + lacks
        out.worth_lacks[worth, kind - GUMMY] = capped(out.worth_lacks[worth, kind - GUMMY] + lacks)
        if lacks > 0:
            count_step(out.lacks_by_yield[worth, min(out.yields[kind - GUMMY], 2)], lacks - 1)
    count_step(out.kinds_lacking[worth], max(kinds - 1, 0))
    out.leeway[worth] = capped(out.leeway[worth] + max(asked - s.card_left[card], 0))
    sprites = _sprites_needed(s, card, out)
    out.sprites_needed[worth, sprites] += 1
    count_step(out.spare_turns[worth], max(turns + 1 - 3 * sprites // 2, 0))


@inline
def _useful(demand: int, pieces_left: int, grown: int, wild: bool) -> tuple[int, int]:
    """The part of `grown` that meets the demand for plain kinds, and the pieces that cards take in all."""
    met = taken = 0
    for kind in range(GUMMY, TREE):
        number = min(count_of(demand, kind), count_of(grown, kind))
        met, taken = met + pieces(kind, number), taken + number
    return met, min(taken + wild * count_of(grown, TREE), pieces_left)


@inline
def _describe_next_sprites(s: State, m: Meadow, pieces_left: int, out: State) -> None:
    """Place a few Sprites greedily, where the cards gain most, with all that the cards take fed to them."""
    wild, demand, candy = s.takers[TREE] != 0, 0, stock_of(m)
    idle: Bits = m.with_sprite  # Patches that will grow nothing, since they stay full
    for kind in range(GUMMY, TREE):
        demand += pieces(kind, out.unmet[kind])
        idle |= m.with_candy & m.of_kind[kind] if out.candy[kind] > out.lacks[kind] else nothing(idle)
        out.unwanted[kind - GUMMY] = max(out.candy[kind] - out.lacks[kind], 0)
        count_step(out.unmet_step[kind - GUMMY], out.unmet[kind])
    for patch in members(m.with_candy):
        count_step(out.candy_sides[int(has(idle, patch))], m.sides[patch] - 1)
    for patch in members(m.with_sprite):
        count_step(out.sprite_sides, m.sides[patch] - 1)
    pieces_left = max(pieces_left - out.feedable - wild * out.candy[TREE], 0)
    points = best_points(s, m.open_cards, candy, _RESULTS)
    out.points_at_hand = capped(points - leftover_points(candy))

    room = sprite_room(m)
    for placement in range(PLACEMENTS):
        if not some(room):  # then the Sprites come back first
            room, idle = m.patches & ~m.harvesters, idle & ~m.with_sprite
        site, most, best_met, best_grown = -1, -1, 0, 0
        for patch in members(room):
            grown = one_from_each(m, full_growth(m, patch) & ~idle)
            met, taken = _useful(demand, pieces_left, grown, wild)
            if placement == 0:
                out.next_useful[m.kind[patch] - GUMMY] = max(out.next_useful[m.kind[patch] - GUMMY], taken)
            if taken > most:
                site, most, best_met, best_grown = patch, taken, met, grown
        demand, pieces_left, candy = demand - best_met, pieces_left - most, candy + best_grown
        idle = plus(idle, site)
        room = minus(room & (m.with_candy | ~idle), site)
        out.later_useful[placement] = most
        out.later_points[placement] = capped(
            best_points(s, m.open_cards, candy, _RESULTS >> placement) - points
        )


@inline
def describe_prospects(s: State, m: Meadow, out: State) -> None:
    """It reads the features of the stock, the layout and the hand."""
    turns, pieces_left = likely_turns(s), 0
    count_step(out.likely_turns, min(turns, 4 + turns // 3))
    if turns < len(out.last_supplies):
        out.last_supplies[turns, m.supply] = 1
    out.sour_returns = sour_has_a_set(s)
    for card in members(m.open_cards):
        pieces_left += s.card_left[card]
        if s.card_left[card] > 0:  # a blank card can never be finished
            _describe_card(s, card, turns, out)
    _describe_next_sprites(s, m, pieces_left, out)
