"""Short float32 vectors that live in the processor's registers, for the networks' layers.

numba keeps an array in memory between the passes of a loop, which makes a small layer several times
slower. A vector's length comes from the record field that it is loaded from. Rows must be that long too.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

from .memory import check_room, is_block

Vector: TypeAlias = Any
_FLOAT, _INDEX, _START = ir.FloatType(), ir.IntType(32), ir.IntType(64)(0)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, length: int) -> None:
        self.llvm = ir.VectorType(_FLOAT, length)
        super().__init__(f"vector{length}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


def _address(context: Any, builder: Any, kind: Any, array: Any, vector: Any, start: Any = _START) -> Any:
    view = context.make_array(kind)(context, builder, array)
    check_room(context, builder, builder.add(start, start.type(vector.count)), view.nitems, start)
    return builder.bitcast(builder.gep(view.data, [start]), vector.as_pointer())


def _fused(builder: Any, total: Any, factor: Any, values: Any) -> Any:
    """total + factor * values"""
    single = builder.insert_element(values.type(None), factor, _INDEX(0))
    factors = builder.shuffle_vector(single, single, ir.VectorType(_INDEX, values.type.count)(None))
    return builder.fadd(total, builder.fmul(factors, values, flags=["contract"]), flags=["contract"])


def _load(_: Any, field: Any) -> Any:
    kind = _Vector(field.shape[-1])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, field, args[0], kind.llvm), align=4)

    return kind(field), generate


def _part(_: Any, matrix: Any, row: Any, start: Any, chunk: Any) -> Any:
    ((_name, field),) = chunk.dtype.members

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole, (row, start) = context.make_array(matrix)(context, builder, args[0]), args[1:3]
        (rows, columns), size = cgutils.unpack_tuple(builder, whole.shape), start.type(field.shape[0])
        check_room(context, builder, builder.add(row, row.type(1)), rows, row)
        check_room(context, builder, builder.add(start, size), columns, start)
        found = context.make_array(field)(context, builder)
        found.data = builder.gep(whole.data, [builder.add(builder.mul(row, columns), start)])
        found.nitems, found.shape = size, cgutils.pack_array(builder, [size])
        return found._getvalue()

    fits = is_block(matrix) and matrix.ndim == 2 and matrix.dtype == field.dtype
    return (field(matrix, types.int64, types.int64, chunk), generate) if fits else None


def _store(_: Any, row: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], _address(context, builder, row, args[0], vector.llvm), align=4)

    return types.none(row, vector), generate


def _add_scaled(_: Any, vector: Any, factor: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_address(context, builder, row, args[2], vector.llvm), align=4)
        return _fused(builder, args[0], args[1], values)

    return vector(vector, types.float32, row), generate


def _add_to(_: Any, row: Any, factor: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, row, args[0], vector.llvm)
        builder.store(_fused(builder, builder.load(address, align=4), args[1], args[2]), address, align=4)

    return types.none(row, types.float32, vector), generate


def _rectify(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = vector.llvm(None)
        return builder.select(builder.fcmp_ordered(">", args[0], zero), args[0], zero)

    return vector(vector), generate


def _where_positive(_: Any, vector: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_address(context, builder, row, args[1], vector.llvm), align=4)
        zero = vector.llvm(None)
        return builder.select(builder.fcmp_ordered(">", values, zero), args[0], zero)

    return vector(vector, row), generate


def _dot(_: Any, vector: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_address(context, builder, row, args[1], vector.llvm), align=4)
        kind = ir.FunctionType(_FLOAT, [_FLOAT, vector.llvm])
        name = f"llvm.vector.reduce.fadd.v{vector.llvm.count}f32"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [_FLOAT(0), builder.fmul(args[0], values)], fastmath=["reassoc"])

    return types.float32(vector, row), generate


def _differences(_: Any, left: Any, right: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = context.get_data_type(left.dtype)
        block, blocks = ir.VectorType(element, 64), []
        for kind, array in ((left, args[0]), (right, args[1])):
            blocks.append(builder.load(_address(context, builder, kind, array, block, args[2]), align=1))
        compare = builder.fcmp_unordered if element == _FLOAT else builder.icmp_signed
        return builder.bitcast(compare("!=", *blocks), ir.IntType(64))

    return (types.int64(left, right, types.int64), generate) if left.dtype == right.dtype else None


def _nonzeros(_: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = ir.VectorType(context.get_data_type(array.dtype), 64)
        items = builder.load(_address(context, builder, array, args[0], block, args[1]), align=1)
        compare = builder.fcmp_unordered if block.element == _FLOAT else builder.icmp_signed
        return builder.bitcast(compare("!=", items, block(None)), ir.IntType(64))

    return types.int64(array, types.int64), generate


load: Callable[[Any], Vector] = intrinsic(_load)
# `part(matrix, row, start, chunk)` is as much of a row as the one field of the record array `chunk` is long.
part: Callable[[Any, int, int, Any], Any] = intrinsic(_part)
store: Callable[[Any, Vector], None] = intrinsic(_store)
add_scaled: Callable[[Vector, float, Any], Vector] = intrinsic(_add_scaled)  # vector + factor * row
add_to: Callable[[Any, float, Vector], None] = intrinsic(_add_to)  # row += factor * vector
rectify: Callable[[Vector], Vector] = intrinsic(_rectify)
where_positive: Callable[[Vector, Any], Vector] = intrinsic(_where_positive)  # 0 where the row is not
dot: Callable[[Vector, Any], float] = intrinsic(_dot)
# The set of i below 64 for which two arrays differ at `start + i`.
differences: Callable[[Any, Any, int], int] = intrinsic(_differences)
# The set of i below 64 for which the item `start + i` of an array, counted row by row, is not 0.
nonzeros: Callable[[Any, int], int] = intrinsic(_nonzeros)
