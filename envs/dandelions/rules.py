"""The rules of Dandelions, in the rulebook's order: setup, a turn, scoring."""

import numpy as np

from ..compiler.bits import divide
from ..compiler.jit import inline, kernel, rule
from ..compiler.simd_bytes import each, store, where
from ..engine import core
from ..engine.chance import derive
from ..engine.core import TERMINATED, Array, State
from ..engine.events import report
from .events import Floated, Gusted, Planted, Puffed
from .simd import ByFace, actions_for, gardens_at, matching_dice, moved, of_face, rolled
from .state import CALM, CLOCKWISE, DICE, FACES, GARDEN_POINTS, GARDENS, SEATS, START_SPACE, STATE, WAYS

POINTS = np.array(GARDEN_POINTS)
_ALL_PIPS = 128  # more than eleven dice can show


@core.deal.implement(STATE)
@rule
def deal(s: State) -> None:
    """Setup: the pawns stand in turn order from the start space on, and everyone rolls."""
    for seat in range(s.players):
        s.pawns[seat] = START_SPACE + seat
        _roll(s, seat, DICE)
    offer_moves(s)


@core.apply.implement(STATE)
@inline
def apply(s: State, action: int) -> None:
    """A turn. The game ends with the last die."""
    seat = s.seat
    face, way = divide(action, WAYS)
    space, garden = s.landings[face], s.gardens[face]
    _move(s, seat, face, space)
    _plant(s, seat, garden, face)
    if way != CALM:
        _gust(s, garden, face, neighbour(garden, way))
    _score_seeds(s, garden)
    if space == START_SPACE:
        _puff(s, seat)

    s.seat = 0 if seat + 1 == s.players else seat + 1
    offer_moves(s)
    if s.moves == DICE * s.players:
        core.finish(s, TERMINATED)


@core.draws.implement(STATE)
@inline
def draws(s: State) -> int:
    return int(s.rolls[0] + s.rolls[1] + s.rolls[2])


@inline
def offer_moves(s: State) -> None:
    """Choose: any die in hand will do. Where each would land, and what it would Gust, is kept for `apply`."""
    spaces = landings(s, s.seat)
    gardens = gardens_at(s, spaces)
    gusts = gusts_at(s, s.seat, gardens)
    s.legal[0] = actions_for(s.hands[s.seat], gusts)
    store(s.landings, spaces)
    store(s.gardens, gardens)
    store(s.gusts, gusts)


@inline
def landings(s: State, seat: int) -> ByFace:
    """Float: the pawn goes as far as the die shows, and as far again while it meets another pawn."""
    length = s.ends[GARDENS - 1]
    one, other = _rivals(seat)
    spaces = moved(each(s.pawns[seat]), length)
    for rival in range(1, SEATS):
        if rival < s.players:  # each rival's pawn is met at most once before the space that was left
            taken = (spaces == s.pawns[one]) | (spaces == s.pawns[other])
            spaces = where(taken, moved(spaces, length), spaces)
    return spaces


@inline
def _move(s: State, seat: int, face: int, space: int) -> None:
    stop = s.pawns[seat]
    for _ in range(1, SEATS):
        stop = (stop + face + 1) % s.ends[GARDENS - 1]
        if stop == space:
            break
        report(s, Floated(stop))
    s.pawns[seat] = space


@inline
def _plant(s: State, seat: int, garden: int, face: int) -> None:
    """Plant: the die stays in the garden where the pawn landed."""
    s.hands[seat, face] -= 1
    _add_dice(s, seat, garden, face, 1)
    report(s, Planted(face + 1, s.pawns[seat], garden))


@inline
def _gust(s: State, garden: int, face: int, target: int) -> None:
    """Gust: the rivals' dice there that show the same face all blow to a neighbouring garden."""
    report(s, Gusted(face + 1, gusted_dice(s, s.seat, garden, face), target))
    for owner in _rivals(s.seat):
        blown = s.planted[owner, garden, face]
        _add_dice(s, owner, garden, face, -blown)
        _add_dice(s, owner, target, face, blown)
    _score_seeds(s, target)


