"""Bit sets, vectors and block moves against Python and numpy, with and without special instructions."""

import itertools
import random

import numba
import numpy as np
import pytest

from meadowgym.envs.compiler import bits, memory, simd_bytes, simd_floats
from meadowgym.envs.compiler.jit import kernel, rule

WIDTHS = {64: bits.NARROW, 128: bits.WIDE}
both_widths = pytest.mark.parametrize("width", WIDTHS)


@pytest.fixture(params=["this processor", "a plain processor"])
def compiled(request, monkeypatch, tmp_path):
    """`kernel`, with a cache of its own, so that each case really compiles."""
    monkeypatch.setenv("MEADOWGYM_CACHE_DIR", str(tmp_path))
    if request.param == "a plain processor":
        for module in (bits, memory):
            monkeypatch.setattr(module, "has_feature", lambda context, feature: False)
    return kernel


def as_array(sets, width):
    data = b"".join(sum(1 << member for member in one).to_bytes(width // 8, "little") for one in sets)
    return np.frombuffer(data, WIDTHS[width]).copy()


def as_set(value):
    return set(np.flatnonzero(np.unpackbits(value.reshape(1).view(np.uint8), bitorder="little")).tolist())


def some_sets(width):
    chance = random.Random(0)
    # As doubles, which carry wide sets, the fourth is -0.0 and the fifth a signalling NaN.
    edges = [set(), {0}, set(range(width)), {63, width - 1}, {0, *range(52, 63)}]
    return edges + [set(chance.sample(range(width), chance.randrange(width))) for _ in range(30)]


@rule
def _both(one, other):
    return one & other


@kernel
def _combine(sets, member, results, facts, listed):
    one, other = sets[0], sets[1]
    results[0], results[1], results[2] = _both(one, other), one | other, ~one
    results[3], results[4] = bits.plus(one, member), bits.minus(one, member)
    results[5], results[6] = bits.only(one, member), bits.nothing(one)
    facts[0], facts[1], facts[2] = bits.some(one), bits.count(one), bits.has(one, member)
    facts[3], facts[4], facts[5] = bits.first(one), bits.low_word(one), bits.high_word(one)
    for place, found in enumerate(bits.members(one)):
        listed[place] = found


@both_widths
def test_sets_behave_as_pythons_do(width):
    sets, chance = some_sets(width), random.Random(1)
    for one in sets:
        for member in (0, 63, width - 1, chance.randrange(width)):
            other = chance.choice(sets)
            results, facts, listed = np.empty(7, WIDTHS[width]), np.empty(6, int), np.full(len(one), -1)
            _combine(as_array([one, other], width), member, results, facts, listed)
            assert [as_set(result) for result in results] == [
                *(one & other, one | other, set(range(width)) - one),
                *(one | {member}, one - {member}, {member}, set()),
            ]
            assert facts[:4].tolist() == [bool(one), len(one), member in one, min(one, default=width)]
            assert as_set(facts[4]) | {64 + high for high in as_set(facts[5])} == one
            assert listed.tolist() == sorted(one)


def test_nth_finds_each_member(compiled):
    @compiled
    def nth(word, rank):
        return bits.nth(word, rank)

    for one in some_sets(64):
        assert [nth(as_array([one], 64)[0], rank) for rank in range(len(one))] == sorted(one)


def test_unsigned_arithmetic():
    @kernel
    def arithmetic(number, other):
        return bits.divide(number, other), bits.shift_down(-1, other)

    assert arithmetic(2**40 + 5, 38) == (divmod(2**40 + 5, 38), 2**26 - 1)


@both_widths
def test_spread_fills_its_array_and_no_more(compiled, width):
    @compiled
    def spread(target, sets):
        memory.spread(target, sets[0])

    for one in some_sets(width):
        for length in (0, 1, 18, 38, width - 1, width):
            buffer = np.full(width + 2, 7, np.int8)
            spread(buffer[1 : 1 + length], as_array([one], width))
            assert buffer.tolist() == [
                7,
                *(place in one for place in range(length)),
                *[7] * (width + 1 - length),
            ]
    with pytest.raises(IndexError, match="out of bounds"):
        spread(np.empty(width + 1, np.int8), as_array([set()], width))


def test_byte_vectors_behave_as_numpys_bytes_do(compiled):
    @compiled
    def work(left, right, number, out):
        one, other = simd_bytes.load(left), simd_bytes.load(right)
        simd_bytes.store(out[0], one + other)
        simd_bytes.store(out[1], one - number)
        simd_bytes.store(out[2], simd_bytes.where((one > other) | (one == number), simd_bytes.counting(), 9))
        simd_bytes.store(out[3], simd_bytes.where((one >= other) & (other > 0), number, simd_bytes.each(3)))
        return simd_bytes.flagged(one > number), simd_bytes.element(one, 5), simd_bytes.element(one, 7)

    for left, right in np.random.default_rng(0).choice(np.uint8([0, 1, 5, 127, 128, 255]), (200, 2, 6)):
        out = np.empty((4, 6), np.uint8)
        answers = work(left, right, 5, out)
        assert answers == (sum(1 << place for place in np.flatnonzero(left > 5)), left[5], 0)
        assert out[0].tolist() == (left + right).tolist()
        assert out[1].tolist() == (left - 5).tolist()
        assert out[2].tolist() == np.where((left > right) | (left == 5), np.arange(6), 9).tolist()
        assert out[3].tolist() == np.where((left >= right) & (right > 0), 5, 3).tolist()


def test_a_window_and_a_load_over_see_the_bytes_that_follow(compiled):
    @compiled
    def work(source, start, out):
        simd_bytes.store(
            out, simd_bytes.load_over(source, memory.window(source, start, 2), simd_bytes.each(0))
        )

    source, out = np.arange(12, dtype=np.int8), np.empty(8, np.int8)
    work(source, 3, out)
    assert out.tolist() == list(range(3, 11))
    for start in (-1, 5, 11):
        with pytest.raises(IndexError, match="out of bounds"):
            work(source, start, out)


@both_widths
def test_flags_stand_for_the_members_of_a_set(compiled, width):
    @compiled
    def count(sets, out):
        total = simd_bytes.where(simd_bytes.flags_of(sets[0]), 2, 0)
        total += simd_bytes.where(simd_bytes.flags_of(sets[1]), 1, 0)
        simd_bytes.store(out, total)

    for one, other in itertools.pairwise(some_sets(width)):
        count(as_array([one, other], width), out := np.empty(width, np.int8))
        assert out.tolist() == [2 * (place in one) + (place in other) for place in range(width)]


def test_float_vectors_behave_as_numpys_do():
    @kernel
    def work(layers, row, rectified, total):
        vector = simd_floats.add_scaled(simd_floats.load(layers[0].bias), 3, row)
        simd_floats.store(rectified, simd_floats.rectify(vector))
        simd_floats.add_to(total, -2, vector)
        return simd_floats.dot(vector, row)

    bias, row, rectified, total = np.random.default_rng(0).integers(-9, 9, (4, 32)).astype(np.float32)
    layers = np.array([(bias,)], memory.record(("bias", np.float32, (32,))))
    expected = bias + 3 * row, total - 2 * (bias + 3 * row)
    assert work(layers, row, rectified, total) == expected[0] @ row
    assert (rectified == np.maximum(expected[0], 0)).all() and (total == expected[1]).all()
    for rows in ((row[1:], rectified, total), (row, rectified[1:], total), (row, rectified, total[1:])):
        with pytest.raises(IndexError, match="out of bounds"):
            work(layers, *rows)


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
def test_differences_are_the_places_that_differ(dtype):
    @kernel
    def differences(left, right, start):
        return simd_floats.differences(left, right, start)

    left, right = np.random.default_rng(0).integers(-1, 2, (2, 100)).astype(dtype)
    for start in (0, 36):
        differing = np.flatnonzero((left != right)[start : start + 64])
        assert as_set(np.int64(differences(left, right, start))) == set(differing)
    for start in (-1, 37):
        with pytest.raises(IndexError, match="out of bounds"):
            differences(left, right, start)


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
def test_nonzeros_are_counted_row_by_row(dtype):
    @kernel
    def nonzeros(matrix, start):
        return simd_floats.nonzeros(matrix, start)

    matrix = np.random.default_rng(0).integers(-1, 2, (4, 25)).astype(dtype)
    for start in (0, 36):
        assert as_set(np.int64(nonzeros(matrix, start))) == set(
            np.flatnonzero(matrix.flat[start : start + 64])
        )
    with pytest.raises(IndexError, match="out of bounds"):
        nonzeros(matrix, 37)


def test_a_part_of_a_row_is_as_long_as_its_chunk_and_stays_inside_the_matrix():
    @kernel
    def gate(chunk, matrix, gates, row, start):
        units = simd_floats.part(matrix, row, start, chunk)
        kept = simd_floats.where_positive(simd_floats.load(units), simd_floats.part(gates, 0, 0, chunk))
        simd_floats.store(units, kept)

    chunk = np.zeros(1, memory.record(("units", np.float32, (32,))))
    matrix, gates = np.random.default_rng(0).integers(-2, 3, (2, 3, 40)).astype(np.float32)
    expected = matrix.copy()
    expected[2, 8:] *= gates[0, :32] > 0
    gate(chunk, matrix, gates, 2, 8)
    assert np.array_equal(matrix, expected)
    for row, start in ((3, 0), (-1, 0), (0, 9), (1, -1)):
        with pytest.raises(IndexError, match="out of bounds"):
            gate(chunk, matrix, gates, row, start)


_PAIR = memory.record(("head", np.int8), ("cells", np.int8, (4,)))
_pair_at = memory.overlay({_PAIR: _PAIR})


def test_block_moves_stay_inside_their_arrays():
    @kernel
    def move(pairs, source, buffer, offset):
        memory.prefetch(pairs[0], pairs[0].cells)
        memory.copy(_pair_at(pairs[0], buffer, offset).cells, source)
        memory.clear(pairs[0].cells)
        return memory.size_of(pairs[0])

    pairs, buffer = np.ones(1, _PAIR), np.zeros(8, np.int8)
    assert move(pairs, np.int8([1, 2, 3, 4, 5]), buffer, 2) == _PAIR.itemsize
    assert buffer.tolist() == [0, 0, 0, 1, 2, 3, 4, 0]
    assert pairs.view(np.int8).tolist() == [1, 0, 0, 0, 0]
    for source, offset in ((np.int8([1, 2, 3]), 0), (np.int8([1, 2, 3, 4]), 4)):
        with pytest.raises(IndexError, match="out of bounds"):
            move(pairs, source, buffer, offset)


def test_a_computed_index_into_a_field_does_not_count_from_the_end():
    @kernel
    def read(pairs, index):
        return pairs[index].cells[-1], pairs[0].cells[index]

    pairs = np.array([(0, [1, 2, 3, 4])], _PAIR)
    assert read(pairs, 0) == (4, 1)
    with pytest.raises(IndexError):
        read(pairs, -1)


def test_a_users_own_functions_compile_as_they_would_without_us(compiled):
    @compiled
    def ours(sets):
        return sets[0] & sets[1]

    assert as_set(np.complex128(ours(as_array([{1, 70}, {70}], 128)))) == {70}
    with pytest.raises(numba.TypingError, match="and_"):
        numba.njit(lambda one, other: one & other)(1j, 1j)
    read = numba.njit(lambda pairs, index: pairs[0].cells[index])
    assert read(np.array([(0, [1, 2, 3, 4])], _PAIR), -1) == 4
    (theirs,) = read.overloads.values()
    assert theirs.fndesc.uid < 10**6  # the symbols of ours are numbered at random


def test_a_rule_cannot_be_called_from_python():
    with pytest.raises(TypeError, match="_both can be called from compiled code only"):
        _both(1, 3)
