"""What the value network sees of Meadows: the position after a move, before anything is drawn.

The move is played on a scratch copy without ending the turn or refilling the Market, and a card or Patch
that it draws counts as unknown. So the values of a position's moves carry no noise from chance.
"""

from ...envs.compiler.bits import Bits, count, first, members, nothing, nth, plus, some
from ...envs.compiler.jit import inline, rule
from ...envs.compiler.memory import assign, assign_all_but_last_field, clear, overlay
from ...envs.dreadful_meadows.rules.legal import decode
from ...envs.dreadful_meadows.rules.meadow import Meadow, score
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
    LEAF,
    MARKET_SPACES,
    NINA,
    NOT_TRIGGERED,
    PAY,
    PAYING,
    PLACING,
    PLAIN,
    SOUR_SET,
    STATES,
    TREE,
    TURN,
    UNSET,
    WITHHOLD,
    WITHHOLDING,
)
from ...envs.engine import core
from ...envs.engine.core import Array, State
from ..value import afterstates
from ..value.features import as_record
from ..value.network import BY_RULE_OF_THUMB, Activations
from . import heuristics  # noqa: F401 (registers the count of turns that rollouts ask for)
from .cards import describe_hand, describe_pile
from .clock import is_last_turn
from .finishing import best_points, leftover_points, stock_of
from .inputs import (
    ANY_DECK_START,
    DESIGNS,
    FEATURES,
    HAND_START,
    LAYOUT_START,
    POSITION_START,
    PROSPECTS_START,
    RIVALS_START,
    SHAPE_START,
    count_step,
)
from .patterns import describe_layout, describe_prospects
from .rivals import describe_lead, describe_rivals
from .rollout_policy import best_candy, best_payment
from .shape import capped, describe_growth, describe_means, describe_shape

__all__ = ["A_ROUND", "DESIGNS", "WIN_POINTS"]

WIN_POINTS = 6.0
A_ROUND = 0.5  # points. Only the players end a game for several, so without a cost they would idle.
_LONG_GAME, _PATIENCE = 60, 10  # rounds; after so many more, a card or a Patch drawn is worth a point
_A_PATCH_BUILT = 0.4  # against a Harvester
_MOST_RESULTS = 2**14  # ways to spend the last Candy. Past these, the cards that pay most a piece come first
# Each open card past the usual number halves that, or a typed position with a huge hand would take minutes.
_USUAL_CARDS, _FEWEST_RESULTS = 12, 64
_features_at = overlay(dict.fromkeys(STATES, as_record(FEATURES)))


@inline
def _standing(s: State, seat: int) -> float:
    delay = A_ROUND * s.turns / s.players if s.players > 1 else 0.0
    return float(afterstates.lead(s.scores, s.players, seat) - delay)


@inline
def _withholdings(s: State, m: Meadow) -> Bits:
    """The kinds of Candy that Sour Igor can be given."""
    kinds = 0
    for patch in members(s.fresh):
        kinds = plus(kinds, m.kind[patch])
    return kinds


