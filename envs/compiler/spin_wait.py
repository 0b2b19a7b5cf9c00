"""Counters that threads ring and watch without the GIL, so that a short wait needs no sleep."""

import functools
import time
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from .bits import has_feature
from .jit import kernel

_TRIAL_GLANCES = 1000


def new_bell() -> NDArray[np.int64]:
    return np.zeros(1, np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def _glance(_: Any, bell: Any) -> Any:
    """Read a bell afresh, and let the core's other hardware thread run."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if has_feature(context, "sse2"):
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), [])
        rings = context.make_array(bell)(context, builder, args[0]).data
        return builder.load_atomic(rings, "acquire", align=8, typ=ir.IntType(64))

    return types.int64(bell), generate


@kernel
def watch(bell: NDArray[np.int64], rings: int, patience: int, delay: int) -> None:
    """Return `delay` glances after `bell` has had this many rings, or give up after `patience` glances."""
    for _ in range(patience):
        if _glance(bell) >= rings:
            for _ in range(delay):
                _glance(bell)
            return


@functools.cache
def glances_in(seconds: float) -> int:
    bell, trials = new_bell(), []
    for _ in range(3):  # the first may compile
        start = time.perf_counter()
        watch(bell, 1, _TRIAL_GLANCES, 0)
        trials.append(time.perf_counter() - start)
    return round(_TRIAL_GLANCES * seconds / min(trials))
