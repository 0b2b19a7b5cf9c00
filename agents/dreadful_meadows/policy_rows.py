"""Meadows for the row policy: each legal action is described by the Patch, cell, card or Candy that it names.

No feature depends on the size of the table, so one network serves Sour Solo and every player count.
Features are scaled to about 1.
"""

from dataclasses import replace

import numpy as np

from ...envs.compiler.jit import inline, rule
from ...envs.compiler.memory import overlay, size_of
from ...envs.dreadful_meadows import state as parts
from ...envs.dreadful_meadows.observation import layout
from ...envs.dreadful_meadows.rules.legal import decode
from ...envs.dreadful_meadows.state import CARDS, GUMMY, KINDS, MARKET_SPACES, SIDES, STATE_OF, TREE
from ...envs.engine.core import MAX_SEATS, Array, State
from ...envs.engine.game import Game
from ...envs.engine.layout import as_record
from ..policy.inputs import add, describe_position, extended, numbers, width

_WILD = TREE - GUMMY  # runs by kind start at Gummy Globs
_MAX_PRICE = SIDES * TREE
_WORTHS, _RIVALS = len(parts.WORTHS), MAX_SEATS - 1
_LONG_CARD = 10  # pieces, at which the first version's features stop counting

_FIRST_CONTEXT = numbers(
    *("acted", "retrieved", "first_patch", "owed", "patches_waiting"),
    *("bag", "bag_low", "pile", "pile_low", "harvesters_left", "harvesters_low", "last_turn", "rounds_low"),
    *("score", "money", "money_low", "patches", "harvesters", "sites", "near_sites"),
    *("best_site", "best_site_affordable", "site_shortfall", "best_growth", "best_dollars"),
    *("cards", "card_points", "card_pieces", "card_promise", "points_in_reach"),
    *("rivals", "lead", "rival_money", "rival_patches", "rival_cards", "rival_supply", "rival_harvesters"),
    phase=len(parts.PHASE_NAMES),
    confectioner=parts.CONFECTIONERS,
    sour=parts.CONFECTIONERS,
    supply=parts.SPRITES + 1,
    # These are by kind.
    holding=KINDS,  # the Candy in hand, or the Patch to place
    market=KINDS,
    in_bag=KINDS,
    sour_stacks=KINDS,
    owned=KINDS,
    missing=KINDS,
    stock=KINDS,
    sprites=KINDS,
    wanted=KINDS,
    growth=KINDS,  # the most that a Sprite on such a Patch would grow
    feeding=KINDS,  # the most points a piece that a card offers
)
_FIRST_ROW = numbers(
    *("value", "wanted", "stock", "owned", "feeding", "finishes"),  # of its kind
    *("price", "change", "overpaid", "settles", "space"),
    *("sides", "candy", "sprites", "harvester", "growth", "dollars", "site_price", "site_points"),
    *("useful_near", "same_near", "sprites_near", "harvesters_near", "corners", "remoteness"),
    *("around", "touches", "encloses", "almost_encloses", "enclosed_value", "cluster", "cell_points"),
    *("vp", "left", "rate", "completes", "shortfall", "unobtainable"),
    verb=len(parts.VERB_NAMES),
    kind=KINDS,
    near=KINDS,  # neighbours, or what a card lacks
    near_detail=KINDS,  # neighbours that are bare, or a cell's neighbours' sides
)
CONTEXT = extended(
    _FIRST_CONTEXT,
    *("plain", "sour_plain", "sour_set", "sour_ready", "sour_close", "bought_harvester", "clock"),
    *("unseen_rate", "unseen_missing", "long_cards", "change", "spare_money", "far_sites", "near_site_price"),
    last_draws=4,  # from the Bag or the pile
    unseen=_WORTHS,
    unseen_size=_WORTHS,
    demand=KINDS,  # pieces on an unseen card
    harvested=KINDS,
    near_sites_of=KINDS,
    affordable=KINDS,
    # These are in turn order.
    leads=_RIVALS,
    rivals_money=_RIVALS,
    rivals_patches=_RIVALS,
    rivals_stakes=_RIVALS,
)
ROW = extended(_FIRST_ROW, "demand", "harvested", "near_sites_of", "spoils_site", "beyond")
VERSION = "meadows-2"
SPARE_STATES = 0
EARLIER = {"meadows-1": (width(_FIRST_CONTEXT), width(_FIRST_ROW))}  # of the context and of a row