@inline
def _puff(s: State, seat: int) -> None:
    """Puff: on the start space, the dice in hand are rolled again."""
    dice = dice_in_hand(s, seat)
    if dice > 0:
        _roll(s, seat, dice)
        report(s, Puffed(dice))


@rule
def _roll(s: State, seat: int, dice: int) -> None:
    """Each seat has its own stream, so one seat's Puff never changes another's rolls."""
    bits = derive(derive(s.chance, seat), s.rolls[seat])
    s.rolls[seat] += 1
    store(s.hands[seat], rolled(bits, dice))


@inline
def _add_dice(s: State, seat: int, garden: int, face: int, dice: int) -> None:
    """The Sprout score: each die is worth its garden's points."""
    s.planted[seat, garden, face] += dice
    s.dice[seat, garden] += dice
    s.pips[seat, garden] += dice * (face + 1)
    s.scores[seat] += dice * POINTS[np.uint64(garden)]


@inline
def seed_score(s: State, seat: int, garden: int) -> int:
    """The Seed score: the seats with the best claim to a garden score their pips there."""
    best = max(_claim(s, 0, garden), _claim(s, 1, garden), _claim(s, 2, garden))
    return int(s.pips[seat, garden] * (_claim(s, seat, garden) == best))


@inline
def _claim(s: State, seat: int, garden: int) -> int:
    """Most dice, then fewest pips."""
    return int(s.dice[seat, garden] * _ALL_PIPS - s.pips[seat, garden])


@inline
def _score_seeds(s: State, garden: int) -> None:
    scores = seed_score(s, 0, garden), seed_score(s, 1, garden), seed_score(s, 2, garden)
    for seat in range(SEATS):
        s.scores[seat] += scores[seat] - s.seeds[garden, seat]
        s.seeds[garden, seat] = scores[seat]


# Questions about the table, which the observation and the agents ask too.


@inline
def _rivals(seat: int) -> tuple[int, int]:
    """The other two seats. An empty one has no dice, and its pawn is off the track."""
    return int(seat == 0), 2 - (seat == 2)


@inline
def dice_in_hand(s: State, seat: int) -> int:
    total = 0
    for face in range(FACES):
        total += s.hands[seat, face]
    return total


@inline
def landing(s: State, seat: int, face: int) -> int:
    return of_face(landings(s, seat), face)


@inline
def garden_at(s: State, space: int) -> int:
    return of_face(gardens_at(s, each(space)), 0)


@inline
def neighbour(garden: int, way: int) -> int:
    if way == CLOCKWISE:
        return 0 if garden == GARDENS - 1 else garden + 1
    return GARDENS - 1 if garden == 0 else garden - 1


@inline
def gusted_dice(s: State, seat: int, garden: int, face: int) -> int:
    one, other = _rivals(seat)
    return int(s.planted[one, garden, face] + s.planted[other, garden, face])


@inline
def gusts_at(s: State, seat: int, gardens: ByFace) -> ByFace:
    one, other = _rivals(seat)
    return matching_dice(s, one, other, gardens)


@kernel
def hands_changed(states: Array) -> None:
    """Call this after giving a seat a roll that was made elsewhere."""
    offer_moves(states[0])


@kernel
def plant_all(states: Array, planted: Array) -> None:
    """Give a position that has its pawns and hands these dice, by seat, garden and face."""
    s = states[0]
    for garden in range(GARDENS):
        for seat in range(s.players):
            for face in range(FACES):
                _add_dice(s, seat, garden, face, planted[seat, garden, face])
        _score_seeds(s, garden)
    offer_moves(s)
    if s.moves == DICE * s.players:
        core.finish(s, TERMINATED)
