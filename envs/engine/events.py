"""What happened in a move, as the rules themselves report it.

A rule calls `report(s, event)`, where the event is a named tuple of integers from the game's declared
`events` module. On a plain state that compiles to nothing. `reported` plays a move on a variant of the state
that has a log, for which the same rules are compiled once more.
"""

import functools
import zlib
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from ..compiler.jit import kernel
from ..compiler.memory import variant
from . import core
from .core import Array, State
from .parts import Part
from .states import States

Event: TypeAlias = Any
EVENTS = Part[ModuleType]("events")

_LOG_LENGTH = 512  # numbers: each event's code, then its fields


def _code(kind: type) -> int:
    """It is part of cached machine code, so it must be the same in every process."""
    return zlib.crc32(kind.__name__.encode())


def _report(_: Any, s: Any, event: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if "log" not in s.fields:
            return
        word = context.get_value_type(types.int64)
        logged, log = (
            cgutils.get_record_member(builder, args[0], s.offset(f), word) for f in ("logged", "log")
        )
        fields = zip(cgutils.unpack_tuple(builder, args[1]), event, strict=True)
        numbers = [context.cast(builder, value, kind, types.int64) for value, kind in fields]
        for number in (word(_code(event.instance_class)), *numbers):
            place = builder.load(logged)
            builder.store(number, builder.gep(log, [builder.urem(place, word(_LOG_LENGTH))]))
            builder.store(builder.add(place, word(1)), logged)

    return types.none(s, event), generate


report: Callable[[State, Event], None] = intrinsic(_report)


@kernel
def _play(states: Array, action: int) -> None:
    core.play(states[0], action)


@functools.cache
def _reporting(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return variant(dtype, "reporting", ("logged", np.int64), ("log", np.int64, (_LOG_LENGTH,)))


@functools.cache
def _kinds(events: ModuleType) -> dict[int, Any]:
    return {_code(kind): kind for kind in vars(events).values() if hasattr(kind, "_fields")}


def reported(position: States, action: int) -> tuple[States, list[Event]]:
    """The position after a legal action, and what happened on the way. `position` has one row."""
    game, before, kinds = position.game, position._records, _kinds(EVENTS.of(position.game))
    (action,) = position._legal([action], np.zeros(1, np.int64))
    if position.done[0]:
        raise game.illegal_action(before[0], action)
    played = np.zeros(1, _reporting(before.dtype))
    own_bytes = played.view(np.uint8)[: before.itemsize]
    own_bytes[:] = before.view(np.uint8)
    _play(played, action)
    if (logged := played["logged"][0]) > _LOG_LENGTH:
        raise OverflowError(f"a move of {game.name} reported more than {_LOG_LENGTH} numbers")
    log = iter(played["log"][0, :logged].tolist())
    events = [kind(*(next(log) for _ in kind._fields)) for kind in map(kinds.__getitem__, log)]
    return position._like(own_bytes.copy().view(before.dtype)), events
