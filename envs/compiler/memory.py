"""Whole-array moves for compiled code.

On a record's fields, whose sizes are constants, each becomes a few vector instructions.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from .bits import Bits, set_type, to_integer

_BYTE = ir.IntType(8)


def record(*fields: Any) -> np.dtype[Any]:
    """An aligned record dtype. Compiled code reads its fields as attributes, and Python by name."""
    return np.dtype(list(fields), align=True)


def _is_block(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C"


def _span(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """The address of a contiguous array, and its length in bytes."""
    array = context.make_array(kind)(context, builder, value)
    width = array.nitems.type(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    return builder.bitcast(array.data, _BYTE.as_pointer()), builder.mul(array.nitems, width)


def _check_room(context: Any, builder: Any, needed: Any, room: Any) -> None:
    if context.enable_boundscheck or numba.config.BOUNDSCHECK:
        with builder.if_then(builder.icmp_signed(">", needed, room), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("a block move is out of bounds",))


def _copy(_: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, size = _span(context, builder, target, args[0])
        origin, available = _span(context, builder, source, args[1])
        _check_room(context, builder, size, available)
        cgutils.raw_memcpy(builder, to, origin, size, 1)

    fits = _is_block(target) and _is_block(source) and target.dtype == source.dtype
    return (types.none(target, source), generate) if fits else None


def _clear(_: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.memset(builder, *_span(context, builder, target, args[0]), 0)

    return (types.none(target), generate) if _is_block(target) else None


def _spread(_: Any, target: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, size = _span(context, builder, target, args[0])
        value = to_integer(builder, args[1])
        width = value.type.width
        flags = builder.bitcast(value, ir.VectorType(ir.IntType(1), width))
        scratch = cgutils.alloca_once_value(builder, builder.zext(flags, ir.VectorType(_BYTE, width)))
        _check_room(context, builder, size, size.type(width))
        cgutils.raw_memcpy(builder, to, builder.bitcast(scratch, to.type), size, 1)

    return (types.none(target, set_type(bits)), generate) if _is_block(target) else None


def _size_of(_: Any, value: Any) -> Any:
    return types.int64(value), lambda context, *_: context.get_constant(types.int64, value.size)


size_of: Callable[[Any], int] = intrinsic(_size_of)  # a record's bytes
copy: Callable[[Any, Any], None] = intrinsic(_copy)  # fill the first array from the start of the second
clear: Callable[[Any], None] = intrinsic(_clear)  # zero an array
spread: Callable[[Any, Bits], None] = intrinsic(_spread)  # a byte for each possible member: 1 if it is in


def overlay(layouts: dict[np.dtype[Any], np.dtype[Any]]) -> Callable[[Any, Any, int], Any]:
    """Make `view(state, buffer, offset)`, which shows part of a buffer as a record.

    `layouts` gives the record's dtype for each dtype of state. The offset counts the buffer's items.
    """
    records = {numba.from_dtype(state): numba.from_dtype(layout) for state, layout in layouts.items()}

    def typer(_: Any, state: Any, buffer: Any, offset: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            start, room = _span(context, builder, buffer, args[1])
            skipped = builder.mul(args[2], room.type(buffer.dtype.bitwidth // 8))
            _check_room(context, builder, builder.add(skipped, room.type(records[state].size)), room)
            return builder.bitcast(builder.gep(start, [skipped]), context.get_value_type(records[state]))

        return (records[state](state, buffer, types.int64), generate) if _is_block(buffer) else None

    view: Callable[[Any, Any, int], Any] = intrinsic(typer)
    return view
