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

from .bits import Bits, has_feature, set_type, to_integer
from .pipeline import for_gpu

CACHE_LINE = 64  # bytes
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)
_UNALIGNED = cgutils.int32_t(1)
_READ_AND_KEEP_DATA = 0, 3, 1  # the arguments of llvm.prefetch


def record(*fields: Any) -> np.dtype[Any]:
    """An aligned record dtype. Compiled code reads its fields as attributes, and Python by name."""
    return np.dtype(list(fields), align=True)


_bases: dict[Any, Any] = {}  # of each variant, as numba types


def variant(base: np.dtype[Any], name: str, *more: Any) -> np.dtype[Any]:
    """A new type with the fields of `base`, then any `more`. It has its hooks unless given others."""
    dtype = record((name, np.int8, (0,)), *((field, base[field]) for field in base.names or ()), *more)
    _bases[numba.from_dtype(dtype)] = numba.from_dtype(base)
    return dtype


def lineage(kind: Any) -> list[Any]:
    """A record's numba type, then those that it is a variant of, the nearest first."""
    return [kind, *lineage(_bases[kind])] if kind in _bases else [kind]


def is_block(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C"


def span(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """The address of a record or a contiguous array, and its length in bytes."""
    if isinstance(kind, types.Record):
        return builder.bitcast(value, _BYTE.as_pointer()), cgutils.intp_t(kind.size)
    array = context.make_array(kind)(context, builder, value)
    width = array.nitems.type(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    return builder.bitcast(array.data, _BYTE.as_pointer()), builder.mul(array.nitems, width)


def check_room(context: Any, builder: Any, end: Any, room: Any, start: Any = None) -> None:
    """With bounds checks on, raise IndexError unless `0 <= start` and `end <= room`."""
    if context.enable_boundscheck or numba.config.BOUNDSCHECK:
        early = builder.icmp_signed("<", end if start is None else start, end.type(0))
        with builder.if_then(builder.or_(early, builder.icmp_signed(">", end, room)), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("a block move is out of bounds",))


def _copy(_: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, size = span(context, builder, target, args[0])
        origin, available = span(context, builder, source, args[1])
        check_room(context, builder, size, available)
        cgutils.raw_memcpy(builder, to, origin, size, 1)

    fits = is_block(target) and is_block(source) and target.dtype == source.dtype
    return (types.none(target, source), generate) if fits else None


def _copy_words(builder: Any, to: Any, origin: Any, count: int) -> None:
    to, origin = (builder.bitcast(address, _WORD.as_pointer()) for address in (to, origin))
    with cgutils.for_range(builder, cgutils.intp_t(count)) as loop:
        builder.store(builder.load(builder.gep(origin, [loop.index])), builder.gep(to, [loop.index]))


def _assigner(size_of: Callable[[Any], int]) -> Any:
    def typer(_: Any, target: Any, source: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            words, rest = divmod(size_of(target), _WORD.width // 8)
            # For a GPU, LLVM makes a long memcpy into a loop over single bytes.
            if for_gpu.get() and not rest and target.dtype.alignment >= _WORD.width // 8:
                _copy_words(builder, args[0], args[1], words)
            else:
                cgutils.raw_memcpy(builder, *args, cgutils.intp_t(size_of(target)), 1)

        return (types.none(target, source), generate) if target == source else None

    return intrinsic(typer)


def _clear(_: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.memset(builder, *span(context, builder, target, args[0]), 0)

    return (types.none(target), generate) if is_block(target) else None


def _masked(builder: Any, operation: str, vector: Any, size: Any, arguments: Callable[[Any], Any]) -> Any:
    """LLVM's masked load or store of a vector's first `size` bytes. `arguments` is given the mask."""
    flags, wider = ir.IntType(vector.count), ir.IntType(max(vector.count, size.type.width) + 1)
    beyond = builder.trunc(builder.shl(wider(-1), builder.zext(size, wider)), flags)
    args = arguments(builder.bitcast(builder.not_(beyond), ir.VectorType(ir.IntType(1), vector.count)))
    kind = ir.FunctionType(vector if operation == "load" else ir.VoidType(), [arg.type for arg in args])
    name = f"llvm.masked.{operation}.v{vector.count}i8.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _part(builder: Any, vector: Any, start: int, length: int) -> Any:
    places = ir.VectorType(cgutils.int32_t, length)(list(range(start, start + length)))
    return builder.shuffle_vector(vector, vector, places)


def _store_by_halves(builder: Any, vector: Any, to: Any, size: Any) -> None:
    """Store a vector's first `size` bytes, fewer than all, with one store for each bit of `size`."""
    while half := vector.type.count // 2:
        low, high = _part(builder, vector, 0, half), _part(builder, vector, half, half)
        step = builder.and_(size, size.type(half))
        fits = cgutils.is_not_null(builder, step)
        with builder.if_then(fits):
            builder.store(low, builder.bitcast(to, low.type.as_pointer()), align=1)
        vector, to = builder.select(fits, high, low), builder.gep(to, [step])


def fill(context: Any, builder: Any, kind: Any, array: Any, vector: Any) -> None:
    """Fill an array from the start of an LLVM vector of bytes."""
    to, size = span(context, builder, kind, array)
    width = size.type(vector.type.count)
    check_room(context, builder, size, width)
    with builder.if_else(builder.icmp_signed("==", size, width)) as (whole, part):
        with whole:
            builder.store(vector, builder.bitcast(to, vector.type.as_pointer()), align=1)
        with part:
            if vector.type.count >= CACHE_LINE and has_feature(context, "avx512bw"):
                _masked(builder, "store", vector.type, size, lambda mask: (vector, to, _UNALIGNED, mask))
            else:
                _store_by_halves(builder, vector, to, size)


def bytes_of(context: Any, builder: Any, kind: Any, array: Any, vector: Any) -> Any:
    """An array's bytes, then zeros, as this type of LLVM vector."""
    origin, size = span(context, builder, kind, array)
    check_room(context, builder, size, size.type(vector.count))
    if has_feature(context, "avx512bw"):
        return _masked(builder, "load", vector, size, lambda mask: (origin, _UNALIGNED, mask, vector(None)))
    scratch = cgutils.alloca_once_value(builder, ir.IntType(vector.count * _BYTE.width)(0))
    cgutils.raw_memcpy(builder, builder.bitcast(scratch, origin.type), origin, size, 1)
    return builder.bitcast(builder.load(scratch), vector)


def flags_from(context: Any, builder: Any, bits: Any) -> Any:
    """A set as an LLVM vector of flags. Without AVX-512, a plain cast would move each bit alone."""
    value = to_integer(builder, bits)
    width = value.type.width
    if has_feature(context, "avx512bw"):
        return builder.bitcast(value, ir.VectorType(ir.IntType(1), width))
    octets = builder.bitcast(value, ir.VectorType(_BYTE, width // 8))
    places = ir.VectorType(cgutils.int32_t, width)([member // 8 for member in range(width)])
    singles = ir.VectorType(_BYTE, width)([1 << member % 8 for member in range(width)])
    return builder.icmp_unsigned(
        "==", builder.and_(builder.shuffle_vector(octets, octets, places), singles), singles
    )


def _spread(_: Any, target: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        flags = flags_from(context, builder, args[1])
        fill(context, builder, target, args[0], builder.zext(flags, ir.VectorType(_BYTE, flags.type.count)))

    return (types.none(target, set_type(bits)), generate) if is_block(target) else None


def _prefetch(_: Any, first: Any, last: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if for_gpu.get():  # it hides the wait for memory by running other threads
            return
        start = builder.ptrtoint(span(context, builder, first, args[0])[0], cgutils.intp_t)
        tail, size = span(context, builder, last, args[1])
        length = builder.add(builder.sub(builder.ptrtoint(tail, size.type), start), size)
        hints = [cgutils.int32_t(hint) for hint in _READ_AND_KEEP_DATA]
        kind = ir.FunctionType(ir.VoidType(), [tail.type, *(hint.type for hint in hints)])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        with cgutils.for_range_slice(builder, size.type(0), length, size.type(CACHE_LINE)) as (offset, _):
            builder.call(fetch, [builder.inttoptr(builder.add(start, offset), tail.type), *hints])

    fits = all(is_block(kind) or isinstance(kind, types.Record) for kind in (first, last))
    return (types.none(first, last), generate) if fits else None


def _window(_: Any, array: Any, start: Any, length: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        check_room(context, builder, builder.add(args[1], args[2]), view.nitems, args[1])
        view.data, view.nitems = builder.gep(view.data, [args[1]]), args[2]
        view.shape = cgutils.pack_array(builder, [args[2]])
        return view._getvalue()

    return (array(array, types.int64, types.int64), generate) if is_block(array) and array.ndim == 1 else None


def _size_of(_: Any, value: Any) -> Any:
    return types.int64(value), lambda context, *_: context.get_constant(types.int64, value.size)


size_of: Callable[[Any], int] = intrinsic(_size_of)  # a record's bytes
copy: Callable[[Any, Any], None] = intrinsic(_copy)  # fill the first array from the start of the second
# Copy the second record into the first, where they need not be rows of an array.
assign: Callable[[Any, Any], None] = _assigner(lambda kind: kind.size)
assign_all_but_last_field: Callable[[Any, Any], None] = _assigner(
    lambda kind: max(field.offset for field in kind.fields.values())
)
# `length` items from `start`. Unlike a slice it is not cut to fit, so a constant length stays constant.
window: Callable[[Any, int, int], Any] = intrinsic(_window)
clear: Callable[[Any], None] = intrinsic(_clear)  # zero an array
spread: Callable[[Any, Bits], None] = intrinsic(_spread)  # a byte for each possible member: 1 if it is in
# Start loading into the processor's cache all from the start of one array or record to the end of another.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)


def overlay(layouts: dict[np.dtype[Any], np.dtype[Any]]) -> Callable[[Any, Any, int], Any]:
    """Make `view(state, buffer, offset)`, which shows part of a buffer as a record.

    `layouts` gives the record's dtype for each dtype of state. The offset counts the buffer's items.
    """
    records = {numba.from_dtype(state): numba.from_dtype(layout) for state, layout in layouts.items()}

    def typer(_: Any, state: Any, buffer: Any, offset: Any) -> Any:
        shown = next(records[kind] for kind in lineage(state) if kind in records)

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            start, room = span(context, builder, buffer, args[1])
            skipped = builder.mul(args[2], room.type(buffer.dtype.bitwidth // 8))
            check_room(context, builder, builder.add(skipped, room.type(shown.size)), room, skipped)
            return builder.bitcast(builder.gep(start, [skipped]), context.get_value_type(shown))

        return (shown(state, buffer, types.int64), generate) if is_block(buffer) else None

    view: Callable[[Any, Any, int], Any] = intrinsic(typer)
    return view