def _own_fields(size: parts.Size) -> np.dtype[np.void]:
    fields = layout(size, 1).fields
    return as_record(
        replace(f, name=f.name.removeprefix("own_")) for f in fields if f.name.startswith("own_")
    )


_observation_at = overlay({state: as_record(layout(size, 1).fields) for size, state in STATE_OF.items()})
_rival_at = overlay({state: _own_fields(size) for size, state in STATE_OF.items()})


def scores(game: Game, observations: Array) -> Array:
    """(games, players): your points, then each rival's."""
    seen = game.layout.split(observations)
    owners = [name.removesuffix("_score_tens") for name in seen if name.endswith("_score_tens")]
    return np.stack(
        [seen[f"{o}_score_tens"] * np.float32(10) + seen[f"{o}_score_units"] for o in owners], axis=1
    )


@inline
def _patches(seen: State) -> int:
    return int(min(seen.own_patches, len(seen.own_patch_kind)))


@inline
def _nearness(count: int, few: int) -> float:
    """0 while more than a few are left, rising to 1 as they run out."""
    return max(few - count, 0) / few


@rule
def _describe_table(seen: State, out: State) -> None:
    out.acted, out.retrieved, out.first_patch = seen.acted, seen.retrieved, seen.first_patch
    out.owed, out.last_turn = seen.owed / 6, seen.final_turns > 0
    out.bag, out.bag_low = seen.bag_left / 30, _nearness(seen.bag_left, 6)
    out.pile, out.pile_low = seen.pile_left / 20, _nearness(seen.pile_left, 6)
    out.harvesters_left, out.harvesters_low = seen.harvesters_left / 6, _nearness(seen.harvesters_left - 1, 3)
    out.rounds_low = _nearness(100 * seen.rounds_left[0] + seen.rounds_left[1], 20)
    add(out.phase, seen.phase, 1.0)
    add(out.confectioner, seen.own_confectioner, 1.0)
    add(out.sour, seen.sour - 1, 1.0)
    add(out.supply, seen.own_supply, 1.0)
    add(out.holding, (seen.waiting[0] if seen.phase == parts.PLACING else seen.in_hand) - GUMMY, 1.0)
    for space in range(MARKET_SPACES):
        out.patches_waiting += (seen.waiting[space] > 0) / 2
        if seen.market[space] > 0:
            add(
                out.market,
                seen.market[space] - GUMMY,
                (1 + seen.market[space]) / (1 + seen.market_price[space]),
            )
            add(out.affordable, seen.market[space] - GUMMY, (seen.market_price[space] <= seen.own_money) / 2)
    for kind in range(KINDS):
        out.in_bag[kind] = 2 * seen.bag[kind] / max(seen.bag_left, 1)
        out.sour_stacks[kind] = seen.sour_stacks[kind] / 3
        out.wanted[kind] = min(seen.wanted[kind], 12) / 4


@rule
def _describe_house(s: State, seen: State, out: State) -> None:
    out.plain, out.sour_plain = seen.own_confectioner == parts.PLAIN, seen.sour - 1 == parts.PLAIN
    out.sour_set, out.bought_harvester = (s.sour_set - parts.SOUR_SET) / 2, seen.bought_harvester
    for kind in range(KINDS):
        out.sour_ready += seen.sour_stacks[kind] == s.sour_set
        out.sour_close += (seen.sour_stacks[kind] == s.sour_set - 1) / 2
    draws = min(seen.bag_left, seen.pile_left)
    out.clock = draws / 16
    add(out.last_draws, draws, 1.0)


