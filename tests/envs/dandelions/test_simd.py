"""Each helper that works on all six faces at once, against a plain twin that takes them one by one."""

import numpy as np
import pytest

from meadowgym import envs
from meadowgym.envs.compiler.jit import kernel
from meadowgym.envs.compiler.simd_bytes import load, store
from meadowgym.envs.dandelions import simd
from meadowgym.envs.dandelions.state import CALM, CLOCKWISE, COUNTERCLOCKWISE, DICE, FACES, WAYS


def rolled(bits, dice):
    digits = (bits % 2**64 >> 4) * FACES**dice >> 60
    return np.bincount([digits // FACES**place % FACES for place in range(dice)], minlength=FACES).tolist()


def moved(spaces, length):
    return [(space + face + 1) % length for face, space in enumerate(spaces)]


def gardens_at(state, spaces):
    garden_of = [garden for garden, count in enumerate(state["track"]) for _ in range(count)]
    return [garden_of[space] for space in spaces]


def matching_dice(state, one, other, gardens):
    return [state["planted"][[one, other], garden, face].sum() for face, garden in enumerate(gardens)]


def actions_for(hand, gusts):
    ways = [(CLOCKWISE, COUNTERCLOCKWISE) if gust else (CALM,) for gust in gusts]
    return sum(1 << face * WAYS + way for face in range(FACES) if hand[face] for way in ways[face])


@kernel
def _all_at_once(states, bits, dice, spaces, face, out):
    s = states[0]
    gardens = simd.gardens_at(s, load(spaces))
    gusts = simd.matching_dice(s, 0, 2, gardens)
    store(out[0], simd.rolled(bits, dice))
    store(out[1], simd.moved(load(spaces), s.ends[4]))
    store(out[2], gardens)
    store(out[3], gusts)
    return simd.actions_for(s.hands[1], gusts), simd.of_face(load(spaces), face)


@pytest.mark.parametrize("track", [(5, 4, 3, 2, 1), (1, 1, 1, 1, 1), (116, 1, 1, 1, 1), (1, 2, 50, 7, 60)])
def test_each_helper_agrees_with_its_twin(track):
    rng, batch = np.random.default_rng(0), envs.batch("dandelions", 1, players=3, track=track)
    for turn in range(200):
        batch.step(batch.random_actions())
        states, out = batch.states()._records, np.empty((4, FACES), np.int8)
        bits, dice, face = int(rng.integers(-(2**63), 2**63)), turn % DICE + 1, turn % FACES
        spaces = rng.integers(sum(track), size=FACES).tolist()
        answers = _all_at_once(states, bits, dice, np.int8(spaces), face, out)
        gardens = gardens_at(states[0], spaces)
        gusts = matching_dice(states[0], 0, 2, gardens)
        assert out.tolist() == [rolled(bits, dice), moved(spaces, sum(track)), gardens, gusts]
        assert answers == (actions_for(states["hands"][0, 1], gusts), spaces[face])
