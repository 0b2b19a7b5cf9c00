"""The features of the Concoction cards. They describe recipes, never card numbers, so any deck fits."""

from ...envs.compiler.bits import count, members, minus
from ...envs.compiler.jit import inline
from ...envs.dreadful_meadows.rules.meadow import Meadow
from ...envs.dreadful_meadows.state import CARDS, GUMMY, TREE, WORTHS
from ...envs.engine.core import Array, State
from .inputs import LEFT_STEPS, MISSING_STEPS, SHORT_STEPS, STOCKS, count_step
from .rollout_policy import best_card
from .shape import capped

_PARTS = 4  # a mean is counted in these parts of a piece


@inline
def worth_of(s: State, card: int) -> int:
    return int(s.card_vp[card] // WORTHS[0] - 1)


@inline
def _add(run: Array, place: int, amount: int) -> None:
    run[place] = capped(run[place] + amount)


@inline
def _describe_card(s: State, card: int, out: State) -> None:
    wild = s.takers[TREE] != 0
    left, at_hand, growable = s.card_left[card], out.candy[TREE] * wild, 0
    for kind in range(GUMMY, TREE):
        lacks = s.card_lacks[kind, card]
        at_hand += min(lacks, out.candy[kind])
        growable += lacks * out.has_kind[kind]
        _add(out.lacks, kind, min(lacks, left))
    if left == 0:  # a blank card can never be finished
        return
    worth, short, missing = worth_of(s, card), max(left - at_hand, 0), max(left - growable, 0)
    count_step(out.left[worth], left - 1)
    count_step(out.short[worth], short)
    count_step(out.missing[worth], missing)
    _add(out.left_beyond, worth, max(left - LEFT_STEPS, 0))
    _add(out.short_beyond, worth, max(short + 1 - SHORT_STEPS, 0))
    _add(out.missing_beyond, worth, max(missing + 1 - MISSING_STEPS, 0))
    _add(out.open_pieces, worth, left)
    _add(out.tree_lacks, worth, min(s.card_lacks[TREE, card], left))
    out.hopeless[worth] += s.card_lacks[TREE, card] > 0 and not wild


@inline
def _spend(s: State, card: int, stock: Array) -> int:
    """Finish a card from `stock` if it can be done, and else return the pieces that it would still lack."""
    short = int(s.card_left[card])
    for kind in range(GUMMY, TREE):
        short -= min(s.card_lacks[kind, card], stock[kind])
    if short > stock[TREE]:
        return int(short - stock[TREE])
    stock[TREE] -= max(short, 0)
    for kind in range(GUMMY, TREE):
        stock[kind] -= min(s.card_lacks[kind, card], stock[kind])
    return 0


@inline
def _describe_finishing(s: State, m: Meadow, out: State) -> None:
    """Finish the best cards first: from the Candy at hand, with one more Sprite's, and with two more."""
    for kind in range(GUMMY, TREE + (s.takers[TREE] != 0)):
        out.spare[0, kind] = out.candy[kind]
        out.spare[1, kind] = capped(out.spare[0, kind] + out.best_growth[kind])
        out.spare[2, kind] = capped(out.spare[1, kind] + out.full_growth[kind])
    cards, rank = m.open_cards, 0
    while cards != 0:
        card = best_card(s, cards)
        cards = minus(cards, card)
        if s.card_left[card] == 0:
            continue
        for stock in range(STOCKS):
            short = _spend(s, card, out.spare[stock])
            _add(out.finishable, stock, s.card_vp[card] * (short == 0))
            if rank < len(out.ranked_worth):
                out.ranked_short[rank, stock] = short
        if rank < len(out.ranked_worth):
            out.ranked_worth[rank] = worth_of(s, card) + 1
        rank += 1


@inline
def describe_hand(s: State, m: Meadow, out: State) -> None:
    """It reads the features of the Meadow's stock and growth."""
    count_step(out.hand, count(m.open_cards) + out.card_coming)
    out.stake = capped(m.penalty)
    for card in members(m.open_cards):
        _describe_card(s, card, out)
    best = best_card(s, m.open_cards) if m.open_cards else -1
    for kind in range(GUMMY, TREE):
        out.unmet[kind] = max(out.lacks[kind] - out.candy[kind], 0)
        out.feedable = capped(out.feedable + min(out.lacks[kind], out.candy[kind]))
        out.best_lacks[kind] = s.card_lacks[kind, best] if best >= 0 else 0
        out.useful_growth = capped(out.useful_growth + min(out.unmet[kind], out.best_growth[kind]))
        out.ungrown_demand += out.pile_demand[kind] * (1 - out.has_kind[kind]) // _PARTS
    _describe_finishing(s, m, out)


@inline
def describe_pile(s: State, out: State) -> None:
    """The cards not yet seen, which tell the network what deck it is playing."""
    unseen, cards, all_points, all_pieces = s.unseen_cards, max(count(s.unseen_cards), 1), 0, 0
    for worth, vp in enumerate(WORTHS):
        copies = pieces = 0
        for card in range(CARDS):
            counted = (unseen >> card & 1) * (s.card_vp[card] == vp)
            copies, pieces = copies + counted, pieces + counted * s.card_left[card]
        out.pile_share[worth] = 4 * _PARTS * copies // cards
        out.pile_size[worth] = capped(_PARTS * pieces // max(copies, 1))
        all_points, all_pieces = all_points + vp * copies, all_pieces + pieces
    kinds = 0
    for kind in range(GUMMY, TREE + 1):
        demand = asking = 0
        for card in range(CARDS):
            lacks = (unseen >> card & 1) * s.card_lacks[kind, card]
            demand, asking = demand + lacks, asking + (lacks > 0)
        out.pile_demand[kind] = 8 * _PARTS * demand // max(all_pieces, 1)
        kinds += asking
    out.pile_trees = 4 * _PARTS * asking // cards  # the loop ends on Tree Candy
    out.pile_kinds = _PARTS * kinds // cards
    out.pile_mean_size = capped(_PARTS * all_pieces // cards)
    out.pile_mean_worth = _PARTS * all_points // cards
    out.pile_points_a_piece = capped(4 * _PARTS * all_points // max(all_pieces, 1))
