"""The family of decks behind `cards="random"`. A deal draws its traits, each evenly, then its cards."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...compiler.bits import count, has, plus, shift_down
from ...compiler.jit import inline, rule
from ...engine.chance import below, derive
from ...engine.core import Array, State
from ..state import CARDS, GUMMY, LARGE, TREE, WORTHS

SMALLEST = (2, 5)  # the least and the most Candy on a 3 VP card
STEP = (1, 4)  # more Candy for each step of worth
SPREAD = 1  # in half of the decks, a card asks for up to this many pieces more or fewer
TREE_DECKS, TREE_PIECES = 4, 12  # in one deck of four, one piece in twelve is Tree Candy

_STANDARD_ERRORS = 4  # by which a drawn deck may stray from its traits
_FEWEST_COPIES = LARGE.seats  # of each worth
_PLAIN_KINDS = TREE - GUMMY
_LEAN_BITS, _PIECE_BITS = 8, 16  # of chance, for a kind's weight and for one piece
_PIECES_A_DRAW = 64 // _PIECE_BITS
_SIZE, _STEPS, _SPREAD, _KINDS, _LEAN, _TREES, _COPIES, _CARDS = range(8)  # streams of chance


@inline
def _between(bits: int, low: int, high: int) -> int:
    return low + below(bits, high - low + 1)


@inline
def _worth_starts(key: int) -> tuple[int, int]:
    """The first cards of 6 and of 9 VP. Two different cuts make every split of the spare cards as likely."""
    places = CARDS - len(WORTHS) * _FEWEST_COPIES + 2
    one, other = below(derive(key, 0), places), below(derive(key, 1), places - 1)
    other += other >= one
    return _FEWEST_COPIES + min(one, other), 2 * _FEWEST_COPIES + max(one, other) - 1


@inline
def _weight(lean: int, kinds: int, kind: int) -> int:
    return has(kinds, kind) * (1 + (lean >> kind * _LEAN_BITS) % (1 << _LEAN_BITS))


@inline
def _leaning_kind(lean: int, kinds: int, fraction: int) -> int:
    """One of a set of plain kinds, by the weights that `lean` holds. `fraction` has `_PIECE_BITS` bits."""
    total = 0
    for kind in range(GUMMY, TREE):
        total += _weight(lean, kinds, kind)
    mark, chosen = fraction * total >> _PIECE_BITS, GUMMY
    for kind in range(GUMMY, TREE - 1):
        mark -= _weight(lean, kinds, kind)
        chosen += mark >= 0
    return chosen


@inline
def _draw_recipe(s: State, card: int, lean: int, most_kinds: int, trees: bool, key: int) -> None:
    allowed, used, bits = (1 << TREE) - (1 << GUMMY), 0, 0
    for piece in range(s.card_left[card]):
        bits = derive(key, piece) if piece % _PIECES_A_DRAW == 0 else shift_down(bits, _PIECE_BITS)
        fraction = bits % (1 << _PIECE_BITS)
        kind = TREE if trees and fraction % TREE_PIECES == 0 else _leaning_kind(lean, allowed, fraction)
        s.card_lacks[kind, card] += 1
        s.takers[kind] = plus(s.takers[kind], card)
        used = used if kind == TREE else plus(used, kind)
        allowed = used if count(used) == most_kinds else allowed


@rule
def draw_deck(s: State, key: int) -> None:
    """Write the recipes into a state that has none."""
    size, spread = _between(derive(key, _SIZE), *SMALLEST), SPREAD * below(derive(key, _SPREAD), 2)
    most_kinds, lean = _between(derive(key, _KINDS), 1, _PLAIN_KINDS), derive(key, _LEAN)
    trees = below(derive(key, _TREES), TREE_DECKS) == 0
    starts, worth = _worth_starts(derive(key, _COPIES)), 0
    for card in range(CARDS):
        if card == starts[0] or card == starts[1]:
            worth += 1
            size += _between(derive(derive(key, _STEPS), worth), *STEP)
        card_key = derive(key, _CARDS + card)
        s.card_vp[card] = WORTHS[worth]
        s.card_left[card] = _between(card_key, size - spread, size + spread)
        _draw_recipe(s, card, lean, most_kinds, trees, card_key)
    s.takers[TREE] = s.unseen_cards  # every card takes wild Candy


def _could_be_around(sizes: Array) -> list[int]:
    """The sizes around which these may have been drawn. The mean of a few cards can stray far."""
    stray = _STANDARD_ERRORS * np.std(np.arange(-SPREAD, SPREAD + 1)) / np.sqrt(len(sizes))
    near = range(sizes.max() - SPREAD, sizes.min() + SPREAD + 1)
    return [size for size in near if abs(sizes.mean() - size) <= max(stray, 0.5)]


def holds(deck: Sequence[Sequence[int]]) -> bool:
    """Whether a deck's sizes and its share of Tree Candy are like those of the family."""
    cards = np.array(deck)
    choices = [_could_be_around(cards[cards[:, 0] == vp, 1:].sum(axis=1)) for vp in WORTHS]
    usual_trees = cards[:, 1:].sum() / TREE_PIECES
    return bool(cards[:, TREE].sum() <= usual_trees + _STANDARD_ERRORS * np.sqrt(usual_trees)) and any(
        SMALLEST[0] <= sizes[0] <= SMALLEST[1] and all(STEP[0] <= step <= STEP[1] for step in np.diff(sizes))
        for sizes in itertools.product(*choices)
    )
