"""Setting a game up, and the hidden order of the Bag and the pile."""

from ...compiler.bits import Bits, count, members, minus, nth
from ...compiler.jit import inline, kernel, rule
from ...engine import core
from ...engine.chance import below, derive, shuffle
from ...engine.core import Array, State
from ..decks.family import draw_deck
from ..state import CARDS, CONFECTIONERS, GUMMY, LEAF, SPRITES, STATES, TREE, UNSET, WORTHS
from .legal import offer_moves
from .meadow import add_candy, add_patch, free_cell, score
from .moves import begin_turn
from .table import refill_market, take_card

_BAG_STREAM, _PILE_STREAM, _HAND_STREAM, _CONFECTIONER_STREAM, _SOUR_STREAM, _DECK_STREAM = range(6)


@inline
def _pick(choices: Bits, bits: int) -> int:
    return int(nth(choices, below(bits, count(choices))))


@inline
def _stack_pile(s: State, top: int, cards: Bits) -> None:
    for card in members(cards):
        s.pile[top] = card
        top += 1


@core.sort_unseen.implement(*STATES)
@rule
def sort_unseen(s: State) -> None:
    _stack_pile(s, s.pile_next, s.unseen_cards)
    place = int(s.bag_next)
    for kind in range(GUMMY, TREE + 1):
        for _ in range(s.bag_counts[kind]):
            s.bag[place] = kind
            place += 1


@core.shuffle_unseen.implement(*STATES)
@rule
def shuffle_unseen(s: State) -> None:
    shuffle(s.bag, s.bag_next, s.bag_end, derive(s.chance, _BAG_STREAM))
    shuffle(s.pile, s.pile_next, CARDS, derive(s.chance, _PILE_STREAM))


@core.draws.implement(*STATES)
@inline
def draws(s: State) -> int:
    return int(s.bag_next + s.pile_next)


@inline
def _draw_confectioners(s: State) -> None:
    free = (1 << CONFECTIONERS) - 1
    for seat in range(s.players):
        if s.meadows[seat].confectioner != UNSET:
            free = minus(free, s.meadows[seat].confectioner)
    for seat in range(s.players):
        m = s.meadows[seat]
        if m.confectioner == UNSET:
            m.confectioner = _pick(free, derive(derive(s.chance, _CONFECTIONER_STREAM), seat))
            free = minus(free, m.confectioner)
    if s.players == 1 and s.sour == UNSET:
        s.sour = below(derive(s.chance, _SOUR_STREAM), CONFECTIONERS)


@inline
def _stack_hands_and_pile(s: State) -> None:
    """Put a card of each worth for each seat on top, and shuffle the rest below them."""
    rest = s.unseen_cards
    for turn, worth in enumerate(WORTHS):
        cards = 0
        for card in range(CARDS):
            cards |= (s.card_vp[card] == worth) << card
        for seat in range(s.players):
            place = seat * len(WORTHS) + turn
            s.pile[place] = _pick(cards & rest, derive(derive(s.chance, _HAND_STREAM), place))
            rest = minus(rest, s.pile[place])
    dealt = s.players * len(WORTHS)
    _stack_pile(s, dealt, rest)
    shuffle(s.pile, dealt, CARDS, derive(s.chance, _PILE_STREAM))


@rule
def _set_up(s: State) -> None:
    """All of the setup that follows from the Confectioners, the pile and the Bag."""
    if s.sour == LEAF:
        s.takers[TREE] = 0
    for seat in range(s.players):
        m = s.meadows[seat]
        m.supply = SPRITES
        for x, kind in enumerate((TREE, GUMMY + seat)):
            add_candy(m, add_patch(m, free_cell(m, x, 0), kind), 1)
        for _ in WORTHS:
            take_card(s, m)
        s.scores[seat] = score(m)
    refill_market(s)
    begin_turn(s, 0)
    offer_moves(s)


@core.deal.implement(*STATES)
@rule
def deal(s: State) -> None:
    if s.draws_deck:
        draw_deck(s, derive(s.chance, _DECK_STREAM))
    _draw_confectioners(s)
    shuffle(s.bag, 0, s.bag_end, derive(s.chance, _BAG_STREAM))
    _stack_hands_and_pile(s)
    _set_up(s)


@kernel
def set_up_as_stacked(states: Array) -> None:
    """Start a game from a template whose Confectioners, pile and Bag came from a record."""
    _set_up(states[0])
