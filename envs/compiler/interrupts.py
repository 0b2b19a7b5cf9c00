"""Let Ctrl-C end a long kernel. Python runs a signal's handler only when a thread with the GIL asks."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from contextvars import Context, ContextVar, copy_context
from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic

from .jit import inline

_stops: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("stops", default=())


@contextlib.contextmanager
def stopped_by(event: threading.Event) -> Iterator[None]:
    """Signals reach the main thread alone. In this block, setting `event` is Ctrl-C for any other."""
    token = _stops.set((*_stops.get(), event.is_set))
    try:
        yield
    finally:
        _stops.reset(token)


def context_until(stopped: Callable[[], object]) -> Context:
    """A copy of this context, in which it is also Ctrl-C once `stopped()` is true."""
    context = copy_context()
    context.run(_stops.set, (*_stops.get(), stopped))
    return context


def raise_if_stopped() -> None:
    """Like any Python function, it also runs the handlers of the signals that are waiting."""
    if any(stopped() for stopped in _stops.get()):
        raise KeyboardInterrupt


@intrinsic  # type: ignore[untyped-decorator]
def _ask_python(_: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        module = python.import_module(context.insert_const_string(builder.module, __name__))
        result = cgutils.alloca_once_value(builder, module)
        with builder.if_then(cgutils.is_not_null(builder, module)):  # a handler may raise in the import too
            builder.store(python.call_method(module, raise_if_stopped.__name__), result)
        raised = cgutils.is_null(builder, builder.load(result))
        python.decref(builder.load(result))
        python.decref(module)
        python.gil_release(gil)
        with builder.if_then(raised, likely=False):
            context.call_conv.return_exc(builder)

    return types.none(), generate


@inline
def heed_interrupts(count: int, every: int) -> None:
    """Raise KeyboardInterrupt if one waits, looking once in `every` counts: about 0.1 s of work."""
    if count % every == every - 1:
        _ask_python()
