"""The rules of Dandelions."""

import numpy as np

from .. import core
from ..chance import derive
from ..compiler.bits import shift_down
from ..compiler.jit import inline, kernel, rule
from ..compiler.memory import clear
from ..core import TERMINATED, Array, State
from .state import (
    CALM,
    CLOCKWISE,
    COUNTERCLOCKWISE,
    DICE,
    FACES,
    GARDEN_POINTS,
    GARDENS,
    SEATS,
    START_SPACE,
    STATE,
    WAYS,
)

POINTS = np.array(GARDEN_POINTS)
_FRACTION_BITS = 60  # eleven dice use 29 of them, so the bias is below 2**-31
_ALL_PIPS = 128  # more than eleven dice can show


@rule
def roll(s: State, seat: int, dice: int) -> None:
    """Each seat has its own stream, so one seat's Puff never changes another's rolls."""
    fraction = shift_down(derive(derive(s.chance, seat), s.rolls[seat]), 64 - _FRACTION_BITS)
    s.rolls[seat] += 1
    clear(s.hands[seat])
    for _ in range(dice):
        fraction *= FACES
        s.hands[seat, fraction >> _FRACTION_BITS] += 1
        fraction &= (1 << _FRACTION_BITS) - 1


@inline
def dice_in_hand(s: State, seat: int) -> int:
    total = 0
    for face in range(FACES):
        total += s.hands[seat, face]
    return total


@inline
def garden_at(s: State, space: int) -> int:
    garden = 0
    for before in range(GARDENS - 1):
        garden += space >= s.ends[before]
    return garden


@inline
def _advance(space: int, pips: int, length: int) -> int:
    space += pips
    space = space - length if space >= length else space
    return space - length if space >= length else space  # a six can lap the shortest track


@inline
def landing(s: State, seat: int, face: int) -> int:
    """Move, then Float while the space holds another pawn."""
    length = s.ends[GARDENS - 1]
    one, other = s.pawns[1 if seat == 0 else 0], s.pawns[1 if seat == 2 else 2]
    space = _advance(s.pawns[seat], face + 1, length)
    for _ in range(SEATS - 1):  # a pawn is met at most once before the space that was left
        onward = _advance(space, face + 1, length)
        space = onward if (space == one) | (space == other) else space
    return space


@inline
def gusted_dice(s: State, seat: int, garden: int, face: int) -> int:
    """How many dice of other players a Gust would move."""
    total = -s.planted[seat, garden, face]
    for owner in range(SEATS):
        total += s.planted[owner, garden, face]
    return int(total)


@inline
def _add_dice(s: State, seat: int, garden: int, face: int, dice: int) -> None:
    s.planted[seat, garden, face] += dice
    s.dice[seat, garden] += dice
    s.pips[seat, garden] += dice * (face + 1)
    s.scores[seat] += dice * POINTS[garden]  # the Sprout score


@inline
def claim(s: State, seat: int, garden: int) -> int:
    """Ranks the seats in a garden: most dice, then fewest pips."""
    return int(s.dice[seat, garden] * _ALL_PIPS - s.pips[seat, garden])


@inline
def seed_score(s: State, seat: int, garden: int) -> int:
    best = max(claim(s, 0, garden), claim(s, 1, garden), claim(s, 2, garden))
    return int(s.pips[seat, garden] * (claim(s, seat, garden) == best))


@inline
def _count_seeds(s: State, garden: int, sign: int) -> None:
    """Take a garden's Seed scores out of the totals before it changes (-1), and put them back (+1)."""
    seeds = seed_score(s, 0, garden), seed_score(s, 1, garden), seed_score(s, 2, garden)
    for seat in range(SEATS):
        s.scores[seat] += sign * seeds[seat]


@inline
def neighbour(garden: int, way: int) -> int:
    if way == CLOCKWISE:
        return 0 if garden == GARDENS - 1 else garden + 1
    return GARDENS - 1 if garden == 0 else garden - 1


@inline
def _gust(s: State, garden: int, face: int, way: int) -> None:
    target = neighbour(garden, way)
    _count_seeds(s, target, -1)
    for owner in range(SEATS):
        moved = s.planted[owner, garden, face] * (owner != s.seat)
        _add_dice(s, owner, garden, face, -moved)
        _add_dice(s, owner, target, face, moved)
    _count_seeds(s, target, +1)


@inline
def offer_moves(s: State) -> None:
    seat, legal = s.seat, 0
    for face in range(FACES):
        space = landing(s, seat, face)
        s.landings[face] = space
        gusts = gusted_dice(s, seat, garden_at(s, space), face) > 0
        ways = (1 << CLOCKWISE | 1 << COUNTERCLOCKWISE) if gusts else 1 << CALM
        legal |= (ways * (s.hands[seat, face] > 0)) << (face * WAYS)
    s.legal[0] = legal


@core.apply.implement(STATE)
@rule
def apply(s: State, action: int) -> None:
    seat = s.seat
    face, way = divmod(action, WAYS)
    space = s.landings[face]
    garden = garden_at(s, space)
    s.pawns[seat] = space
    s.hands[seat, face] -= 1

    _count_seeds(s, garden, -1)
    _add_dice(s, seat, garden, face, 1)
    if way != CALM:
        _gust(s, garden, face, way)
    _count_seeds(s, garden, +1)

    if space == START_SPACE and dice_in_hand(s, seat) > 0:  # Puff
        roll(s, seat, dice_in_hand(s, seat))

    s.seat = 0 if seat + 1 == s.players else seat + 1
    offer_moves(s)
    if s.moves == DICE * s.players:
        core.finish(s, TERMINATED)


@core.deal.implement(STATE)
@rule
def deal(s: State) -> None:
    for seat in range(s.players):
        s.pawns[seat] = START_SPACE + seat
        roll(s, seat, DICE)
    offer_moves(s)


@core.standing.implement(STATE)
@rule
def standing(s: State, seat: int) -> int:
    return int(s.scores[seat])


@core.sort_unseen.implement(STATE)
@core.shuffle_unseen.implement(STATE)
@inline
def no_unseen_order(s: State) -> None:
    """Future rolls follow from `s.chance` alone."""


@kernel
def hands_changed(states: Array) -> None:
    """Call this after giving a seat the roll that a record kept."""
    offer_moves(states[0])
