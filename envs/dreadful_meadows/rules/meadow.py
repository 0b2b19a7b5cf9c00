"""One player's Meadow: its shape, its Candy, Harvester chains and Clusters.

A Meadow is a list of Patches with their neighbours, so it can grow in any direction.
"""

from typing import Any, TypeAlias

from ...compiler.bits import Bits, count, first, has, members, minus, nothing, only, plus, some
from ...compiler.jit import inline, rule
from ...compiler.memory import clear
from ..state import DOLLARS_A_POINT, GUMMY, IGOR, LEAF, SIDES, TREE, UNSET

Meadow: TypeAlias = Any  # one record of `State.meadows`

# Opposite sides are two apart.
STEP_X, STEP_Y = (1, 0, -1, 0), (0, 1, 0, -1)


@inline
def add_candy(m: Meadow, patch: int, pieces: int) -> None:
    """Put Candy on a Patch or, with a negative number, take it off."""
    m.candy[patch] += pieces
    m.money += pieces * m.kind[patch]
    m.with_candy = plus(m.with_candy, patch) if m.candy[patch] > 0 else minus(m.with_candy, patch)


@inline
def add_sprites(m: Meadow, patch: int, sprites: int) -> None:
    """Move Sprites from the supply to a Patch or, with a negative number, back."""
    m.sprites[patch] += sprites
    m.supply -= sprites
    m.with_sprite = plus(m.with_sprite, patch) if m.sprites[patch] > 0 else minus(m.with_sprite, patch)


@inline
def worth(m: Meadow, patches: Bits) -> int:
    """The value of one Candy from each of these Patches."""
    total = 0
    for dollars in (1, 2, 4):  # three counts, one for each bit of a value, instead of five
        kinds = nothing(patches)
        for kind in range(GUMMY, TREE + 1):
            kinds |= m.of_kind[kind] if kind & dollars else nothing(patches)
        total += dollars * count(patches & kinds)
    return total


@inline
def connected(m: Meadow, seeds: Bits, within: Bits) -> tuple[Bits, Bits]:
    """The Patches of `within` that `seeds` reach through `within`, and all their neighbours."""
    group, border = nothing(seeds), nothing(seeds)
    frontier = seeds & within
    while some(frontier):
        patch = first(frontier)
        group = plus(group, patch)
        border |= m.near[patch]
        frontier = (frontier | (border & within)) & ~group
    return group, border


@inline
def sprite_room(m: Meadow) -> Bits:
    """The Patches that allow a Sprite."""
    room = m.patches & ~m.harvesters
    if m.supply == 0:
        return nothing(room)
    return room if m.confectioner == LEAF else room & ~m.with_sprite


@inline
def growable(m: Meadow) -> Bits:
    """The Patches that gain Candy if a Sprite reaches them. Igor's grows on his Harvesters too."""
    empty = m.patches & ~(m.with_candy | m.with_sprite | m.harvesters)
    return empty | (m.harvesters & ~m.with_candy if m.confectioner == IGOR else nothing(empty))


@inline
def growth(m: Meadow, patch: int) -> Bits:
    """The Patches that gain Candy if a Sprite is placed on `patch`. Igor's grows there too."""
    grown = m.reach[patch] & growable(m)
    return plus(grown, patch) if m.confectioner == IGOR else grown


@inline
def harvester_sites(m: Meadow) -> Bits:
    return m.enclosed & ~m.harvesters & ~m.of_kind[TREE]


@inline
def cluster_of(m: Meadow, seeds: Bits, kind: int) -> Bits:
    """The Clusters of a plain kind that hold any of `seeds`. Trees are wild."""
    return connected(m, seeds, m.of_kind[kind] | m.of_kind[TREE])[0]


@inline
def cluster_points(m: Meadow, cluster: Bits) -> int:
    return count(cluster & m.harvesters) * count(cluster & ~m.harvesters)


@rule
def _count_gain(m: Meadow, patch: int) -> int:
    cluster = cluster_of(m, only(m.patches, patch), m.kind[patch])
    return int(m.kind[patch]) + count(cluster) - 2 * count(cluster & m.harvesters) - 1


@inline
def harvester_gain(m: Meadow, patch: int) -> int:
    """The points that a Harvester on this plain Patch would add."""
    return int(m.site_points[patch]) if has(harvester_sites(m), patch) else _count_gain(m, patch)


