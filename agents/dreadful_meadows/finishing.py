"""The most points that a stock of Candy can make on the open cards.

Compiled code cannot allocate, so a stock is one integer, which packs a count of each kind.
Stocks add with `+`.
"""

from ...envs.compiler.bits import Bits, count, divide, members, minus, some
from ...envs.compiler.jit import inline, rule
from ...envs.dreadful_meadows.rules.meadow import Meadow
from ...envs.dreadful_meadows.rules.table import card_penalty
from ...envs.dreadful_meadows.state import DOLLARS_A_POINT, GUMMY, PUMPKIN, TREE
from ...envs.engine.core import State
from .rollout_policy import best_card

_BITS = 12  # of each count
_MOST_PIECES = (1 << _BITS) - 1


@inline
def pieces(kind: int, number: int) -> int:
    return number << _BITS * (kind - GUMMY)


@inline
def count_of(candy: int, kind: int) -> int:
    return candy >> _BITS * (kind - GUMMY) & _MOST_PIECES


@inline
def stock_of(m: Meadow) -> int:
    """The Candy in the Meadow."""
    candy = 0
    for patch in members(m.with_candy):
        candy += pieces(m.kind[patch], m.candy[patch])
    return candy


@inline
def one_from_each(m: Meadow, patches: Bits) -> int:
    candy = 0
    for kind in range(GUMMY, TREE + 1):
        candy += pieces(kind, count(patches & m.of_kind[kind]))
    return candy


@inline
def leftover_points(candy: int) -> int:
    dollars = 0
    for kind in range(GUMMY, TREE + 1):
        dollars += kind * count_of(candy, kind)
    return dollars // DOLLARS_A_POINT


@inline
def _without(plain: int, excess: int, way: int) -> int:
    """`plain` less `excess` pieces, or -1 if it lacks them. The digits of `way` say how many of each kind."""
    base = excess + 1
    for kind in range(GUMMY, TREE):
        way, number = divide(way, base) if kind < PUMPKIN else (0, excess)
        if number > min(excess, count_of(plain, kind)):
            return -1
        plain, excess = plain - pieces(kind, number), excess - number
    return plain


@rule
def best_points(s: State, cards: Bits, candy: int, results: int) -> int:
    """The most points that `candy` can make, on `cards` and as leftovers, of at most so many `results`.

    A card takes as much plain Candy as it can, since wild Candy is dearer and serves any later card. Only a
    card that already holds wild Candy has a choice among plain kinds.
    """
    if not some(cards):
        return leftover_points(candy)
    card = best_card(s, cards)
    others, short, plain, best = minus(cards, card), int(s.card_left[card]), 0, -1
    for kind in range(GUMMY, TREE):
        number = min(s.card_lacks[kind, card], count_of(candy, kind))
        plain, short = plain + pieces(kind, number), short - number
    if s.card_left[card] > 0 and short <= count_of(candy, TREE) * (s.takers[TREE] != 0):
        wild, excess = pieces(TREE, max(short, 0)), max(-short, 0)
        worth, share = s.card_vp[card] + card_penalty(s, card), results // (1 + (excess + 1) ** 2)
        for way in range((excess + 1) ** (PUMPKIN - GUMMY)):
            spent = _without(plain, excess, way)
            if spent >= 0:
                best = max(best, worth + best_points(s, others, candy - spent - wild, share))
                if share == 0:
                    return best
        results = share
    return max(best, best_points(s, others, candy, results))
