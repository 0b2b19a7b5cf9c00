"""What must hold in every Dandelions state. It is worked out afresh, without the rules' own helpers."""

import numpy as np

from ..compiler.jit import rule
from ..engine.core import RUNNING, State
from ..testing.invariants import check_game
from .state import (
    CALM,
    CLOCKWISE,
    COUNTERCLOCKWISE,
    DICE,
    FACES,
    GARDEN_POINTS,
    GARDENS,
    NUM_ACTIONS,
    OFF_TRACK,
    SEATS,
    STATE,
    WAYS,
)

_POINTS = np.array(GARDEN_POINTS)


@rule
def _check_track(s: State, template: State) -> None:
    length = 0
    for garden in range(GARDENS):
        length += template.track[garden]
        assert s.track[garden] == template.track[garden] and s.ends[garden] == length, (
            "the track never changes"
        )
    for seat in range(s.players):
        assert 0 <= s.pawns[seat] < length, "each pawn is on the track"
        for other in range(seat):
            assert s.pawns[seat] != s.pawns[other], "no two pawns share a space"
    for seat in range(s.players, SEATS):
        assert s.pawns[seat] == OFF_TRACK, "an empty seat has no pawn"


@rule
def _check_dice(s: State, seat: int) -> None:
    in_hand = planted = 0
    for face in range(FACES):
        assert s.hands[seat, face] >= 0, "no count of dice is negative"
        in_hand += s.hands[seat, face]
    for garden in range(GARDENS):
        dice = pips = 0
        for face in range(FACES):
            assert s.planted[seat, garden, face] >= 0, "no count of dice is negative"
            dice += s.planted[seat, garden, face]
            pips += s.planted[seat, garden, face] * (face + 1)
        assert s.dice[seat, garden] == dice and s.pips[seat, garden] == pips, "totals match the planted dice"
        planted += dice
    seated = seat < s.players
    assert in_hand + planted == DICE * seated, "each player has eleven dice"
    assert planted == seated * ((s.moves + s.players - 1 - seat) // s.players), "each turn plants one die"


@rule
def _score(s: State, seat: int) -> int:
    points = 0
    for garden in range(GARDENS):
        dice, pips, beaten = s.dice[seat, garden], s.pips[seat, garden], False
        for other in range(s.players):
            beaten |= s.dice[other, garden] > dice or (
                s.dice[other, garden] == dice and s.pips[other, garden] < pips
            )
        assert s.seeds[garden, seat] == (0 if beaten else pips), "Seed scores match the planted dice"
        points += dice * _POINTS[garden] + s.seeds[garden, seat]
    return int(points)


@rule
def _landing(s: State, pips: int) -> int:
    space, taken = int(s.pawns[s.seat]), True
    while taken:
        space, taken = (space + pips) % s.ends[GARDENS - 1], False
        for other in range(s.players):
            taken |= other != s.seat and s.pawns[other] == space
    return space


@rule
def _check_moves(s: State) -> None:
    assert s.seat == s.moves % s.players, "the seats take turns"
    assert s.legal[0] >> NUM_ACTIONS == 0, "every legal action exists"
    for face in range(FACES):
        assert s.landings[face] == _landing(s, face + 1), "a die lands where Float takes it"
        garden = gusted = 0
        while s.landings[face] >= s.ends[garden]:
            garden += 1
        for other in range(s.players):
            gusted += s.planted[other, garden, face] * (other != s.seat)
        assert s.gardens[face] == garden and s.gusts[face] == gusted, "a die Gusts its like in its garden"
        ways = 1 << CLOCKWISE | 1 << COUNTERCLOCKWISE if gusted else 1 << CALM
        offered = (s.legal[0] >> face * WAYS) & ((1 << WAYS) - 1)
        assert offered == ways * (s.hands[s.seat, face] > 0), "just the dice in hand can be played"


@check_game.implement(STATE)
@rule
def check(s: State, template: State, thorough: bool) -> None:
    _check_track(s, template)
    for seat in range(SEATS):
        _check_dice(s, seat)
    for seat in range(s.players):
        assert seat == s.forfeiter or s.scores[seat] == _score(s, seat), "scores are Sprout plus Seed"
    if s.status == RUNNING:
        _check_moves(s)
