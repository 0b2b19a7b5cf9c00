"""The features of a Meadow's layout: what Sprites would grow, and the room for Harvesters."""

from ...envs.compiler.bits import Bits, count, first, has, members, minus, nothing, only, plus, some
from ...envs.compiler.jit import inline
from ...envs.dreadful_meadows.rules.meadow import Meadow, cell_neighbours, cluster_of, harvester_sites, worth
from ...envs.dreadful_meadows.state import GUMMY, IGOR, LEAF, SIDES, TREE
from ...envs.engine.core import State
from ...envs.engine.layout import INT8_MAX
from .inputs import count_step

_DOLLARS_A_USEFUL_PIECE = 3


@inline
def capped(value: int) -> int:
    return max(min(value, INT8_MAX), -INT8_MAX)


@inline
def full_growth(m: Meadow, patch: int) -> Bits:
    """What a Sprite on `patch` would grow if nothing but Harvesters stood in the way."""
    reach = m.reach[patch]
    return plus(reach, patch) if m.confectioner == IGOR else minus(reach & ~m.harvesters, patch)


@inline
def describe_growth(m: Meadow, useful: Bits, out: State) -> None:
    """`useful` holds the Patches whose Candy an open card takes."""
    blocked = m.with_candy | m.with_sprite
    best = second = fullest = nothing(blocked)
    best_merit = second_merit = most_dollars = 0
    for patch in members(m.patches & ~m.harvesters):
        kind, full = m.kind[patch], full_growth(m, patch)
        dollars = capped(worth(m, full))
        out.full_dollars[kind] = max(out.full_dollars[kind], dollars)
        out.full_pieces[kind] = max(out.full_pieces[kind], count(full))
        fullest, most_dollars = (full if dollars > most_dollars else fullest), max(dollars, most_dollars)
        if has(m.with_sprite, patch):
            out.sprite_reach = capped(out.sprite_reach + count(full))
            if m.confectioner != LEAF:
                continue
        grown = full & ~minus(blocked, patch)
        dollars = capped(worth(m, grown) - m.candy[patch] * kind)
        pieces = count(grown & useful)
        out.best_dollars[kind] = max(out.best_dollars[kind], dollars)
        out.best_useful[kind] = max(out.best_useful[kind], pieces)
        merit = dollars + _DOLLARS_A_USEFUL_PIECE * pieces
        if merit > best_merit:
            second, second_merit, best, best_merit = best, best_merit, grown, merit
        elif merit > second_merit:
            second, second_merit = grown, merit
    out.second_growth = capped(worth(m, second & ~best))
    for kind in range(GUMMY, TREE + 1):
        out.best_growth[kind] = count(best & m.of_kind[kind])
        out.full_growth[kind] = count(fullest & m.of_kind[kind])


@inline
def _describe_cluster(m: Meadow, kind: int, cluster: Bits, sites: Bits, out: State) -> None:
    size, harvesters = count(cluster), count(cluster & m.harvesters)
    if size + harvesters > out.cluster_size[kind] + out.cluster_harvesters[kind]:
        out.cluster_size[kind], out.cluster_harvesters[kind] = size, harvesters
        out.cluster_sites[kind] = count(cluster & sites)
    gain = max(kind + size - 2 * harvesters - 1, 1)
    for patch in members(cluster & sites):
        ready = int(m.sides[patch] == SIDES)
        out.site_chained[ready] |= some(m.near[patch] & m.harvesters)
        if (
            2 * gain - m.around[patch] > 2 * out.site_gain[ready] - out.site_price[ready]
            or not out.site_gain[ready]
        ):
            out.site_gain[ready], out.site_price[ready] = gain, m.around[patch]


@inline
def describe_shape(m: Meadow, out: State) -> None:
    closing = nothing(m.patches)  # plain Patches that lack one neighbour
    for patch in members(m.patches & ~m.harvesters & ~m.of_kind[TREE]):
        out.sides[m.sides[patch]] += 1
        closing |= only(closing, patch) if m.sides[patch] == SIDES - 1 else nothing(closing)
    for patch in members(m.of_kind[TREE]):
        out.tree_sides[m.sides[patch]] += 1
    count_step(out.harvester_count, count(m.harvesters))
    for patch in members(m.harvesters):
        out.harvester_links += count(m.near[patch] & m.harvesters)
    for cell in range(m.cells):
        if _is_corner(m, cell):
            neighbours = cell_neighbours(m, cell)
            out.corners[count(neighbours)] += 1
            out.best_closing = max(out.best_closing, count(neighbours & closing))

    sites = closing | harvester_sites(m)
    for kind in range(GUMMY, TREE):
        out.harvesters[kind] = count(m.harvesters & m.of_kind[kind])
        rest = m.of_kind[kind]
        while some(rest):
            cluster = cluster_of(m, only(rest, first(rest)), kind)
            _describe_cluster(m, kind, cluster, sites, out)
            rest &= ~cluster


@inline
def describe_means(m: Meadow, money: int, out: State) -> None:
    """Whether a Harvester can be paid for. It reads the features of the shape."""
    out.site_shortfall, out.site_affordable = max(out.site_price[1] - money, 0), 0
    for site in members(harvester_sites(m)):
        out.site_affordable |= m.around[site] <= money


@inline
def _is_corner(m: Meadow, cell: int) -> bool:
    touching = 0
    for side in range(SIDES):
        touching += m.cell_near[cell, side] >= 0
    return touching > 1
