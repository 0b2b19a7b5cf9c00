"""Sets of small integers as bits, for compiled code.

A set is `NARROW` (members 0 to 63) or `WIDE` (0 to 127), and the same code serves both: `&`, `|`, `~`
and the functions here. numpy has no 128-bit integer, so a wide set travels in its only 16-byte scalar,
complex128, and is never used as a number. Test a set with `some`, not with `if` or `==`.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .pipeline import compiling, target

Bits: TypeAlias = Any
NARROW, WIDE = np.int64, np.complex128

_WORD, _DOUBLE_WORD = ir.IntType(64), ir.IntType(128)
_POISON_ON_ZERO = cgutils.false_bit


def has_feature(context: Any, feature: str) -> bool:
    """Whether the processor has a set of instructions, by its name in LLVM."""
    return f"+{feature}" in target(context.codegen())[-1].split(",")


def to_integer(builder: Any, value: Any) -> Any:
    """A set's LLVM value as an i64 or an i128."""
    if isinstance(value.type, ir.IntType):
        return value
    low, high = (
        builder.zext(builder.bitcast(builder.extract_value(value, half), _WORD), _DOUBLE_WORD)
        for half in (0, 1)
    )
    return builder.or_(low, builder.shl(high, _DOUBLE_WORD(64)))


def _from_integer(builder: Any, integer: Any) -> Any:
    if integer.type == _WORD:
        return integer
    halves = integer, builder.lshr(integer, _DOUBLE_WORD(64))
    doubles = [builder.bitcast(builder.trunc(half, _WORD), ir.DoubleType()) for half in halves]
    return cgutils.pack_struct(builder, doubles)


def set_type(kind: Any) -> Any:
    return types.complex128 if kind == types.complex128 else types.int64


def _query(result: Any, emit: Callable[..., Any]) -> Any:
    """An intrinsic of one set. `emit` gets the set as an integer; a `result` of None is a set."""

    def typer(_: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _finish(builder, result, emit(builder, to_integer(builder, args[0])))

        return (result or set_type(bits))(set_type(bits)), generate

    return intrinsic(typer)


def _by_member(result: Any, emit: Callable[..., Any]) -> Any:
    """An intrinsic of a set and a member. `emit` gets both as sets."""

    def typer(_: Any, bits: Any, member: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value = to_integer(builder, args[0])
            single = builder.shl(value.type(1), builder.zext(args[1], value.type))
            return _finish(builder, result, emit(builder, value, single))

        return (result or set_type(bits))(set_type(bits), types.int64), generate

    return intrinsic(typer)


def _finish(builder: Any, result: Any, value: Any) -> Any:
    if result is None:
        return _from_integer(builder, value)
    return builder.trunc(value, _WORD) if result == types.int64 else value


def _nonzero(builder: Any, value: Any) -> Any:
    return builder.icmp_unsigned("!=", value, value.type(0))


some: Callable[[Bits], bool] = _query(types.boolean, _nonzero)
count: Callable[[Bits], int] = _query(types.int64, lambda b, bits: b.ctpop(bits))
first: Callable[[Bits], int] = _query(types.int64, lambda b, bits: b.cttz(bits, _POISON_ON_ZERO))
low_word: Callable[[Bits], int] = _query(types.int64, lambda b, bits: bits)
high_word: Callable[[Bits], int] = _query(
    types.int64, lambda b, bits: b.lshr(b.zext(bits, _DOUBLE_WORD), _DOUBLE_WORD(64))
)
# `nothing` and `only` use their set for its width alone.
nothing: Callable[[Bits], Bits] = _query(None, lambda b, bits: bits.type(0))
only: Callable[[Bits, int], Bits] = _by_member(None, lambda b, bits, single: single)
has: Callable[[Bits, int], bool] = _by_member(
    types.boolean, lambda b, bits, single: _nonzero(b, b.and_(bits, single))
)
plus: Callable[[Bits, int], Bits] = _by_member(None, lambda b, bits, single: b.or_(bits, single))
minus: Callable[[Bits, int], Bits] = _by_member(None, lambda b, bits, single: b.and_(bits, b.not_(single)))


@intrinsic  # type: ignore[untyped-decorator]
def shift_down(_: Any, word: Any, places: Any) -> Any:
    """`word >> places` without copying the sign bit."""
    return types.int64(types.int64, types.int64), lambda _c, builder, _s, args: builder.lshr(*args)


@intrinsic  # type: ignore[untyped-decorator]
def divide(_: Any, number: Any, divisor: Any) -> Any:
    """`divmod` of numbers that are not negative, which spares the work on signs."""
    result = types.UniTuple(types.int64, 2)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_tuple(builder, result, [builder.udiv(*args), builder.urem(*args)])

    return result(types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def nth(_: Any, word: Any, rank: Any) -> Any:
    """The member of a narrow set that has `rank` smaller members."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits, skipped = args
        if has_feature(context, "bmi2"):  # one instruction, and no branch to mispredict
            kind = ir.FunctionType(_WORD, [_WORD, _WORD])
            deposit = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
            bits = builder.call(deposit, [builder.shl(_WORD(1), skipped), bits])
        else:
            rest = cgutils.alloca_once_value(builder, bits)
            with cgutils.for_range(builder, skipped):
                builder.store(_without_first(builder, builder.load(rest)), rest)
            bits = builder.load(rest)
        return builder.cttz(bits, _POISON_ON_ZERO)

    return types.int64(types.int64, types.int64), generate


def _without_first(builder: Any, value: Any) -> Any:
    return builder.and_(value, builder.sub(value, value.type(1)))


def _define_wide(operation: Any, instruction: str, arity: int) -> None:
    def binary(left: Any, right: Any) -> Any:
        return types.complex128 if left == right == types.complex128 and compiling.get() else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _from_integer(builder, getattr(builder, instruction)(*(to_integer(builder, a) for a in args)))

    type_callable(operation)(lambda _: binary if arity == 2 else lambda bits: binary(bits, bits))
    lower_builtin(operation, *[types.complex128] * arity)(lower)


_define_wide(operator.and_, "and_", 2)
_define_wide(operator.iand, "and_", 2)
_define_wide(operator.or_, "or_", 2)
_define_wide(operator.ior, "or_", 2)
_define_wide(operator.invert, "not_", 1)


class _Members(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"members{width}", types.int64)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):  # type: ignore[misc]
    """A pointer to the members that are still to come."""

    def __init__(self, manager: Any, kind: _Members) -> None:
        super().__init__(manager, kind, ir.IntType(kind.width).as_pointer())


def _members(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, to_integer(builder, args[0]))

    return _Members(set_type(bits).bitwidth)(set_type(bits)), generate


def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    rest = builder.load(args[0])
    result.set_valid(_nonzero(builder, rest))
    result.yield_(builder.trunc(builder.cttz(rest, _POISON_ON_ZERO), _WORD))
    builder.store(_without_first(builder, rest), args[0])


members: Callable[[Bits], Iterator[int]] = intrinsic(_members)  # in rising order
lower_builtin("iternext", _Members)(iternext_impl(RefType.UNTRACKED)(_next_member))