@inline
def _play_through(s: State, m: Meadow, verb: int, target: int, way: int) -> int:
    """Play a move and its small follow-ups. Return the ways to follow it up, of which `way` was taken.

    Each card for a piece of Candy is a way, and so is each kind to withhold.
    The rollout policy does the rest.
    """
    ways = 0
    while True:
        s.phase = TURN
        handle(s, m, verb, target)
        if s.phase == FEEDING:
            cards = cards_taking(s, m, s.in_hand)
            verb, target, ways = CARD, nth(cards, way), count(cards)
        elif s.phase == WITHHOLDING:
            kinds = _withholdings(s, m)
            verb, target, ways = WITHHOLD, first(s.fresh & m.of_kind[nth(kinds, way)]), count(kinds)
        elif s.phase == CHOOSING_CANDY:
            verb, target, ways = CANDY, best_candy(s, m), BY_RULE_OF_THUMB
        elif s.phase == PAYING:
            verb, target, ways = PAY, best_payment(s, m), BY_RULE_OF_THUMB
        else:
            return ways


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
    count_step(out.rounds_step, min(out.rounds, 5 + out.rounds // 4))
    count_step(out.pile_step, out.pile)
    count_step(out.bag_step, out.bag)
    count_step(out.harvesters_step, s.harvesters_left)
    if s.sour != PLAIN:
        out.sour[s.sour + 1] = 1
    for kind in range(GUMMY, TREE + 1):
        out.sour_stacks[max(s.sour_stacks[kind] + SOUR_SET - s.sour_set, 0)] += 1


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
    count_step(out.money_step, min(money, 5 + money // 3))
    for space in range(MARKET_SPACES):
        kind = s.market[space]
        out.market[space, kind] = 1
        out.affordable[kind] |= kind != EMPTY and price(s, m, space) <= money


@afterstates.describe_position.implement(*STATES)
@rule
def describe_position(s: State, activations: Activations) -> None:
    out = _features_at(s, activations.features, 0)
    clear(activations.features[RIVALS_START:])
    activations.reusable = False
    out.sour_plain, out.sour_set, out.final_turns = s.sour == PLAIN, s.sour_set - SOUR_SET, s.final_turns
    out.sour_nina_rests = s.sour == NINA and not s.sour_nina_chains
    if s.sour == LEAF and s.sour_leaf_penalty != UNSET:
        out.flat_penalty[0], out.flat_penalty[1] = 3, s.sour_leaf_penalty
    for kind in range(GUMMY, TREE + 1):
        out.sour_lacks[kind] = (s.sour_set - s.sour_stacks[kind]) * (s.players == 1)
        out.bag_kinds[kind] = s.bag_counts[kind]
    describe_pile(s, out)
    if s.players > 1:
        describe_rivals(s, out)


@inline
def _urgency(s: State, m: Meadow) -> float:
    """Points for running down the pile and the Bag, once a game is far longer than those of training.

    They soon outweigh the network, which misjudges the hoards of Candy that a stalled game grows.
    """
    overdue = max(s.turns // s.players - _LONG_GAME, 0) / _PATIENCE
    about_to_draw = count(m.with_sprite & m.of_kind[TREE]) / 2
    return float(overdue**2 * (about_to_draw - pile_left(s) - bag_left(s) + _waiting(s)))


@inline
def _best_final_score(s: State, m: Meadow) -> int:
    """If all that is left of the game is to put Candy on cards."""
    candy, extra_cards = stock_of(m), max(count(m.open_cards) - _USUAL_CARDS, 0)
    results = max(_MOST_RESULTS >> extra_cards, _FEWEST_RESULTS)
    return score(m) + max(best_points(s, m.open_cards, candy, results) - leftover_points(candy), 0)


@afterstates.describe.implement(*STATES)
@rule
def describe(before: State, action: int, s: State, activations: Activations) -> None:
    m, out = s.meadows[0], _features_at(s, activations.features, 0)
    assign_all_but_last_field(s, before)  # of the Meadows, only the mover's can change
    assign(m, before.meadows[before.seat])
    verb, target = decode(s, action)
    activations.follow_ups = _play_through(s, m, verb, target, activations.follow_up)
    activations.context = m.confectioner

    clear(activations.features[:SHAPE_START])
    clear(activations.features[HAND_START:RIVALS_START])
    clear(activations.features[ANY_DECK_START:POSITION_START])
    clear(activations.features[PROSPECTS_START:])
    _hide_draws(before, s, m, out)
    s.scores[s.seat] = score(m)
    for place in range(s.players):
        activations.leads[place] = _standing(s, core.seat_after(s.seat, place, s.players))
    activations.built = count(m.harvesters) + _A_PATCH_BUILT * (m.size + _waiting(s))
    only_feeding = s.phase == TURN and s.acted and s.waiting[0] == EMPTY and not some(s.retrievable)
    activations.exact = is_last_turn(s) and (verb == END or (only_feeding and not out.card_coming))
    if activations.exact:
        activations.leads[0] = score(m) if verb == END else _best_final_score(s, m)
        return
    useful = nothing(m.patches)
    for kind in range(GUMMY, TREE + 1):
        useful |= m.of_kind[kind] if cards_taking(s, m, kind) != 0 else nothing(useful)

    _describe_clock(s, out)
    _describe_turn(s, m, verb == END, out)
    _describe_stock(s, m, m.money - s.owed, out)
    describe_growth(m, useful, out)
    describe_hand(s, m, out)
    reads_patterns = activations.inputs > LAYOUT_START
    same_shape = m.size == before.meadows[s.seat].size and s.harvesters_left == before.harvesters_left
    if not (same_shape and activations.reusable):  # few moves change it, and it is slow to describe
        clear(activations.features[SHAPE_START:HAND_START])
        clear(activations.features[LAYOUT_START:PROSPECTS_START])
        describe_shape(m, out)
        if reads_patterns:
            describe_layout(m, out)
    activations.reusable = same_shape
    describe_means(m, m.money - s.owed, out)
    if reads_patterns:
        describe_prospects(s, m, out)
    if s.players > 1:
        describe_lead(s, out)
        activations.leads[0] += _urgency(s, m)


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
