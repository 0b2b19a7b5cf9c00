"""What a Dreadful Meadows player sees: the table, their own pieces, then each rival's.

A table of Patches, cells or cards is stored column by column, so that each column is one block move.
Rows past the last Patch or cell hold zeros.
"""

from collections.abc import Mapping
from dataclasses import replace

from ..compiler.bits import count, divide, members, nothing, only
from ..compiler.jit import inline, rule
from ..compiler.memory import clear, copy, overlay, prefetch, size_of, spread
from ..compiler.simd_bytes import flags_of, load_over, store, where
from ..engine import core
from ..engine.core import MAX_SEATS, Array, State
from ..engine.layout import INT8_MAX, Field, Layout, TokenKind, as_record, prefixed
from .rules.meadow import Meadow, cell_neighbours, growable, joining
from .rules.table import bag_left, pile_left, price
from .state import (
    CARD,
    CARDS,
    CONFECTIONERS,
    EMPTY,
    FEED,
    FEEDING,
    GUMMY,
    IGOR,
    KINDS,
    MARKET_SPACES,
    MAX_HARVESTERS,
    MAX_PIECES,
    PHASE_NAMES,
    PLACE,
    PLACING,
    SIDES,
    SOUR_SET,
    SPRITES,
    STATE_OF,
    STATES,
    TREE,
    UNSET,
    WORTHS,
    Size,
)

MAX_ROUNDS = 10_000
_USUAL_PATCHES = 12
_MAX_CANDY = 6
_MAX_PRICE = TREE + MARKET_SPACES - 1