@rule
def _describe_unseen(seen: State, out: State) -> None:
    """What tells one deck from another."""
    points = pieces = 0
    for index in range(_WORTHS):
        cards = size = 0
        worth = parts.WORTHS[index]
        for card in range(CARDS):
            counted = seen.card_unseen[card] * (seen.card_vp[card] == worth)
            cards += counted
            size += counted * seen.card_left[card]
        out.unseen[index], out.unseen_size[index] = (
            2 * cards / max(seen.pile_left, 1),
            size / max(cards, 1) / 6,
        )
        points += cards * worth
        pieces += size
    out.unseen_rate = points / max(pieces, 1)
    for kind in range(KINDS):
        demand = 0
        for card in range(CARDS):
            demand += seen.card_unseen[card] * seen.card_lacks[kind, card]
        out.demand[kind] = demand / max(seen.pile_left, 1) / 2
        out.unseen_missing += out.demand[kind] * out.missing[kind]


@rule
def _describe_meadow(seen: State, out: State) -> None:
    money, cheapest = seen.own_money, _MAX_PRICE
    out.score = (10 * seen.own_score_tens + seen.own_score_units) / 50
    out.money, out.money_low, out.patches = money / 15, _nearness(money, 6), seen.own_patches / 10
    for patch in range(_patches(seen)):
        kind = min(max(seen.own_patch_kind[patch] - GUMMY, 0), _WILD)
        out.owned[kind] += 1 / 3
        out.stock[kind] += seen.own_patch_candy[patch] / 2
        out.sprites[kind] += seen.own_patch_sprites[patch]
        out.harvesters += seen.own_patch_harvester[patch] / 2
        out.near_sites += (seen.patch_sides[patch] == SIDES - 1) / 3
        out.harvested[kind] += seen.own_patch_harvester[patch] / 2
        if kind != _WILD:
            out.far_sites += (seen.patch_sides[patch] == SIDES - 2) / 4
            if seen.patch_sides[patch] == SIDES - 1:
                out.near_sites_of[kind] += 1 / 2
                out.near_site_price += seen.harvester_price[patch] / 20
        if seen.own_patch_sprites[patch] == 0 or seen.own_confectioner == parts.LEAF:
            out.growth[kind] = max(out.growth[kind], seen.sprite_candy[patch] / 3)
            out.best_growth = max(out.best_growth, seen.sprite_candy[patch] / 3)
            out.best_dollars = max(out.best_dollars, seen.sprite_dollars[patch] / 10)
        if seen.harvester_points[patch] > 0:
            points, price = seen.harvester_points[patch] / 6, seen.harvester_price[patch]
            out.sites += 1 / 2
            out.best_site = max(out.best_site, points)
            out.best_site_affordable = max(out.best_site_affordable, points * (price <= money))
            cheapest = min(cheapest, price)
    out.site_shortfall = max(cheapest - money, 0) / 10
    out.spare_money = max(money - cheapest + 1, 0) / 10  # 0 unless a site is affordable
    out.change = money % parts.DOLLARS_A_POINT / 4
    for kind in range(KINDS):
        out.missing[kind] = out.owned[kind] == 0


@rule
def _shortfall(seen: State, context: State, card: int) -> float:
    """The pieces that a card would still lack after taking what it can from the Meadow."""
    pieces = 0.0 if seen.sour - 1 == parts.LEAF else 2.0 * context.stock[_WILD]
    for kind in range(_WILD):
        pieces += min(seen.card_lacks[kind, card], 2.0 * context.stock[kind])
    return float(max(seen.card_left[card] - pieces, 0.0))


@inline
def _takes(seen: State, card: int, kind: int) -> bool:
    return bool(seen.sour - 1 != parts.LEAF if kind == _WILD else seen.card_lacks[kind, card] > 0)


@inline
def _rate(seen: State, card: int) -> float:
    """Points for each piece that a card lacks."""
    return float(seen.card_vp[card] / max(seen.card_left[card], 1))


