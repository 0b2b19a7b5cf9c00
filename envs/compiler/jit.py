"""The decorators behind all compiled code.

`@kernel` is an entry point that Python calls. `@rule` and `@inline` are called from compiled code
only. A `Hook` is a function that each game implements for its own state record, which lets generic
code be written once. None of them may allocate: Python owns every array, so nothing counts references.
A computed index into a record's field must not be negative.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any, Generic, NoReturn, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core import types
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from .cache import KernelCache, RuleCache
from .fingerprints import digest, fingerprint
from .memory import lineage
from .pipeline import KernelCompiler, RuleCompiler, for_gpu

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@functools.cache
def announce_compile() -> None:
    print("meadowgym: compiling for this machine (once; up to a minute)...", file=sys.stderr, flush=True)


class _AnnouncingCache(KernelCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            announce_compile()
        return compiled


class _Rule(CPUDispatcher):  # type: ignore[misc]
    @functools.cached_property
    def _gpu_twin(self) -> Any:
        """The same function, with overloads of its own, which hold no instruction of the CPU."""
        return _rule(self.py_func, forceinline=self.targetoptions["forceinline"])

    def for_target(self) -> Any:
        return self._gpu_twin if for_gpu.get() else self

    def __call__(self, *args: object) -> NoReturn:
        raise TypeError(f"{self.py_func.__name__} can be called from compiled code only")

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # One compile serves every integer width and literal, which halves the time to compile.
        widened = [types.int64 if isinstance(arg, types.Integer) else types.unliteral(arg) for arg in args]
        return CPUDispatcher.get_call_template(self.for_target(), widened, kws)

    def get_overload(self, signature: Any) -> Any:
        return CPUDispatcher.get_overload(self.for_target(), signature)

    def add_overload(self, compiled: Any) -> None:
        # numba finds a callee's code by its entry point. A rule has none, so any new object will do.
        compiled = compiled._replace(entry_point=object())
        self.targetctx.insert_user_function(compiled.entry_point, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled


def _types_in(kinds: Any) -> Iterator[Any]:
    """Some numba types, and all that are inside them."""
    for kind in kinds:
        yield kind
        if isinstance(kind, types.BaseTuple):
            yield from _types_in(kind)
        elif isinstance(kind, types.Array):
            yield from _types_in([kind.dtype])
        elif isinstance(kind, types.Record):
            yield from _types_in(field.type for field in kind.fields.values())


def overload_fingerprint(function: Any, signature: Any) -> str:
    """Of a function, with the bodies that its hooks have for the records among these arguments."""
    kinds = list(_types_in(signature))
    records = dict.fromkeys(kind for kind in kinds if isinstance(kind, types.Record))
    names = [kind.fields for kind in kinds if isinstance(kind, types.BaseNamedTuple)]  # its repr lacks them

    def bodies_of(found: Any) -> list[Any]:
        return list(map(found.body_for, records)) if isinstance(found, Hook) else []

    return digest(names, fingerprint(function, bodies_of))


def kernel(function: F) -> F:
    """An entry point for Python. It releases the GIL, so threads can share a batch."""
    compiled = CPUDispatcher(
        function, targetoptions=_OPTIONS | {"nogil": True}, pipeline_class=KernelCompiler
    )
    compiled._cache = _AnnouncingCache(function, overload_fingerprint)
    return cast(F, compiled)


def _rule(function: F, *, forceinline: bool) -> F:
    vars(function)["forceinline"] = forceinline  # for its fingerprint
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
    compiled = _Rule(function, targetoptions=options, pipeline_class=RuleCompiler)
    compiled._cache = RuleCache(function, overload_fingerprint)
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

    def __init__(self, stub: Callable[P, R], default: Callable[P, R] | None = None) -> None:
        self.__name__, self.__module__ = stub.__name__, stub.__module__
        self.table: dict[Any, Any] = {}  # by record type
        self._settled: set[Any] = set()  # the record types whose body may no longer change
        self._default = default

        def resolve(template: Any, args: Any, kws: Any) -> Any:
            return self._implementation(args[0]).get_call_type(template.context, args, kws)

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return context.get_function(self._implementation(signature.args[0]), signature)(builder, args)

        template = type(self.__name__, (AbstractTemplate,), {"key": self, "generic": resolve})
        infer_global(self, types.Function(template))
        lower_builtin(self, types.VarArg(types.Any))(lower)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        raise TypeError(f"{self.__name__} can be called from compiled code only")

    def body_for(self, record: Any) -> Any:
        return next((self.table[kind] for kind in lineage(record) if kind in self.table), self._default)

    def _implementation(self, record: Any) -> Any:
        body = self.body_for(record)
        if body is None:
            raise NotImplementedError(
                f"this game does not implement the hook {self.__module__}.{self.__name__}"
            )
        self._settled.add(record)
        return types.Dispatcher(body)

    def implement(self, *dtypes: np.dtype[Any]) -> Callable[[F], F]:
        """Make the decorated `rule` this hook's body for states of these dtypes."""

        def register(function: F) -> F:
            for record in map(numba.from_dtype, dtypes):
                if record in self._settled:
                    raise ValueError(
                        f"the hook {self.__name__} already has a body for this state: use a `variant`"
                    )
                self.table[record] = function
                self._settled.add(record)
            return function

        return register


def optional_hook(default: Callable[P, R]) -> Hook[P, R]:
    """A `Hook` whose own body serves the games that do not implement it."""
    return Hook(default, inline(default))
