"""The rules of Dandelions. Where a rule has `Bytes`, it runs for all six faces at once, a byte each."""

import numpy as np

from ..compiler.bits import divide, shift_down
from ..compiler.jit import inline, kernel, rule
from ..compiler.simd_bytes import Bytes, counting, each, element, flagged, load, load_over, store, where
from ..engine import core
from ..engine.chance import derive
from ..engine.core import TERMINATED, Array, State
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
# For each set of faces, the set of their first actions.
_ACTIONS_OF = np.array(
    [sum((faces >> face & 1) << face * WAYS for face in range(FACES)) for faces in range(1 << FACES)]
)
_FRACTION_BITS = 60  # eleven dice use 29 of them, so the bias is below 2**-31
_ALL_PIPS = 128  # more than eleven dice can show


@rule
def roll(s: State, seat: int, dice: int) -> None:
    """Each seat has its own stream, so one seat's Puff never changes another's rolls."""
    fraction = shift_down(derive(derive(s.chance, seat), s.rolls[seat]), 64 - _FRACTION_BITS)
    s.rolls[seat] += 1
    hand = each(0)
    for _ in range(dice):
        fraction *= FACES
        hand += where(counting() == fraction >> _FRACTION_BITS, 1, 0)
        fraction &= (1 << _FRACTION_BITS) - 1
    store(s.hands[seat], hand)


@inline
def dice_in_hand(s: State, seat: int) -> int:
    total = 0
    for face in range(FACES):
        total += s.hands[seat, face]
    return total


@inline
def _rivals(seat: int) -> tuple[int, int]:
    """The other two seats. An empty one has no dice, and its pawn is off the track."""
    return int(seat == 0), 2 - (seat == 2)


@inline
def gardens_at(s: State, spaces: Bytes) -> Bytes:
    gardens = each(0)
    for before in range(GARDENS - 1):
        gardens += where(spaces >= s.ends[before], 1, 0)
    return gardens


@inline
def garden_at(s: State, space: int) -> int:
    return element(gardens_at(s, each(space)), 0)


@inline
def _advance(spaces: Bytes, length: int) -> Bytes:
    spaces += counting() + 1
    spaces = where(spaces >= length, spaces - length, spaces)
    if length < FACES:  # a six can lap the shortest track
        spaces = where(spaces >= length, spaces - length, spaces)
    return spaces


@inline
def landings(s: State, seat: int) -> Bytes:
    """Move, then Float while the space holds another pawn."""
    length = s.ends[GARDENS - 1]
    one, other = _rivals(seat)
    spaces = _advance(each(s.pawns[seat]), length)
    for rival in range(1, SEATS):
        if rival < s.players:  # each rival's pawn is met at most once before the space that was left
            taken = (spaces == s.pawns[one]) | (spaces == s.pawns[other])
            spaces = where(taken, _advance(spaces, length), spaces)
    return spaces


@inline
def landing(s: State, seat: int, face: int) -> int:
    return element(landings(s, seat), face)


@inline
def gusts_at(s: State, seat: int, gardens: Bytes) -> Bytes:
    """How many dice of other players a Gust would move."""
    one, other = _rivals(seat)
    dice = each(0)
    for garden in range(GARDENS):
        rivals = load_over(s, s.planted[one, garden], dice) + load_over(s, s.planted[other, garden], dice)
        dice = where(gardens == garden, rivals, dice)
    return dice


@inline
def gusted_dice(s: State, seat: int, garden: int, face: int) -> int:
    """`gusts_at` for one face."""
    one, other = _rivals(seat)
    return int(s.planted[one, garden, face] + s.planted[other, garden, face])


@inline
def _add_dice(s: State, seat: int, garden: int, face: int, dice: int) -> None:
    s.planted[seat, garden, face] += dice
    s.dice[seat, garden] += dice
    s.pips[seat, garden] += dice * (face + 1)
    s.scores[seat] += dice * POINTS[np.uint64(garden)]  # the Sprout score


@inline
def claim(s: State, seat: int, garden: int) -> int:
    """Ranks the seats in a garden: most dice, then fewest pips."""
    return int(s.dice[seat, garden] * _ALL_PIPS - s.pips[seat, garden])


@inline
def seed_score(s: State, seat: int, garden: int) -> int:
    best = max(claim(s, 0, garden), claim(s, 1, garden), claim(s, 2, garden))
    return int(s.pips[seat, garden] * (claim(s, seat, garden) == best))


@inline
def _rescore_seeds(s: State, garden: int) -> None:
    scores = seed_score(s, 0, garden), seed_score(s, 1, garden), seed_score(s, 2, garden)
    for seat in range(SEATS):
        s.scores[seat] += scores[seat] - s.seeds[garden, seat]
        s.seeds[garden, seat] = scores[seat]


@inline
def neighbour(garden: int, way: int) -> int:
    if way == CLOCKWISE:
        return 0 if garden == GARDENS - 1 else garden + 1
    return GARDENS - 1 if garden == 0 else garden - 1


@inline
def _gust(s: State, garden: int, face: int, way: int) -> None:
    target = neighbour(garden, way)
    for owner in _rivals(s.seat):
        moved = s.planted[owner, garden, face]
        _add_dice(s, owner, garden, face, -moved)
        _add_dice(s, owner, target, face, moved)
    _rescore_seeds(s, target)


@inline
def offer_moves(s: State) -> None:
    spaces = landings(s, s.seat)
    gardens = gardens_at(s, spaces)
    gusts = gusts_at(s, s.seat, gardens)
    held = load(s.hands[s.seat]) > 0
    calm, gusty = _ACTIONS_OF[flagged(held & (gusts == 0))], _ACTIONS_OF[flagged(held & (gusts > 0))]
    s.legal[0] = calm << CALM | gusty << CLOCKWISE | gusty << COUNTERCLOCKWISE
    store(s.landings, spaces)
    store(s.gardens, gardens)
    store(s.gusts, gusts)


@core.apply.implement(STATE)
@inline
def apply(s: State, action: int) -> None:
    seat = s.seat
    face, way = divide(action, WAYS)
    space, garden = s.landings[face], s.gardens[face]
    s.pawns[seat] = space
    s.hands[seat, face] -= 1

    _add_dice(s, seat, garden, face, 1)
    if way != CALM:
        _gust(s, garden, face, way)
    _rescore_seeds(s, garden)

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


@kernel
def hands_changed(states: Array) -> None:
    """Call this after giving a seat the roll that a record kept."""
    offer_moves(states[0])
