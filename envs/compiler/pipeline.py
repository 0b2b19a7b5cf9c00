"""How numba compiles our functions: for quicker code, and quicker compiling. Nobody else's are affected."""

import itertools
import secrets
from contextvars import ContextVar
from typing import Any

import llvmlite.binding as llvm
from numba.core import ir, types
from numba.core.bytecode import FunctionIdentity
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import LoweringPass, register_pass
from numba.core.typed_passes import IRLegalization

compiling = ContextVar("compiling", default=False)  # whether numba is at work on one of our functions
for_gpu = ContextVar("for_gpu", default=False)  # whether that work is for a GPU, which `ptx.py` asks for

# A driver compiles PTX for any later card, so this is the oldest that torch supports. Left to itself, LLVM 20
# would declare a version of PTX that lacks the jump tables which it writes.
GPU_TARGET = "nvptx64-nvidia-cuda", "sm_50", "+ptx60"


def target(codegen: Any) -> tuple[str, str, str]:
    """LLVM's triple, processor and features for the code that is being compiled."""
    return GPU_TARGET if for_gpu.get() else codegen.magic_tuple()


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(part) for part in index])
    return types.uint64 if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _IndexFieldsFromZero(LoweringPass):  # type: ignore[misc]
    """A computed index into a record's field never counts from the end, which saves a test on each one.

    With bounds checks on, a negative one raises IndexError.
    """

    _name = "meadowgym_index_fields_from_zero"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, call in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(call.args[0], types.NestedArray):
                field, index, *value = call.args
                del state.calltypes[node]
                state.calltypes[node] = call.replace(args=(field, _unsigned(index), *value))
        return True


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        # Symbols are numbered by a counter. If two processes cached different code under one symbol, a
        # third would link the wrong one. numba holds its lock throughout, so only we meet these numbers.
        usual, token = FunctionIdentity._unique_ids, compiling.set(True)
        FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))
        try:
            return super().compile_extra(function)
        finally:
            FunctionIdentity._unique_ids = usual
            compiling.reset(token)

    def define_pipelines(self) -> Any:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_IndexFieldsFromZero, IRLegalization)
        passes.finalize()
        return [passes]


class RuleLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that waits to be linked into kernels. Only they are optimised and made into machine code."""

    @classmethod
    def from_bitcode(cls, codegen: Any, bitcode: bytes) -> "RuleLibrary":
        library = cls(codegen, "rule")
        library._final_module = llvm.parse_bitcode(bitcode)
        library._finalize_final_module()
        return library

    def bitcode(self) -> bytes:
        return bytes(self._get_module_for_linking().as_bitcode())

    def _optimize_functions(self, module: Any) -> None:
        # These passes are the CPU's. They turn some loops into calls of the C library, which a GPU lacks.
        if not for_gpu.get():
            super()._optimize_functions(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class RuleCompiler(KernelCompiler):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.library = RuleLibrary(self.state.targetctx.codegen(), "rule")
        self.state.flags.no_compile = True