@rule
def _describe_cards(seen: State, out: State) -> None:
    for card in range(CARDS):
        if seen.own_card_open[card]:
            vp = seen.card_vp[card]
            out.cards += 1 / 3
            out.card_points += vp / 18
            out.card_pieces += min(seen.card_left[card], _LONG_CARD) / 12
            out.long_cards += max(seen.card_left[card] - _LONG_CARD, 0) / 6
            out.card_promise += _rate(seen, card) / 6
            out.points_in_reach += vp / 6 * (_shortfall(seen, out, card) == 0)
            for kind in range(KINDS):
                if _takes(seen, card, kind):
                    out.feeding[kind] = max(out.feeding[kind], _rate(seen, card) / 3)


@rule
def _describe_rivals(s: State, observation: Array, out: State) -> None:
    seen = _observation_at(s, observation, 0)
    offset, rivals = size_of(seen), s.players - 1
    out.rivals = rivals / 2
    for place in range(rivals):
        rival = _rival_at(s, observation, offset)
        offset += size_of(rival)
        lead = 2 * (out.score - (10 * rival.score_tens + rival.score_units) / 50)
        out.lead = lead if out.rival_patches == 0 else min(out.lead, lead)
        out.rival_money += rival.money / (15 * rivals)
        out.rival_patches += rival.patches / (10 * rivals)
        out.rival_supply += rival.supply / (3 * rivals)
        cards = harvesters = stakes = 0
        for card in range(CARDS):
            cards += rival.card_open[card]
            stakes += rival.card_open[card] * seen.card_vp[card]
        for patch in range(len(rival.patch_harvester)):
            harvesters += rival.patch_harvester[patch]
        out.rival_cards += cards / (3 * rivals)
        out.rival_harvesters += harvesters / (2 * rivals)
        out.leads[place], out.rivals_money[place] = lead, rival.money / 15
        out.rivals_patches[place], out.rivals_stakes[place] = rival.patches / 10, stakes / 18


@rule
def _describe_kind(context: State, kind: int, out: State) -> None:
    if 0 <= kind < KINDS:
        out.kind[kind], out.value = 1, (kind + GUMMY) / 3
        out.wanted, out.stock = context.wanted[kind], context.stock[kind]
        out.owned, out.feeding = context.owned[kind], context.feeding[kind]
        out.demand, out.harvested = context.demand[kind], context.harvested[kind]
        out.near_sites_of = context.near_sites_of[kind]


@rule
def _describe_feeding(seen: State, context: State, kind: int, out: State) -> None:
    for card in range(CARDS):
        if seen.own_card_open[card] and 0 <= kind < KINDS and _takes(seen, card, kind):
            if _shortfall(seen, context, card) == 0:
                out.finishes = max(out.finishes, seen.card_vp[card] / 6)
            if seen.card_left[card] == 1:
                out.completes = max(out.completes, seen.card_vp[card] / 6)


@rule
def _describe_card(seen: State, context: State, card: int, out: State) -> None:
    out.vp, out.rate = seen.card_vp[card] / 6, _rate(seen, card) / 3
    out.left, out.beyond = (
        min(seen.card_left[card], _LONG_CARD) / 4,
        max(seen.card_left[card] - _LONG_CARD, 0) / 4,
    )
    out.shortfall = min(_shortfall(seen, context, card), 10) / 3
    out.completes, out.finishes = out.vp * (seen.card_left[card] == 1), out.vp * (out.shortfall == 0)
    for kind in range(KINDS):
        out.near[kind] = min(seen.card_lacks[kind, card], 6) / 2
        out.unobtainable += out.near[kind] * context.missing[kind]


