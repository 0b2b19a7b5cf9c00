"""The moves of Dreadful Meadows, and the flow of a turn.

A handler that needs a further choice sets `s.phase`. If none does, the turn carries on by itself.
"""

from ...compiler.bits import count, has, members, minus, nothing, some
from ...compiler.jit import inline, rule
from ...compiler.memory import copy
from ...engine import core
from ...engine.core import RUNNING, TERMINATED, TRUNCATED, State
from ...engine.events import report
from .. import events
from ..state import (
    BONUS,
    BUY,
    BUYING,
    CANDY,
    CARD,
    CHOOSING_BONUS,
    CHOOSING_CANDY,
    EMPTY,
    END,
    FEED,
    FEEDING,
    GUMMY,
    HARVESTER,
    IGOR,
    JACK,
    LUNA,
    MARKET_SPACES,
    NINA,
    NOT_TRIGGERED,
    PAY,
    PAYING,
    PHANTOM,
    PLACE,
    PLACING,
    PUMPKIN,
    RETRIEVE,
    SENDING_SPRITE,
    SKIP,
    SPRITE,
    STATES,
    TREACLE,
    TREE,
    TURN,
    UNSET,
    WITHHOLD,
    WITHHOLDING,
)
from . import sour
from .legal import bonus_room, decode, offer_moves
from .meadow import Meadow, add_candy, add_harvester, add_patch, add_sprites, growth, score, worth
from .table import (
    bag_left,
    card_penalty,
    draw_patch,
    end_trigger,
    feedable,
    fill_card,
    pile_left,
    price,
    refill_market,
    surcharge,
    take_card,
    wanted_kinds,
)

PHANTOM_CANDY = 2
_MONEY_RANGE, _PATCH_RANGE = 4096, 128  # above any Meadow's, so that tie-breaks never outweigh a point


@inline
def _take_action(s: State) -> None:
    """Any action but a retrieval leaves no Sprite to retrieve this turn."""
    if not s.acted:
        s.acted = True
        s.retrievable = nothing(s.retrievable)


@inline
def _hold_candy(s: State, kind: int) -> None:
    s.in_hand = kind
    s.phase = FEEDING


@inline
def _feed(s: State, m: Meadow, patch: int) -> None:
    add_candy(m, patch, -1)
    _hold_candy(s, m.kind[patch])
    report(s, events.Lifted(patch, m.kind[patch]))


@inline
def _card(s: State, m: Meadow, card: int) -> None:
    fill_card(s, m, card, s.in_hand)
    report(s, events.Filled(card + 1, s.in_hand, s.card_left[card]))
    if s.card_left[card] == 0:
        report(s, events.Completed(card + 1, s.card_vp[card]))
        if card_penalty(s, card) > 0:
            report(s, events.Refunded(card_penalty(s, card)))
    s.in_hand = EMPTY


@inline
def _buy(s: State, m: Meadow, space: int) -> None:
    _take_action(s)
    s.purchased = s.first_patch = True
    s.owed += price(s, m, space)
    report(s, events.Picked(s.market[space], price(s, m, space)))
    if m.confectioner == JACK and surcharge(space) > 0:
        report(s, events.Waived(surcharge(space)))
    last = 0
    while s.waiting[last] != EMPTY:
        last += 1
    s.waiting[last] = s.market[space]
    s.market[space] = EMPTY
    s.phase = BUYING


@inline
def _harvester(s: State, m: Meadow, patch: int) -> None:
    _take_action(s)
    s.bought_harvester = True
    s.owed, s.focus = m.around[patch], patch
    s.phase = PAYING
    report(s, events.Ordered(patch, s.owed))


@inline
def _pay(s: State, m: Meadow, patch: int) -> None:
    add_candy(m, patch, -1)
    balance = s.owed - m.kind[patch]
    s.owed = max(balance, 0)  # no change is given
    report(s, events.Paid(m.kind[patch], s.owed, s.owed - balance))
    if s.owed > 0:
        s.phase = PAYING
    elif s.bought_harvester:
        s.harvesters_left -= 1
        report(s, events.Built(s.focus, m.sprites[s.focus]))
        add_harvester(m, s.focus)


@inline
def _why_it_lapses(m: Meadow, kind: int) -> int:
    if kind == PUMPKIN:
        return events.NO_SPRITE if m.supply == 0 else events.NO_ROOM
    return events.NO_TAKER if kind == GUMMY else events.NO_PATCH if kind == TREACLE else events.NO_CARD


@rule
def _bonus(s: State, m: Meadow, kind: int) -> None:
    """The Bonus of a kind, from the Patch in focus. One that cannot be done lapses."""
    if kind == GUMMY and wanted_kinds(s, m) != 0:
        s.phase = CHOOSING_CANDY
    elif kind == PHANTOM:
        add_candy(m, s.focus, PHANTOM_CANDY)
        report(s, events.BonusGrowth(PHANTOM_CANDY, PHANTOM_CANDY * m.kind[s.focus]))
    elif kind == TREACLE and bag_left(s) > 0:
        for place in range(MARKET_SPACES - 1, 0, -1):
            s.waiting[place] = s.waiting[place - 1]
        s.waiting[0] = draw_patch(s)
        report(s, events.BonusPatch(s.waiting[0]))
    elif kind == PUMPKIN and some(bonus_room(s, m)):
        s.phase = SENDING_SPRITE
    elif kind == TREE and pile_left(s) > 0:
        card = take_card(s, m)
        report(s, events.BonusCard(card + 1, s.card_vp[card]))
        if card_penalty(s, card) > 0:
            report(s, events.Charged(card_penalty(s, card)))
    else:
        report(s, events.BonusLapsed(kind, _why_it_lapses(m, kind)))


