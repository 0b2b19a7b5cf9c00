"""The decorators behind all compiled code.

`@kernel` is an entry point that Python calls. `@rule` and `@inline` are called from compiled code
only. A `Hook` is a function that each game implements for its own state record, which lets generic
code be written once. None of them may allocate: Python owns every array, so nothing counts references.
A computed index into a record's field must not be negative.
"""

import functools
import itertools
import secrets
import sys
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Generic, NoReturn, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core import bytecode, types
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from .cache import KernelCache, RuleCache, sources
from .memory import lineage
from .pipeline import KernelCompiler, RuleCompiler

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# Symbol names come from per-process counters. Two processes that compile one generic function for
# different games could cache it under the same symbol, and a third would then run the wrong game.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


@functools.cache
def _announce_compile() -> None:
    print("meadowgym: compiling for this machine (once; up to a minute)...", file=sys.stderr, flush=True)


class _AnnouncingCache(KernelCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            _announce_compile()
        return compiled


class _Rule(CPUDispatcher):  # type: ignore[misc]
    def __call__(self, *args: object) -> NoReturn:
        raise TypeError(f"{self.py_func.__name__} can be called from compiled code only")

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # One compile serves every integer width and literal, which halves the time to compile.
        widened = [types.int64 if isinstance(arg, types.Integer) else types.unliteral(arg) for arg in args]
        return super().get_call_template(widened, kws)

    def add_overload(self, compiled: Any) -> None:
        # numba finds a callee's code by its entry point. A rule has none, so any new object will do.
        compiled = compiled._replace(entry_point=object())
        self.targetctx.insert_user_function(compiled.entry_point, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled


def _records(signature: Any) -> Iterator[Any]:
    """The record types among some numba types, also inside arrays and tuples."""
    for kind in signature:
        if isinstance(kind, types.BaseTuple):
            yield from _records(kind)
        elif isinstance(element := kind.dtype if isinstance(kind, types.Array) else kind, types.Record):
            yield element


def _modules_behind(module: str, signature: Any) -> set[str]:
    """`module`, and the modules of the hook implementations that it can reach with these arguments."""
    records = {kind for record in _records(signature) for kind in lineage(record)}
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            hooks = [hook for hook in Hook.instances if hook.module in sources(name)]
            waiting += [hook.table[kind].__module__ for hook in hooks for kind in records & hook.table.keys()]
    return found


def kernel(function: F) -> F:
    """An entry point for Python. It releases the GIL, so threads can share a batch."""
    compiled = CPUDispatcher(
        function, targetoptions=_OPTIONS | {"nogil": True}, pipeline_class=KernelCompiler
    )
    compiled._cache = _AnnouncingCache(function, _modules_behind)
    return cast(F, compiled)


def _rule(function: F, *, forceinline: bool) -> F:
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
    compiled = _Rule(function, targetoptions=options, pipeline_class=RuleCompiler)
    compiled._cache = RuleCache(function, _modules_behind)
    return cast(F, compiled)


def rule(function: F) -> F:
    """A function for compiled callers. Its integer arguments are int64."""
    return _rule(function, forceinline=False)


def inline(function: F) -> F:
    """A `rule` that is always inlined: for small, hot functions."""
    return _rule(function, forceinline=True)


class Hook(Generic[P, R]):
    """A function of a state that compiled code calls without knowing the game.

    Decorate a stub that documents it. Each game then supplies a `rule` through `implement`.
    """

    instances: ClassVar[list["Hook[..., Any]"]] = []

    def __init__(self, stub: Callable[P, R], default: Callable[P, R] | None = None) -> None:
        self.name, self.module = stub.__name__, stub.__module__
        self.table: dict[Any, Any] = {}  # by record type
        self._settled: set[Any] = set()  # the record types whose body may no longer change
        self._default = default
        Hook.instances.append(self)

        def resolve(template: Any, args: Any, kws: Any) -> Any:
            return self._implementation(args[0]).get_call_type(template.context, args, kws)

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return context.get_function(self._implementation(signature.args[0]), signature)(builder, args)

        template = type(self.name, (AbstractTemplate,), {"key": self, "generic": resolve})
        infer_global(self, types.Function(template))
        lower_builtin(self, types.VarArg(types.Any))(lower)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        raise TypeError(f"{self.name} can be called from compiled code only")

    def _implementation(self, record: Any) -> Any:
        body = next((self.table[kind] for kind in lineage(record) if kind in self.table), self._default)
        if body is None:
            raise NotImplementedError(f"this game does not implement the hook {self.module}.{self.name}")
        self._settled.add(record)
        return types.Dispatcher(body)

    def implement(self, *dtypes: np.dtype[Any]) -> Callable[[F], F]:
        """Make the decorated `rule` this hook's body for states of these dtypes."""

        def register(function: F) -> F:
            for record in map(numba.from_dtype, dtypes):
                if record in self._settled:
                    raise ValueError(
                        f"the hook {self.name} already has a body for this state: use a `variant`"
                    )
                self.table[record] = function
                self._settled.add(record)
            return function

        return register


def optional_hook(default: Callable[P, R]) -> Hook[P, R]:
    """A `Hook` whose own body serves the games that do not implement it."""
    return Hook(default, inline(default))