@rule
def recount_clusters(m: Meadow) -> None:
    points, uncounted = 0, m.harvesters
    while some(uncounted):
        harvester = first(uncounted)
        cluster = cluster_of(m, only(uncounted, harvester), m.kind[harvester])
        points += cluster_points(m, cluster)
        uncounted &= ~cluster
    m.cluster_points = points
    clear(m.site_points)
    for site in members(harvester_sites(m)):
        m.site_points[site] = _count_gain(m, site)


@rule
def joining(m: Meadow, neighbours: Bits, kind: int) -> tuple[int, int]:
    """For a new Patch next to `neighbours`: the Patches in the Clusters it joins, and the points it adds."""
    joined_all, points = nothing(neighbours), 0
    for plain in range(GUMMY, TREE) if kind == TREE else range(kind, kind + 1):
        joined = nothing(neighbours)
        for patch in members(neighbours & (m.of_kind[plain] | m.of_kind[TREE])):
            cluster = cluster_of(m, only(neighbours, patch) & ~joined, plain)
            points -= cluster_points(m, cluster)
            joined |= cluster
        points += cluster_points(m, joined) + count(joined & m.harvesters)
        joined_all |= joined
    return count(joined_all), points


@inline
def cell_neighbours(m: Meadow, cell: int) -> Bits:
    neighbours = nothing(m.patches)
    for side in range(SIDES):
        patch = m.cell_near[cell, side]
        neighbours = neighbours if patch == UNSET else plus(neighbours, patch)
    return neighbours


@inline
def free_cell(m: Meadow, x: int, y: int) -> int:
    """The number of the free cell at x,y, which is added to the list if it is new."""
    cell = int(m.cells)
    for known in range(m.cells):  # no early exit, so that it vectorises
        cell = min(cell, known if (m.cell_x[known] == x) & (m.cell_y[known] == y) else cell)
    if cell == m.cells:
        m.cell_x[cell], m.cell_y[cell] = x, y
        for side in range(SIDES):
            m.cell_near[cell, side] = UNSET
        m.cells += 1
    return cell


@inline
def _drop_cell(m: Meadow, cell: int) -> None:
    """The last cell takes the number of the one that goes."""
    m.cells -= 1
    last = m.cells
    m.cell_x[cell], m.cell_y[cell] = m.cell_x[last], m.cell_y[last]
    m.cell_x[last] = m.cell_y[last] = 0
    for side in range(SIDES):
        m.cell_near[cell, side] = m.cell_near[last, side]


@inline
def _link(m: Meadow, patch: int, neighbour: int) -> None:
    m.near[patch] = plus(m.near[patch], neighbour)
    m.reach[patch] = plus(m.reach[patch], neighbour)
    m.sides[patch] += 1
    m.around[patch] += m.kind[neighbour]
    if m.sides[patch] == SIDES:
        m.enclosed = plus(m.enclosed, patch)


@rule
def _extend_reach(m: Meadow, harvester: int) -> None:
    """Each Patch next to this Harvester's chain reaches all the others."""
    border = connected(m, only(m.patches, harvester), m.harvesters)[1]
    for patch in members(border):
        m.reach[patch] |= minus(border, patch)


@rule
def add_patch(m: Meadow, cell: int, kind: int) -> int:
    """Place a Patch on a free cell, and return its number."""
    patch, x, y = int(m.size), m.cell_x[cell], m.cell_y[cell]
    m.size += 1
    m.kind[patch], m.x[patch], m.y[patch] = kind, x, y
    m.patches = plus(m.patches, patch)
    m.of_kind[kind] = plus(m.of_kind[kind], patch)

    near = m.cell_near[cell]
    neighbours = near[0], near[1], near[2], near[3]
    _drop_cell(m, cell)
    for side in range(SIDES):
        if neighbours[side] == UNSET:
            beside = free_cell(m, x + STEP_X[side], y + STEP_Y[side])
            m.cell_near[beside, (side + 2) % SIDES] = patch
        else:
            _link(m, patch, neighbours[side])
            _link(m, neighbours[side], patch)
    for harvester in members(m.near[patch] & m.harvesters):
        _extend_reach(m, harvester)
    recount_clusters(m)
    return patch


@rule
def add_harvester(m: Meadow, patch: int) -> None:
    add_sprites(m, patch, -m.sprites[patch])
    m.harvesters = plus(m.harvesters, patch)
    m.harvester_points += m.kind[patch]
    _extend_reach(m, patch)
    recount_clusters(m)


@inline
def score(m: Meadow) -> int:
    return int(m.card_points - m.penalty + m.harvester_points + m.cluster_points + m.money // DOLLARS_A_POINT)
