"""Bytes side by side in a vector register, for compiled code: eight, or one for each member of a set.

`+` and `-` work byte by byte and wrap at 256, and so do `==`, `>` and `>=`, which give flags for `where`,
`flagged`, `&` and `|`. On the right of an operator, a plain integer stands for itself in every place.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .bits import Bits, set_type
from .memory import bytes_of, check_room, fill, flags_from, is_block, span

Bytes: TypeAlias = Any
_NUMBER, _FLAG = 8, 1  # the bits in an element


class _Bytes(types.Type):  # type: ignore[misc]
    def __init__(self, count: int, bits: int) -> None:
        self.count, self.bits = count, bits
        super().__init__(f"bytes{count}x{bits}")

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.IntType(self.bits), self.count)


@register_model(_Bytes)
class _BytesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Bytes) -> None:
        super().__init__(manager, kind, kind.vector)


_EIGHT = _Bytes(8, _NUMBER)


def _vector(builder: Any, value: Any, count: int) -> Any:
    """A vector as it is, or an integer in every place."""
    if isinstance(value.type, ir.VectorType):
        return value
    zeros = _Bytes(count, _NUMBER).vector(None)
    lowest = builder.insert_element(zeros, builder.trunc(value, zeros.type.element), cgutils.int32_t(0))
    return builder.shuffle_vector(lowest, lowest, ir.VectorType(cgutils.int32_t, count)(None))


def _define(operation: Any, given: int, result: int, emit: Callable[[Any, Any, Any], Any]) -> None:
    def typer(left: Any, right: Any) -> Any:
        if not isinstance(left, _Bytes) or left.bits != given:
            return None
        return _Bytes(left.count, result) if right == left or isinstance(right, types.Integer) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, args[0], _vector(builder, args[1], signature.args[0].count))

    type_callable(operation)(lambda _: typer)
    lower_builtin(operation, _Bytes, _Bytes)(lower)
    lower_builtin(operation, _Bytes, types.Integer)(lower)


_define(operator.add, _NUMBER, _NUMBER, ir.IRBuilder.add)
_define(operator.iadd, _NUMBER, _NUMBER, ir.IRBuilder.add)
_define(operator.sub, _NUMBER, _NUMBER, ir.IRBuilder.sub)
_define(operator.eq, _NUMBER, _FLAG, lambda b, left, right: b.icmp_unsigned("==", left, right))
_define(operator.gt, _NUMBER, _FLAG, lambda b, left, right: b.icmp_unsigned(">", left, right))
_define(operator.ge, _NUMBER, _FLAG, lambda b, left, right: b.icmp_unsigned(">=", left, right))
_define(operator.and_, _FLAG, _FLAG, ir.IRBuilder.and_)
_define(operator.or_, _FLAG, _FLAG, ir.IRBuilder.or_)


def _each(_: Any, number: Any) -> Any:
    return _EIGHT(types.int64), lambda _c, builder, _s, args: _vector(builder, args[0], _EIGHT.count)


def _counting(_: Any) -> Any:
    return _EIGHT(), lambda *_: _EIGHT.vector(list(range(_EIGHT.count)))


def _load(_: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return bytes_of(context, builder, source, args[0], _EIGHT.vector)

    return (_EIGHT(source), generate) if is_block(source) else None


def _load_over(_: Any, record: Any, field: Any, like: Any) -> Any:
    numbers = _Bytes(like.count, _NUMBER)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (first, room), (data, _) = (
            span(context, builder, record, args[0]),
            span(context, builder, field, args[1]),
        )
        start = builder.sub(builder.ptrtoint(data, room.type), builder.ptrtoint(first, room.type))
        check_room(context, builder, builder.add(start, room.type(like.count)), room, start)
        return builder.load(builder.bitcast(data, numbers.vector.as_pointer()), align=1)

    return (numbers(record, field, like), generate) if is_block(field) else None


def _store(_: Any, target: Any, numbers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        fill(context, builder, target, args[0], args[1])

    return (types.none(target, _Bytes(numbers.count, _NUMBER)), generate) if is_block(target) else None


def _where(_: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(*(_vector(builder, value, flags.count) for value in args))

    numbers = _Bytes(flags.count, _NUMBER)
    choices = (types.int64 if isinstance(kind, types.Integer) else numbers for kind in (chosen, otherwise))
    return numbers(_Bytes(flags.count, _FLAG), *choices), generate


def _flags_of(_: Any, bits: Any) -> Any:
    flags = _Bytes(set_type(bits).bitwidth, _FLAG)
    return flags(set_type(bits)), lambda context, builder, _s, args: flags_from(context, builder, args[0])


def _flagged(_: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(_EIGHT.count)), ir.IntType(64))

    return types.int64(_Bytes(_EIGHT.count, _FLAG)), generate


def _element(_: Any, numbers: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.extract_element(*args), args[1].type)

    return types.int64(_Bytes(numbers.count, _NUMBER), types.int64), generate


each: Callable[[int], Bytes] = intrinsic(_each)  # one number in all eight places
counting: Callable[[], Bytes] = intrinsic(_counting)  # 0 to 7
load: Callable[[Any], Bytes] = intrinsic(_load)  # an array's bytes, then zeros up to eight
# Quicker, and as wide as the given vector: a record's field, then the bytes that follow it in the record.
load_over: Callable[[Any, Any, Bytes], Bytes] = intrinsic(_load_over)
store: Callable[[Any, Bytes], None] = intrinsic(_store)  # fill an array from the first bytes
where: Callable[[Bytes, Bytes, Bytes], Bytes] = intrinsic(_where)  # as in numpy
flags_of: Callable[[Bits], Bytes] = intrinsic(_flags_of)  # a flag for each possible member of a set
flagged: Callable[[Bytes], int] = intrinsic(_flagged)  # which of eight flags are up, as a narrow set
element: Callable[[Bytes, int], int] = intrinsic(_element)  # the number in one place