def _table_fields(size: Size) -> list[Field]:
    kinds, market, patches = (KINDS,), (MARKET_SPACES,), (size.patches,)
    return [
        Field(
            "phase",
            (),
            0,
            len(PHASE_NAMES) - 1,
            f"What is asked: {', '.join(PHASE_NAMES)}.",
            categorical=True,
        ),
        Field("seat", (), 0, MAX_SEATS - 1, "Your seat; seat 0 moves first."),
        Field("mover", (), 0, MAX_SEATS - 1, "How many seats after you the seat to move is."),
        Field("acted", (), 0, 1, "1 once this turn's action has begun."),
        Field("retrieved", (), 0, 1, "1 once this turn has retrieved a Sprite."),
        Field("bought_harvester", (), 0, 1, "1 if this turn's action is a Harvester."),
        Field("first_patch", (), 0, 1, "1 while a purchase has placed nothing."),
        Field("owed", (), 0, MARKET_SPACES * _MAX_PRICE, "Dollars still to pay.", typical=10),
        Field("in_hand", (), 0, TREE, "The kind of Candy on its way to a card.", categorical=True),
        Field("waiting", market, 0, TREE, "Kinds of the Patches to place, the next first.", categorical=True),
        Field("market", market, 0, TREE, "The Market's kinds, from the left.", categorical=True),
        Field("market_price", market, 0, _MAX_PRICE, "What each costs you."),
        Field("bag", kinds, 0, size.bag, "Patches in the Bag, by kind.", typical=size.bag // 4),
        Field("bag_left", (), 0, size.bag, "Patches in the Bag."),
        Field("pile_left", (), 0, CARDS, "Cards in the pile."),
        Field("harvesters_left", (), 0, MAX_HARVESTERS, "Harvesters available."),
        Field("final_turns", (), 0, MAX_SEATS - 1, "Once the end is triggered, the turns left; else 0."),
        Field("rounds_left", (2,), 0, MAX_ROUNDS // 100, "Rounds before truncation: hundreds, and the rest."),
        Field("sour", (), 0, CONFECTIONERS, "The Sour side, from 1; 0 for none.", categorical=True),
        Field("sour_stacks", kinds, 0, SOUR_SET, "The Sour opponent's Patches, by kind."),
        Field(
            "wanted",
            kinds,
            0,
            INT8_MAX,
            "Candy that your open cards lack, by kind (127: or more).",
            typical=8,
        ),
        Field("retrievable", patches, 0, 1, "1 if the mover can retrieve from it.", "patch"),
        Field("settled", patches, 0, SPRITES, "The mover's Sprites there since the turn began.", "patch"),
        Field("fresh", patches, 0, 1, "1 if the mover can withhold from it.", "patch"),
        Field("focus", patches, 0, 1, "1 if it gets the mover's Harvester, or gives the Bonus.", "patch"),
    ]


def _card_fields() -> list[Field]:
    cards = (CARDS,)
    return [
        Field("card_unseen", cards, 0, 1, "1 while it is in the pile.", "card"),
        Field("card_vp", cards, 0, max(WORTHS), "Its worth.", "card"),
        Field("card_left", cards, 0, MAX_PIECES, "Pieces that complete it.", "card", typical=7),
        Field(
            "card_lacks", (KINDS, CARDS), 0, MAX_PIECES, "Asked for less held, by kind.", "card", typical=3
        ),
    ]


def _insight_fields(size: Size) -> list[Field]:
    """What a player sees at a glance in their own Meadow."""
    patches, cells, most, far = (size.patches,), (size.cells,), size.patches, size.patches + 1
    return [
        Field("patch_sides", patches, 0, SIDES, "Its neighbours.", "patch"),
        Field("sprite_candy", patches, 0, most, "Pieces that a Sprite there would grow.", "patch", typical=4),
        Field("sprite_dollars", patches, 0, INT8_MAX, "Their value (127: or more).", "patch", typical=12),
        Field("harvester_price", patches, 0, SIDES * TREE, "Its neighbours' value.", "patch", typical=12),
        Field(
            "harvester_points",
            patches,
            -most,
            most,
            "What a Harvester would add, if allowed.",
            "patch",
            typical=6,
        ),
        Field("cell_x", cells, -far, far, "A free cell's x.", "cell", typical=4),
        Field("cell_y", cells, -far, far, "A free cell's y.", "cell", typical=4),
        Field("cell_sides", cells, 0, SIDES, "While you place: the Patches next to it.", "cell"),
        Field("cell_around", cells, 0, SIDES * TREE, "While you place: their value.", "cell", typical=8),
        Field(
            "cell_touches", cells, 0, SIDES * (SIDES - 1), "While you place: their sides.", "cell", typical=6
        ),
        Field(
            "cell_encloses",
            cells,
            0,
            SIDES,
            "While you place: Harvester sites it completes.",
            "cell",
            typical=1,
        ),
        Field(
            "cell_harvesters", cells, 0, SIDES, "While you place: Harvesters next to it.", "cell", typical=1
        ),
        Field(
            "cell_cluster",
            cells,
            0,
            most,
            "While you place: Patches in Clusters it joins.",
            "cell",
            typical=5,
        ),
        Field(
            "cell_points",
            cells,
            0,
            INT8_MAX,
            "While you place: points it adds (127: or more).",
            "cell",
            typical=2,
        ),
    ]


def _seat_fields(size: Size) -> list[Field]:
    patches, far = (size.patches,), size.patches
    return [
        Field(
            "confectioner",
            (),
            0,
            CONFECTIONERS - 1,
            "Jack, Nina, Igor, Luna, Leaf or plain.",
            categorical=True,
        ),
        Field("score_tens", (), -INT8_MAX, INT8_MAX, "The score now, in tens, rounded down.", typical=6),
        Field("score_units", (), 0, 9, "The rest of the score."),
        Field("money", (), 0, INT8_MAX, "The value of the Meadow's Candy (127: or more).", typical=15),
        Field("supply", (), 0, SPRITES, "Sprites in supply."),
        Field("patches", (), 0, size.patches, "Patches in the Meadow.", typical=15),
        Field("card_open", (CARDS,), 0, 1, "1 if this player holds it unfinished.", "card"),
        Field("patch_kind", patches, 0, TREE, "Its kind, which is its value.", "patch", categorical=True),
        Field("patch_x", patches, -far, far, "Its x.", "patch", typical=4),
        Field("patch_y", patches, -far, far, "Its y.", "patch", typical=4),
        Field("patch_candy", patches, 0, _MAX_CANDY, "Candy on it.", "patch", typical=2),
        Field("patch_sprites", patches, 0, SPRITES, "Sprites on it.", "patch", typical=1),
        Field("patch_harvester", patches, 0, 1, "1 if it has a Harvester.", "patch"),
    ]


def _head_fields(size: Size) -> list[Field]:
    return [*_table_fields(size), *_card_fields(), *_insight_fields(size)]


def _rivals(players: int) -> list[str]:
    return [f"rival{number}" for number in range(1, players)]


def layout(size: Size, players: int, highs: Mapping[str, int] | None = None) -> Layout:
    """`highs` widens the bounds that a house rule needs. Their scales stay."""

    def widened(field: Field) -> Field:
        high = (highs or {}).get(field.name, field.high)
        return replace(field, high=high, typical=field.high) if high > field.high else field

    seat = [*map(widened, _seat_fields(size))]
    fields = [*map(widened, _head_fields(size)), *prefixed("own", seat)]
    for rival in _rivals(players):  # the cards are the same for all, but each Meadow has its own Patches
        fields += prefixed(
            rival, (replace(f, rows=f"{rival}_patch") if f.rows == "patch" else f for f in seat)
        )
    return Layout(fields)


def token_kinds(size: Size, players: int) -> dict[str, TokenKind]:
    runs, rivals = tuple(size.actions.values()), _rivals(players)
    return {
        "patch": TokenKind(("own_patch_kind",), runs[FEED:PLACE]),
        "cell": TokenKind(("cell_x", "cell_y"), (runs[PLACE],)),  # the Tree is at 0,0, so no free cell is
        "card": TokenKind(tuple(f"{owner}_card_open" for owner in ("own", *rivals)), (runs[CARD],)),
        **{f"{rival}_patch": TokenKind((f"{rival}_patch_kind",)) for rival in rivals},
    }


_head_at = overlay({state: as_record(_head_fields(size)) for size, state in STATE_OF.items()})
_seat_at = overlay({state: as_record(_seat_fields(size)) for size, state in STATE_OF.items()})


@inline
def _observe_turn(s: State, seat: int, out: State) -> None:
    out.phase, out.seat = s.phase, seat
    out.mover = s.seat - seat if s.seat >= seat else s.seat - seat + s.players
    out.acted, out.retrieved, out.bought_harvester = s.acted, s.retrieved, s.bought_harvester
    out.first_patch, out.owed, out.in_hand = s.first_patch, s.owed, s.in_hand
    copy(out.waiting, s.waiting)
    copy(out.settled, s.settled)
    spread(out.retrievable, s.retrievable)
    spread(out.fresh, s.fresh)
    spread(out.focus, nothing(s.fresh) if s.focus == UNSET else only(s.fresh, s.focus))


@inline
def _observe_table(s: State, m: Meadow, out: State) -> None:
    copy(out.market, s.market)
    for space in range(MARKET_SPACES):
        out.market_price[space] = price(s, m, space) * (s.market[space] != EMPTY)
    copy(out.bag, s.bag_counts[GUMMY:])
    out.bag_left, out.pile_left = bag_left(s), pile_left(s)
    out.harvesters_left, out.final_turns = s.harvesters_left, s.final_turns
    rounds_left = divide(s.max_turns - s.turns + s.players - 1, s.players)[0]
    out.rounds_left[0], out.rounds_left[1] = divide(rounds_left, 100)
    out.sour = s.sour + 1
    copy(out.sour_stacks, s.sour_stacks[GUMMY:])


@inline
def _observe_cards(s: State, m: Meadow, out: State) -> None:
    spread(out.card_unseen, s.unseen_cards)
    copy(out.card_vp, s.card_vp)
    copy(out.card_left, s.card_left)
    copy(out.card_lacks, s.card_lacks[GUMMY:])
    for kind in range(GUMMY, TREE + 1):
        out.wanted[kind - GUMMY] = min(m.wanted[kind], INT8_MAX)


@inline
def _observe_growth(m: Meadow, out: State) -> None:
    """`growth` for all Patches at once. Reach is mutual, so a Patch grows for each one in its own reach."""
    placed = flags_of(m.patches)
    pieces = where(placed, int(m.confectioner == IGOR), 0)  # his grows on its own Patch too
    dollars = where(pieces > 0, load_over(m, m.kind, placed), 0)
    for patch in members(growable(m)):
        reached = flags_of(m.reach[patch])
        pieces += where(reached, 1, 0)
        dollars += where(reached, m.kind[patch], 0)  # all the Patches in the box are worth $200
    room = flags_of(~m.harvesters)
    store(out.sprite_candy, where(room, pieces, 0))
    store(out.sprite_dollars, where(room, where(dollars > INT8_MAX, INT8_MAX, dollars), 0))


@inline
def _observe_patches(m: Meadow, out: State) -> None:
    copy(out.patch_sides, m.sides)
    copy(out.harvester_price, m.around)
    copy(out.harvester_points, m.site_points)


@rule
def _observe_placing(m: Meadow, kind: int, out: State) -> None:
    for cell in range(m.cells):
        neighbours = cell_neighbours(m, cell)
        out.cell_sides[cell] = count(neighbours)
        out.cell_harvesters[cell] = count(neighbours & m.harvesters)
        for patch in members(neighbours):
            out.cell_around[cell] += m.kind[patch]
            out.cell_touches[cell] += m.sides[patch]
            out.cell_encloses[cell] += (m.sides[patch] == SIDES - 1) & (m.kind[patch] != TREE)
        cluster, points = joining(m, neighbours, kind)
        out.cell_cluster[cell], out.cell_points[cell] = cluster, min(points, INT8_MAX)


@inline
def _observe_cells(m: Meadow, out: State) -> None:
    copy(out.cell_x, m.cell_x)
    copy(out.cell_y, m.cell_y)
    clear(out.cell_sides)
    clear(out.cell_around)
    clear(out.cell_touches)
    clear(out.cell_encloses)
    clear(out.cell_harvesters)
    clear(out.cell_cluster)
    clear(out.cell_points)


@inline
def _observe_stock(m: Meadow, score: int, out: State) -> None:
    out.supply, out.money = m.supply, min(m.money, INT8_MAX)
    out.score_tens, out.score_units = divmod(score, 10)
    spread(out.card_open, m.open_cards)
    copy(out.patch_candy, m.candy)
    copy(out.patch_sprites, m.sprites)


@inline
def _observe_shape(m: Meadow, out: State) -> None:
    out.confectioner, out.patches = m.confectioner, m.size
    copy(out.patch_kind, m.kind)
    copy(out.patch_x, m.x)
    copy(out.patch_y, m.y)
    spread(out.patch_harvester, m.harvesters)


@core.observe.implement(*STATES)
@rule
def observe(s: State, seat: int, row: Array) -> None:
    m, head = s.meadows[seat], _head_at(s, row, 0)
    _observe_turn(s, seat, head)
    _observe_table(s, m, head)
    _observe_cards(s, m, head)
    _observe_patches(m, head)
    _observe_growth(m, head)
    _observe_cells(m, head)
    if s.phase == PLACING and seat == s.seat:
        _observe_placing(m, s.waiting[0], head)
    offset = size_of(head)
    for place in range(s.players):
        owner = core.seat_after(seat, place, s.players)
        out = _seat_at(s, row, offset)
        _observe_stock(s.meadows[owner], s.scores[owner], out)
        _observe_shape(s.meadows[owner], out)
        offset += size_of(out)


@core.observe_changes.implement(*STATES)
@inline
def observe_changes(s: State, row: Array) -> None:
    """Most moves leave the rivals, the cards and the Meadow's shape as they were: most of the row."""
    m, head = s.meadows[s.seat], _head_at(s, row, 0)
    same_shape = head.phase != PLACING and head.harvesters_left == s.harvesters_left
    if head.seat != s.seat or not same_shape:
        observe(s, s.seat, row)
        return
    if head.phase == FEEDING or head.pile_left != pile_left(s):
        _observe_cards(s, m, head)
    _observe_turn(s, s.seat, head)
    _observe_table(s, m, head)
    _observe_growth(m, head)
    _observe_stock(m, s.scores[s.seat], _seat_at(s, row, size_of(head)))
    if s.phase == PLACING:
        _observe_placing(m, s.waiting[0], head)


@core.warm.implement(*STATES)
@inline
def warm(s: State, first: int, stop: int) -> None:
    prefetch(s, s.bag)
    for seat in range(first, stop):
        m = s.meadows[seat]
        prefetch(m, m.reach[:_USUAL_PATCHES])
