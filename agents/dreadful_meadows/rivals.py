"""The features of the other seats at a table."""

from ...envs.compiler.bits import count, members
from ...envs.compiler.jit import inline
from ...envs.dreadful_meadows.rules.meadow import Meadow, harvester_sites, worth
from ...envs.dreadful_meadows.state import PLAIN, SIDES, TREE
from ...envs.engine import core
from ...envs.engine.core import State
from ..value.afterstates import lead
from .shape import capped, full_growth

_NEARLY_DONE = 2  # pieces


@inline
def _describe_prospects(m: Meadow, place: int, out: State) -> None:
    """What a rival can grow, and its place in the race for the last Harvesters."""
    for patch in members(m.patches & ~m.harvesters):
        grown = full_growth(m, patch)
        out.each_growth[place] = max(out.each_growth[place], count(grown))
        out.each_dollars[place] = max(out.each_dollars[place], capped(worth(m, grown)))
        out.each_closing[place] += m.sides[patch] == SIDES - 1 and m.kind[patch] != TREE
    for site in members(harvester_sites(m)):
        out.each_site_gain[place] = max(out.each_site_gain[place], m.site_points[site])
        out.each_can_build[place] |= m.around[site] <= m.money


@inline
def _describe_rival(s: State, seat: int, place: int, out: State) -> None:
    m, stakes, lacks, near = s.meadows[seat], 0, 0, 0
    for card in members(m.open_cards):
        stakes, lacks = stakes + s.card_vp[card], lacks + s.card_left[card]
        near += s.card_vp[card] * (s.card_left[card] <= _NEARLY_DONE)
    out.each_stakes[place], out.each_lacks[place], out.each_near[place] = (
        capped(stakes),
        capped(lacks),
        capped(near),
    )
    out.each_patches[place], out.each_harvesters[place] = m.size, count(m.harvesters)
    out.each_money[place], out.each_candy[place] = capped(m.money), count(m.with_candy)
    out.each_supply[place], out.each_drawing[place] = m.supply, count(m.with_sprite & m.of_kind[TREE])
    out.each_trees[place] = count(m.of_kind[TREE])
    _describe_prospects(m, place, out)


@inline
def describe_rivals(s: State, out: State) -> None:
    """Each rival in turn order, and their sum. No move of the mover's changes these."""
    rivals = s.players - 1
    patches = harvesters = sites = money = stakes = lacks = points = 0
    for place in range(rivals):
        seat = core.seat_after(s.seat, place + 1, s.players)
        m = s.meadows[seat]
        _describe_rival(s, seat, place, out)
        if m.confectioner != PLAIN:
            out.rival_confectioners[m.confectioner] += 1
        patches, money, points = patches + m.size, money + m.money, points + s.scores[seat]
        harvesters, sites = harvesters + count(m.harvesters), sites + count(harvester_sites(m))
        stakes, lacks = stakes + out.each_stakes[place], lacks + out.each_lacks[place]
    for place in range(rivals):
        out.each_lead[place] = capped(
            s.scores[core.seat_after(s.seat, place + 1, s.players)] - points // rivals
        )
    out.rivals[rivals - 1], out.seat = 1, s.seat
    out.rival_harvesters, out.rival_sites = harvesters, sites
    out.rival_patches, out.rival_money = patches // rivals, capped(money // rivals)
    out.rival_stakes, out.rival_lacks = stakes // rivals, lacks // rivals


@inline
def describe_lead(s: State, out: State) -> None:
    best = 0
    for place in range(1, s.players):
        best = max(best, s.scores[core.seat_after(s.seat, place, s.players)])
    out.lead, out.lead_on_best = (
        capped(int(lead(s.scores, s.players, s.seat))),
        capped(s.scores[s.seat] - best),
    )
