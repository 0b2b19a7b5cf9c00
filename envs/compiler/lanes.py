"""Up to eight bytes side by side in a vector register, for compiled code.

`+` and `-` work lane by lane and wrap at 256, and so do `==`, `>` and `>=`, which give flags for `where`,
`flagged`, `&` and `|`. On the right of an operator, a plain integer stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .memory import bytes_of, fill, is_block

Lanes: TypeAlias = Any
LANES = 8
_VECTOR = ir.VectorType(ir.IntType(8), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"lanes{bits}")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(kind.bits), LANES))


_NUMBERS, _FLAGS = _Lanes(8), _Lanes(1)


def _vector(builder: Any, value: Any) -> Any:
    """Lanes as they are, or an integer in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    lowest = builder.insert_element(_VECTOR(None), builder.trunc(value, _VECTOR.element), cgutils.int32_t(0))
    return builder.shuffle_vector(lowest, lowest, ir.VectorType(cgutils.int32_t, LANES)(None))


def _operand(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) else _NUMBERS


def _define(operation: Any, operands: Any, result: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    def typer(left: Any, right: Any) -> Any:
        return (
            result if left == operands and (right == operands or isinstance(right, types.Integer)) else None
        )

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, args[0], _vector(builder, args[1]))

    type_callable(operation)(lambda _: typer)
    lower_builtin(operation, operands, operands)(lower)
    lower_builtin(operation, operands, types.Integer)(lower)


for _operation in (operator.add, operator.iadd):
    _define(_operation, _NUMBERS, _NUMBERS, ir.IRBuilder.add)
for _operation in (operator.sub, operator.isub):
    _define(_operation, _NUMBERS, _NUMBERS, ir.IRBuilder.sub)
_define(operator.eq, _NUMBERS, _FLAGS, lambda b, left, right: b.icmp_unsigned("==", left, right))
_define(operator.gt, _NUMBERS, _FLAGS, lambda b, left, right: b.icmp_unsigned(">", left, right))
_define(operator.ge, _NUMBERS, _FLAGS, lambda b, left, right: b.icmp_unsigned(">=", left, right))
_define(operator.and_, _FLAGS, _FLAGS, ir.IRBuilder.and_)
_define(operator.or_, _FLAGS, _FLAGS, ir.IRBuilder.or_)


def _each(_: Any, number: Any) -> Any:
    return _NUMBERS(types.int64), lambda _c, builder, _s, args: _vector(builder, args[0])


def _counting(_: Any) -> Any:
    return _NUMBERS(), lambda *_: _VECTOR(list(range(LANES)))


def _load(_: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(bytes_of(context, builder, source, args[0], LANES), _VECTOR)

    return (_NUMBERS(source), generate) if is_block(source) else None


def _store(_: Any, target: Any, numbers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        fill(context, builder, target, args[0], args[1])

    return (types.none(target, _NUMBERS), generate) if is_block(target) else None


def _where(_: Any, flags: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(*(_vector(builder, value) for value in args))

    return _NUMBERS(_FLAGS, _operand(chosen), _operand(otherwise)), generate


def _flagged(_: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_FLAGS), generate


def _lane(_: Any, numbers: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.extract_element(*args), args[1].type)

    return types.int64(_NUMBERS, types.int64), generate


each: Callable[[int], Lanes] = intrinsic(_each)  # one number in every lane
counting: Callable[[], Lanes] = intrinsic(_counting)  # 0, 1, 2...
load: Callable[[Any], Lanes] = intrinsic(_load)  # an array's bytes, then zeros
store: Callable[[Any, Lanes], None] = intrinsic(_store)  # fill an array from the first lanes
where: Callable[[Lanes, Lanes, Lanes], Lanes] = intrinsic(_where)  # as in numpy
flagged: Callable[[Lanes], int] = intrinsic(_flagged)  # the lanes whose flag is up, as a narrow set
lane: Callable[[Lanes, int], int] = intrinsic(_lane)  # one lane's number
