"""What the value network sees of Meadows: the position after a move, before anything is drawn.

The move is played on a scratch copy without ending the turn or refilling the Market, and a card or Patch
that it draws counts as unknown. So the values of a position's moves carry no noise from chance.
"""

from ...envs.compiler.bits import count, members, nothing, some
from ...envs.compiler.jit import inline, rule
from ...envs.compiler.memory import assign, assign_all_but_last_field, clear, overlay
from ...envs.dreadful_meadows.rules.legal import decode
from ...envs.dreadful_meadows.rules.meadow import Meadow, harvester_sites, score
from ...envs.dreadful_meadows.rules.moves import handle
from ...envs.dreadful_meadows.rules.table import (
    bag_left,
    card_penalty,
    cards_taking,
    end_trigger,
    feedable,
    pile_left,
    price,
)
from ...envs.dreadful_meadows.state import (
    CANDY,
    CARD,
    CHOOSING_BONUS,
    CHOOSING_CANDY,
    DOLLARS_A_POINT,
    EMPTY,
    END,
    FEEDING,
    FIRST_CANDY,
    GUMMY,
    MARKET_SPACES,
    NINA,
    NOT_TRIGGERED,
    PAY,
    PAYING,
    PLACING,
    STATES,
    TREE,
    TURN,
    WITHHOLD,
    WITHHOLDING,
    WORTHS,
)
from ...envs.engine import core
from ...envs.engine.core import Array, State
from ..value import afterstates
from ..value.features import as_record
from ..value.network import Activations
from .inputs import FEATURES
from .rollout_policy import best_candy, best_card, best_payment, cheapest
from .shape import capped, describe_growth, describe_shape

__all__ = ["FEATURES"]

WIN_POINTS = 6.0
A_ROUND = 0.5  # points. Only the players end a game for several, so without a cost they would idle.
_A_PATCH_BUILT = 0.4  # against a Harvester
_features_at = overlay(dict.fromkeys(STATES, as_record(FEATURES)))


@inline
def _step(run: Array, value: int) -> None:
    """Count `value` in a one-hot run, whose last place also stands for anything more."""
    run[min(value, len(run) - 1)] += 1


@inline
def _standing(s: State, seat: int) -> float:
    delay = A_ROUND * s.turns / s.players if s.players > 1 else 0.0
    return float(afterstates.lead(s.scores, s.players, seat) - delay)


@inline
def _play_through(s: State, m: Meadow, verb: int, target: int) -> bool:
    """Play a move, then its small follow-ups by the rollout policy. True if it had none."""
    settled = True
    while True:
        s.phase = TURN
        handle(s, m, verb, target)
        if s.phase == FEEDING:
            verb, target = CARD, best_card(s, cards_taking(s, m, s.in_hand))
        elif s.phase == CHOOSING_CANDY:
            verb, target = CANDY, best_candy(s, m)
        elif s.phase == PAYING:
            verb, target = PAY, best_payment(s, m)
        elif s.phase == WITHHOLDING:
            verb, target = WITHHOLD, cheapest(m, s.fresh)
        else:
            return settled
        settled = False


@inline
def _waiting(s: State) -> int:
    patches = 0
    for kind in s.waiting:
        patches += kind != EMPTY
    return patches


@inline
def _hide_draws(before: State, s: State, m: Meadow, out: State) -> None:
    for card in members(m.open_cards & before.unseen_cards):
        m.penalty -= card_penalty(s, card)
        out.card_coming = 1
    m.open_cards &= ~before.unseen_cards
    for place in range(MARKET_SPACES):
        drawn = place == 0 and s.bag_next != before.bag_next
        out.waiting[EMPTY if drawn else s.waiting[place]] += s.waiting[place] != EMPTY