@inline
def _place(s: State, m: Meadow, cell: int) -> None:
    kind = s.waiting[0]
    for place in range(MARKET_SPACES - 1):
        s.waiting[place] = s.waiting[place + 1]
    s.waiting[MARKET_SPACES - 1] = EMPTY
    s.focus = add_patch(m, cell, kind)
    report(s, events.Placed(m.x[s.focus], m.y[s.focus], kind))
    if s.first_patch and m.confectioner == NINA:
        report(s, events.BonusEarned(kind))
        _bonus(s, m, kind)
    s.first_patch = False


@inline
def _sprite(s: State, m: Meadow, patch: int) -> None:
    _take_action(s)
    discarded = m.candy[patch]
    add_candy(m, patch, -discarded)
    add_sprites(m, patch, 1)
    grown = growth(m, patch)
    report(s, events.SpritePlaced(patch, discarded, count(grown), worth(m, grown)))
    if m.sprites[patch] > 1:
        report(s, events.Shared(patch, m.sprites[patch]))
    for other in members(grown):
        add_candy(m, other, 1)
        report(s, events.Grew(other))
        if other == patch or has(m.harvesters, other):
            report(s, events.GrewForIgor(other))
    if s.sour == IGOR and some(grown):
        s.fresh = grown
        s.phase = WITHHOLDING


@inline
def _withhold(s: State, m: Meadow, patch: int) -> None:
    add_candy(m, patch, -1)
    s.fresh = nothing(s.fresh)
    report(s, events.Withheld(patch, m.kind[patch]))


@inline
def _retrieve(s: State, m: Meadow, patch: int) -> None:
    cancelled = s.sour == LUNA and not s.retrieved
    s.acted = s.retrieved = True
    add_sprites(m, patch, -1)
    s.settled[patch] -= 1
    if s.settled[patch] == 0:
        s.retrievable = minus(s.retrievable, patch)
    s.focus = patch
    report(s, events.Retrieved(patch, m.kind[patch]))
    if cancelled:
        report(s, events.BonusCancelled(m.kind[patch]))
    elif m.confectioner == LUNA:
        s.phase = CHOOSING_BONUS
    else:
        _bonus(s, m, m.kind[patch])


@inline
def begin_turn(s: State, seat: int) -> None:
    m = s.meadows[seat]
    s.seat = seat
    s.acted = s.retrieved = s.bought_harvester = False
    s.retrievable = m.with_sprite
    copy(s.settled, m.sprites)


@inline
def _count_down(s: State) -> bool:
    """Move the game's clock on at the end of a turn, and tell whether the game is over."""
    if s.trigger != NOT_TRIGGERED:
        s.final_turns -= 1
    elif end_trigger(s) != NOT_TRIGGERED:
        s.trigger, s.final_turns = end_trigger(s), s.players - 1
    elif s.sour != UNSET:
        sour.take_turns(s)
        s.trigger = end_trigger(s)
        s.final_turns = s.trigger != NOT_TRIGGERED
    return bool(s.trigger != NOT_TRIGGERED and s.final_turns == 0)


@inline
def _end_turn(s: State) -> None:
    s.turns += 1
    trigger, m = s.trigger, s.meadows[s.seat]
    over = _count_down(s)
    if over or s.turns == s.max_turns:
        core.finish(s, TERMINATED if over else TRUNCATED)
        if m.penalty > 0:
            report(s, events.Penalised(count(m.open_cards), m.penalty))
    else:
        begin_turn(s, 0 if s.seat + 1 == s.players else s.seat + 1)
        if s.trigger != trigger:
            report(s, events.Triggered(s.trigger, s.final_turns))


@inline
def _carry_on(s: State, m: Meadow, ending: bool) -> None:
    s.focus = UNSET
    if s.waiting[0] != EMPTY:
        s.phase = PLACING
        return
    if s.purchased:
        s.purchased = False
        refill_market(s)
    if ending or (s.acted and not some(feedable(s, m) | s.retrievable)):
        _end_turn(s)


@inline
def handle(s: State, m: Meadow, verb: int, target: int) -> None:
    """What a move itself does, before the turn carries on."""
    if verb == FEED:
        _feed(s, m, target)
    elif verb == CARD:
        _card(s, m, target)
    elif verb == SPRITE:
        _sprite(s, m, target)
    elif verb == RETRIEVE:
        _retrieve(s, m, target)
    elif verb == BUY:
        _buy(s, m, target)
    elif verb == HARVESTER:
        _harvester(s, m, target)
    elif verb == PAY:
        _pay(s, m, target)
    elif verb == PLACE:
        _place(s, m, target)
    elif verb == CANDY:
        report(s, events.BonusCandy(target))
        _hold_candy(s, target)
    elif verb == BONUS:
        report(s, events.BonusChosen(target))
        _bonus(s, m, target)
    elif verb == WITHHOLD:
        _withhold(s, m, target)
    elif verb == SKIP:
        report(s, events.BonusDeclined(PUMPKIN))
    else:
        report(s, events.Ended(s.seat))


@core.apply.implement(*STATES)
@rule
def apply(s: State, action: int) -> None:
    m = s.meadows[s.seat]
    verb, target = decode(s, action)
    s.phase = TURN
    handle(s, m, verb, target)
    s.scores[s.seat] = score(m)
    if s.phase == TURN:
        _carry_on(s, m, verb == END)
    if s.status == RUNNING:
        offer_moves(s)


@core.standing.implement(*STATES)
@rule
def standing(s: State, seat: int) -> int:
    """Points, then leftover Candy, then Patches."""
    m = s.meadows[seat]
    return int((s.scores[seat] * _MONEY_RANGE + m.money) * _PATCH_RANGE + m.size)
