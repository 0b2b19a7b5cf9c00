"""Steps of the rules, done for all six faces at once. Each has a plain twin in the tests."""

from typing import TypeAlias

import numpy as np

from ..compiler.bits import shift_down
from ..compiler.jit import inline
from ..compiler.simd_bytes import Bytes, counting, each, element, flagged, load, load_over, where
from ..engine.core import Array, State
from .state import CALM, CLOCKWISE, COUNTERCLOCKWISE, FACES, GARDENS, WAYS

ByFace: TypeAlias = Bytes  # a number or a flag for each face, side by side in a vector register

# For each set of faces, the set of their first actions.
_ACTIONS_OF = np.array(
    [sum((faces >> face & 1) << face * WAYS for face in range(FACES)) for faces in range(1 << FACES)]
)
_FRACTION_BITS = 60  # eleven dice use 29 of them, so the bias is below 2**-31


@inline
def rolled(bits: int, dice: int) -> ByFace:
    """How many dice show each face. The dice are the first digits, in base six, of a random fraction."""
    fraction, hand = shift_down(bits, 64 - _FRACTION_BITS), each(0)
    for _ in range(dice):
        fraction *= FACES
        hand += where(counting() == fraction >> _FRACTION_BITS, 1, 0)
        fraction &= (1 << _FRACTION_BITS) - 1
    return hand


@inline
def moved(spaces: ByFace, length: int) -> ByFace:
    """Each space, moved on round a track by its face's pips."""
    spaces += counting() + 1
    spaces = where(spaces >= length, spaces - length, spaces)
    if length < FACES:  # a six can lap the shortest track
        spaces = where(spaces >= length, spaces - length, spaces)
    return spaces


@inline
def gardens_at(s: State, spaces: ByFace) -> ByFace:
    gardens = each(0)
    for before in range(GARDENS - 1):
        gardens += where(spaces >= s.ends[before], 1, 0)
    return gardens


@inline
def matching_dice(s: State, one: int, other: int, gardens: ByFace) -> ByFace:
    """How many dice of each face two seats have in that face's garden."""
    dice = each(0)
    for garden in range(GARDENS):
        here = load_over(s, s.planted[one, garden], dice) + load_over(s, s.planted[other, garden], dice)
        dice = where(gardens == garden, here, dice)
    return dice


@inline
def actions_for(hand: Array, gusts: ByFace) -> int:
    """The set of actions: one for each face in hand, or one for each way if it Gusts."""
    held = load(hand) > 0
    calm, gusty = _ACTIONS_OF[flagged(held & (gusts == 0))], _ACTIONS_OF[flagged(held & (gusts > 0))]
    return int(calm << CALM | gusty << CLOCKWISE | gusty << COUNTERCLOCKWISE)


@inline
def of_face(numbers: ByFace, face: int) -> int:
    return element(numbers, face)