@rule
def _describe_neighbours(seen: State, x: int, y: int, own_kind: int, is_cell: bool, out: State) -> None:
    distance = 0
    for patch in range(_patches(seen)):
        across, along = abs(seen.own_patch_x[patch] - x), abs(seen.own_patch_y[patch] - y)
        distance += across + along
        out.corners += ((across == 1) & (along == 1)) / 2
        if across + along == 1:
            kind, sides = min(max(seen.own_patch_kind[patch] - GUMMY, 0), _WILD), seen.patch_sides[patch]
            sprites, harvester = seen.own_patch_sprites[patch], seen.own_patch_harvester[patch]
            out.near[kind] += 1
            out.same_near += kind == own_kind
            out.sprites_near += sprites
            out.harvesters_near += harvester
            if is_cell:
                out.near_detail[kind] += sides / 2
                out.almost_encloses += sides == SIDES - 2
                out.enclosed_value += (sides == SIDES - 1) * (kind != _WILD) * (kind + GUMMY) / 3
            elif sprites + harvester + seen.own_patch_candy[patch] == 0:
                out.near_detail[kind] += 1
                out.useful_near += (kind == _WILD or out.near_detail[kind] <= seen.wanted[kind]) / 2
    out.remoteness = distance / max(_patches(seen), 1) / 3


@rule
def _describe_patch(seen: State, patch: int, kind: int, out: State) -> None:
    out.sides, out.candy = seen.patch_sides[patch] / 2, seen.own_patch_candy[patch]
    out.sprites, out.harvester = seen.own_patch_sprites[patch], seen.own_patch_harvester[patch]
    out.growth, out.dollars = seen.sprite_candy[patch] / 2, seen.sprite_dollars[patch] / 6
    out.site_price, out.site_points = seen.harvester_price[patch] / 10, seen.harvester_points[patch] / 4
    _describe_neighbours(seen, seen.own_patch_x[patch], seen.own_patch_y[patch], kind, False, out)


@rule
def _describe_cell(seen: State, cell: int, kind: int, out: State) -> None:
    out.sides, out.around = seen.cell_sides[cell] / 2, seen.cell_around[cell] / 6
    out.touches, out.encloses = seen.cell_touches[cell] / 4, seen.cell_encloses[cell]
    out.cluster, out.cell_points = seen.cell_cluster[cell] / 3, seen.cell_points[cell] / 2
    _describe_neighbours(seen, seen.cell_x[cell], seen.cell_y[cell], kind, True, out)


@rule
def _describe_action(s: State, seen: State, context: State, action: int, out: State) -> None:
    verb, target = decode(s, action)
    out.verb[verb], kind = 1, -1
    if verb == parts.PLACE:
        kind = seen.waiting[0] - GUMMY
        _describe_cell(seen, target, kind, out)
    elif verb >= parts.FEED:
        kind = seen.own_patch_kind[target] - GUMMY
        _describe_patch(seen, target, kind, out)
    elif verb == parts.CARD:
        kind = seen.in_hand - GUMMY
        _describe_card(seen, context, target, out)
    elif verb == parts.BUY:
        kind, out.space = seen.market[target] - GUMMY, target / 2
    elif verb >= parts.BONUS:
        kind = target - GUMMY
    _describe_kind(context, kind, out)

    if verb in (parts.FEED, parts.CANDY):
        _describe_feeding(seen, context, kind, out)
        out.spoils_site = verb == parts.FEED and 0 < context.spare_money <= (kind + GUMMY + 0.5) / 10
    elif verb in (parts.BUY, parts.HARVESTER):
        price = seen.market_price[target] if verb == parts.BUY else seen.harvester_price[target]
        out.price, out.change = price / 4, min(seen.own_money - seen.owed - price, 20) / 6
    elif verb == parts.PAY:
        out.overpaid, out.settles = max(kind + GUMMY - seen.owed, 0) / 2, kind + GUMMY >= seen.owed


@describe_position.implement(*parts.STATES)
@inline
def _describe(
    s: State, spare: Array, observation: Array, actions: Array, context: State, rows: Array
) -> None:
    """The template lends only its size, its player count and `sour_set`."""
    seen = _observation_at(s, observation, 0)
    _describe_table(seen, context)
    _describe_house(s, seen, context)
    _describe_meadow(seen, context)
    _describe_unseen(seen, context)
    _describe_cards(seen, context)
    _describe_rivals(s, observation, context)
    for row in range(len(actions)):
        _describe_action(s, seen, context, actions[row], rows[row])
