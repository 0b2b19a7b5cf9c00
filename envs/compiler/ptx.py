"""Compile a rule for an NVIDIA GPU, with the NVPTX back end that llvmlite holds.

A GPU kernel is a rule whose first argument is the number of its thread. numba translates it, and all that it
calls, once more for the GPU. This module gives that code an entry point, and makes PTX of it, which the
driver compiles for its card. A GPU has neither Python nor a C library, so a kernel cannot use
`heed_interrupts`, `math.exp` or `math.log`.

Each of the entry point's parameters is 8 bytes: the number of threads, the address of a flag that a thread
sets if it raises, and then the rule's other arguments. An array is its address followed by its shape.
"""

import contextlib
import functools
import re
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.compiler_lock import global_compiler_lock

from ..util.checks import listing
from .cache import PtxCache
from .jit import announce_compile, overload_fingerprint
from .pipeline import GPU_TARGET, for_gpu

ENTRY = "entry"
_WORD = ir.IntType(64)
# Any function that is not LLVM's own, and those of its own that it leaves to the C library.
_OUTSIDE = re.compile(r"(?!llvm\.)|llvm\.(exp|log|pow\.|a?sin|a?cos|a?tan)")


@contextlib.contextmanager
def _targeting_gpu() -> Iterator[None]:
    token = for_gpu.set(True)
    try:
        with global_compiler_lock:
            yield
    finally:
        for_gpu.reset(token)


@functools.cache
def _machine() -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    triple, architecture, features = GPU_TARGET
    return llvm.Target.from_triple(triple).create_target_machine(architecture, features, opt=3)


def _thread_number(builder: Any) -> Any:
    def read(register: str) -> Any:
        kind, name = ir.FunctionType(cgutils.int32_t, []), f"llvm.nvvm.read.ptx.sreg.{register}.x"
        reader = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.zext(builder.call(reader, []), _WORD)

    return builder.add(builder.mul(read("ctaid"), read("ntid")), read("tid"))


def _parameter_types(context: Any, kind: Any) -> list[Any]:
    if isinstance(kind, types.Array):
        return [context.get_data_type(kind.dtype).as_pointer(), *[_WORD] * kind.ndim]
    return [context.get_value_type(kind)]


def _argument(context: Any, builder: Any, kind: Any, parameters: Iterator[Any]) -> Any:
    """Take the next argument of the rule from the entry point's parameters."""
    if not isinstance(kind, types.Array):
        return next(parameters)
    address, shape = next(parameters), [next(parameters) for _ in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    context.populate_array(
        array, data=address, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


def _entry_point(compiled: Any) -> Any:
    """An LLVM module with a kernel that calls the compiled rule once in each thread."""
    context, kinds = compiled.target_context, compiled.signature.args[1:]
    module = context.create_module(ENTRY)
    parameter_types = [each for kind in kinds for each in _parameter_types(context, kind)]
    entry_type = ir.FunctionType(ir.VoidType(), [_WORD, _WORD.as_pointer(), *parameter_types])
    entry = ir.Function(module, entry_type, ENTRY)
    entry.calling_convention = "ptx_kernel"
    builder, parameters = ir.IRBuilder(entry.append_basic_block()), iter(entry.args)
    thread, threads, raised = _thread_number(builder), next(parameters), next(parameters)
    with builder.if_then(builder.icmp_unsigned("<", thread, threads)):  # the last block has some to spare
        arguments = [thread, *(_argument(context, builder, kind, parameters) for kind in kinds)]
        status, _ = context.call_internal_no_propagate(
            builder, compiled.fndesc, compiled.signature, arguments
        )
        with builder.if_then(status.is_error, likely=False):
            builder.store(_WORD(1), raised)
    builder.ret_void()
    return module


def optimised_module(rule: Any, kinds: tuple[Any, ...]) -> Any:
    """All the LLVM code of a kernel. `kinds` are the numba types of its arguments after the first."""
    with _targeting_gpu():
        twin, signature = rule.for_target(), (types.int64, *kinds)
        twin.compile(signature)
        compiled, machine = twin.overloads[signature], _machine()
        module = llvm.parse_assembly(str(_entry_point(compiled)))
        module.link_in(llvm.parse_bitcode(compiled.library.bitcode()))
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        for value in (*module.functions, *module.global_variables):
            if not value.is_declaration and value.name != ENTRY:
                value.linkage = "internal"
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
        passes.getModulePassManager().run(module, passes)
        return module


def _refuse_outside_calls(rule: Any, module: Any) -> None:
    """For some of them, LLVM would end the process."""
    if names := [each.name for each in module.functions if each.is_declaration and _OUTSIDE.match(each.name)]:
        raise ValueError(f"{rule.__name__} cannot run on a GPU, which lacks what it calls: {listing(names)}")


def compile_ptx(rule: Any, kinds: tuple[Any, ...]) -> str:
    """The PTX of a kernel, from the disk cache if it is there."""
    with _targeting_gpu():
        cache, context = PtxCache(rule.py_func, overload_fingerprint), rule.targetctx
        ptx: str | None = cache.load_overload(kinds, context)
        if ptx is None:
            announce_compile()
            module = optimised_module(rule, kinds)
            _refuse_outside_calls(rule, module)
            ptx = str(_machine().emit_assembly(module))
            cache.save_ptx(kinds, context.codegen(), ptx)
        return ptx