@inline
def _describe_clock(s: State, out: State) -> None:
    out.pile, out.bag, out.harvesters_left = pile_left(s), bag_left(s), s.harvesters_left
    out.last_turn = s.trigger != NOT_TRIGGERED or end_trigger(s) != NOT_TRIGGERED
    out.rounds = 0 if out.last_turn else min(out.pile, out.bag)
    _step(out.rounds_step, min(out.rounds, 5 + out.rounds // 4))
    _step(out.pile_step, out.pile)
    _step(out.bag_step, out.bag)
    _step(out.harvesters_step, s.harvesters_left)
    out.sour[s.sour + 1] = 1
    for kind in range(GUMMY, TREE + 1):
        out.sour_stacks[s.sour_stacks[kind]] += 1


@inline
def _describe_turn(s: State, m: Meadow, ending: bool, out: State) -> None:
    phase = PLACING if s.phase == TURN and s.waiting[0] != EMPTY else s.phase
    spent = s.acted and not out.card_coming and not some(feedable(s, m) | s.retrievable)
    out.turn_over = phase == TURN and (ending or spent)
    if out.turn_over:
        return
    out.phase[phase], out.acted, out.owed = 1, s.acted, s.owed
    for patch in members(s.retrievable):
        out.retrievable[m.kind[patch]] += s.settled[patch]
    if phase == CHOOSING_BONUS:
        out.bonus_from[m.kind[s.focus]] = 1
    if s.first_patch and m.confectioner == NINA:
        out.first_waiting[s.waiting[0]] = 1


@inline
def _describe_stock(s: State, m: Meadow, money: int, out: State) -> None:
    for kind in range(GUMMY, TREE + 1):
        out.patches[kind] = count(m.of_kind[kind])
        out.has_kind[kind] = some(m.of_kind[kind])
    for patch in members(m.with_candy):
        out.candy[m.kind[patch]] += m.candy[patch]
    for patch in members(m.with_sprite):
        out.sprites[m.kind[patch]] += m.sprites[patch]
    out.supply[m.supply] = 1
    out.money, out.change = capped(money), money % DOLLARS_A_POINT
    _step(out.money_step, min(money, 5 + money // 3))
    _step(out.harvester_count, count(m.harvesters))
    for space in range(MARKET_SPACES):
        kind = s.market[space]
        out.market[space, kind] = 1
        out.affordable[kind] |= kind != EMPTY and price(s, m, space) <= money


@inline
def _describe_cards(s: State, m: Meadow, out: State) -> None:
    wild = out.candy[TREE] if s.takers[TREE] != 0 else 0
    _step(out.hand, count(m.open_cards) + out.card_coming)
    out.stake = capped(m.penalty)
    for card in members(m.open_cards):
        left, at_hand, growable = s.card_left[card], int(wild), 0
        for kind in range(GUMMY, TREE):
            lacks = s.card_lacks[kind, card]
            at_hand += min(lacks, out.candy[kind])
            growable += lacks * out.has_kind[kind]
            out.lacks[kind] = capped(out.lacks[kind] + min(lacks, left))
        worth = s.card_vp[card] // WORTHS[0] - 1
        if left > 0:  # a blank card can never be finished
            _step(out.left[worth], left - 1)
            _step(out.short[worth], max(left - at_hand, 0))
            _step(out.missing[worth], max(left - growable, 0))
    for kind in range(GUMMY, TREE):
        out.unmet[kind] = max(out.lacks[kind] - out.candy[kind], 0)
        out.feedable = capped(out.feedable + min(out.lacks[kind], out.candy[kind]))
        out.best_lacks[kind] = s.card_lacks[kind, best_card(s, m.open_cards)] if m.open_cards else 0


@inline
def _describe_rivals(before: State, s: State, out: State) -> None:
    rivals = s.players - 1
    patches = harvesters = sites = money = stakes = lacks = best = 0
    for place in range(1, s.players):
        seat = core.seat_after(s.seat, place, s.players)
        rival = before.meadows[seat]
        out.rival_confectioners[rival.confectioner] += 1
        patches, money, best = patches + rival.size, money + rival.money, max(best, s.scores[seat])
        harvesters, sites = harvesters + count(rival.harvesters), sites + count(harvester_sites(rival))
        for card in members(rival.open_cards):
            stakes, lacks = stakes + s.card_vp[card], lacks + s.card_left[card]
    out.rivals[rivals - 1], out.seat = 1, s.seat
    out.lead, out.lead_on_best = (
        capped(int(afterstates.lead(s.scores, s.players, s.seat))),
        capped(s.scores[s.seat] - best),
    )
    out.rival_harvesters, out.rival_sites = harvesters, sites
    out.rival_patches, out.rival_money = patches // rivals, capped(money // rivals)
    out.rival_stakes, out.rival_lacks = capped(stakes // rivals), capped(lacks // rivals)


@afterstates.describe.implement(*STATES)
@rule
def describe(before: State, action: int, s: State, activations: Activations) -> None:
    m, out = s.meadows[0], _features_at(s, activations.features, 0)
    assign_all_but_last_field(s, before)  # of the Meadows, only the mover's can change
    assign(m, before.meadows[before.seat])
    verb, target = decode(s, action)
    activations.settled = _play_through(s, m, verb, target)
    activations.context = m.confectioner

    clear(activations.features)
    _hide_draws(before, s, m, out)
    s.scores[s.seat] = score(m)
    for place in range(s.players):
        activations.leads[place] = _standing(s, core.seat_after(s.seat, place, s.players))
    useful = nothing(m.patches)
    for kind in range(GUMMY, TREE + 1):
        useful |= m.of_kind[kind] if cards_taking(s, m, kind) != 0 else nothing(useful)

    _describe_clock(s, out)
    _describe_turn(s, m, verb == END, out)
    _describe_stock(s, m, m.money - s.owed, out)
    _describe_cards(s, m, out)
    describe_growth(m, useful, out)
    describe_shape(m, m.money - s.owed, out)
    activations.built = count(m.harvesters) + _A_PATCH_BUILT * (m.size + _waiting(s))
    if s.players > 1:
        _describe_rivals(before, s, out)


@afterstates.list_candidates.implement(*STATES)
@inline
def list_candidates(s: State, actions: Array) -> int:
    wild = FIRST_CANDY + TREE - GUMMY
    if core.is_legal(s, wild):  # wild Candy does all that another kind would
        actions[0] = wild
        return 1
    return core.list_legal(s, actions)


@afterstates.utility.implement(*STATES)
@inline
def utility(s: State, seat: int) -> float:
    return _standing(s, seat) + (WIN_POINTS * core.win_reward(s, seat) if s.players > 1 else 0.0)
