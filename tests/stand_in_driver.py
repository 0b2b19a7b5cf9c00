"""A stand-in for NVIDIA's driver library, which runs each kernel on the CPU, a thread at a time.

It cannot run PTX. For each PTX that it is given, it compiles for the CPU the optimised LLVM code that the PTX
was made from, with the same entry point.
"""

import ctypes
import functools
import re
import traceback
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint, c_void_p
from types import SimpleNamespace

import llvmlite.binding as llvm

from meadowgym.envs.compiler import ptx

CARD, CONTEXT, STREAM = b"Stand-in GPU", 0x7F00_0000_1000, 0x7F00_0000_2000  # handles need all 64 bits
INVALID_VALUE, INVALID_DEVICE, INVALID_CONTEXT, NOT_FOUND, UNKNOWN = 1, 101, 201, 500, 999
_ERROR_TEXT = ctypes.create_string_buffer(b"the stand-in's words")
_REGISTERS = ("ctaid", "ntid", "tid")
_REGISTER = """
@{name} = global i32 0
define i32 @read_{name}() {{
  %value = load volatile i32, ptr @{name}
  ret i32 %value
}}
"""
_LAUNCH = """
define void @launch(i32 %blocks, i32 %width, ptr %parameters) {{
start:
  {loads}
  %threads = mul i32 %blocks, %width
  store volatile i32 %width, ptr @ntid
  br label %next
next:
  %left = phi i32 [%threads, %start], [%thread, %next]
  %thread = sub i32 %left, 1 ; backwards, as no thread may count on an earlier one
  %block = udiv i32 %thread, %width
  %place = urem i32 %thread, %width
  store volatile i32 %block, ptr @ctaid
  store volatile i32 %place, ptr @tid
  call void @entry({arguments})
  %last = icmp eq i32 %thread, 0
  br i1 %last, label %done, label %next
done:
  ret void
}}
"""
_LOAD = """
  %slot{i} = getelementptr ptr, ptr %parameters, i32 {i}
  %address{i} = load ptr, ptr %slot{i}
  %value{i} = load {kind}, ptr %address{i}
"""

_optimised = functools.cache(ptx.optimised_module)


def optimised_module(kernel, kinds):
    """It is needed for the PTX and again for the CPU, and making PTX changes it."""
    return _optimised(kernel, kinds).clone()


@functools.cache
def for_the_cpu(kernel, kinds):
    module = optimised_module(kernel, kinds)
    parameters = [str(each.type) for each in module.get_function(ptx.ENTRY).arguments]
    text = re.sub(r"(?m)^declare .*@llvm\.nvvm\..*$", "", str(module)).replace("ptx_kernel ", "")
    text = re.sub(r"@llvm\.nvvm\.read\.ptx\.sreg\.(\w+)\.x", r"@read_\1", text)
    text += "".join(_REGISTER.format(name=name) for name in _REGISTERS) + _LAUNCH.format(
        loads="".join(_LOAD.format(i=i, kind=kind) for i, kind in enumerate(parameters)),
        arguments=", ".join(f"{kind} %value{i}" for i, kind in enumerate(parameters)),
    )
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=0, jit=True)
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine, CFUNCTYPE(None, c_uint, c_uint, c_void_p)(engine.get_function_address("launch"))


class StandInDriver:
    """`library` has C functions with the prototypes of cuda.h, so ctypes converts the arguments for real."""

    def __init__(self):
        self.sources = {}  # by PTX: its kernel, and the types of the arguments
        self.loaded, self.contexts, self.initialised = [], [], False
        self.errors = {}  # what to return in place of success, by function
        self.after_launch = lambda kernel, parameters: None
        handle = POINTER(c_void_p)
        prototypes = {
            "cuInit": [c_uint],
            "cuGetErrorString": [c_int, handle],
            "cuDeviceGet": [POINTER(c_int), c_int],
            "cuDeviceGetName": [c_void_p, c_int, c_int],
            "cuDevicePrimaryCtxRetain": [handle, c_int],
            "cuCtxPushCurrent_v2": [c_void_p],
            "cuCtxPopCurrent_v2": [handle],
            "cuModuleLoadData": [handle, c_char_p],
            "cuModuleGetFunction": [handle, c_void_p, c_char_p],
            "cuLaunchKernel": [c_void_p, *[c_uint] * 7, c_void_p, handle, handle],
        }
        self.library = SimpleNamespace(
            **{
                name: CFUNCTYPE(c_int, *parameters)(functools.partial(self._answer, name))
                for name, parameters in prototypes.items()
            }
        )

    def compile_ptx(self, kernel, kinds):
        text = ptx.compile_ptx(kernel, kinds)
        self.sources[text] = kernel, kinds
        return text

    def _answer(self, name, *arguments):
        if name.startswith(("cuModule", "cuLaunch")) and self.contexts[-1:] != [CONTEXT]:
            return INVALID_CONTEXT
        try:
            return self.errors.get(name) or getattr(self, name)(*arguments) or 0
        except Exception:  # ctypes would only print it
            traceback.print_exc()
            return UNKNOWN

    def cuInit(self, flags):
        self.initialised = flags == 0

    def cuGetErrorString(self, error, text):
        text[0] = ctypes.addressof(_ERROR_TEXT)

    def cuDeviceGet(self, device, index):
        device[0] = 7
        return 0 if self.initialised and index == 0 else INVALID_DEVICE

    def cuDeviceGetName(self, name, room, device):
        ctypes.memmove(name, CARD + b"\0", min(len(CARD) + 1, room))

    def cuDevicePrimaryCtxRetain(self, context, device):
        context[0] = CONTEXT
        return 0 if device == 7 else INVALID_DEVICE

    def cuCtxPushCurrent_v2(self, context):
        self.contexts.append(context)

    def cuCtxPopCurrent_v2(self, context):
        context[0] = self.contexts.pop()

    def cuModuleLoadData(self, module, image):
        self.loaded.append(image.decode())
        module[0] = len(self.loaded) << 32

    def cuModuleGetFunction(self, function, module, name):
        function[0] = module
        return 0 if f".entry {name.decode()}(" in self.loaded[(module >> 32) - 1] else NOT_FOUND

    def cuLaunchKernel(self, function, blocks, *rest):
        grid_y, grid_z, width, block_y, block_z, shared_bytes, stream, parameters, extra = rest
        if (grid_y, grid_z, block_y, block_z, shared_bytes, stream) != (1, 1, 1, 1, 0, STREAM):
            return INVALID_VALUE
        if extra or not blocks or not 0 < width <= 1024:
            return INVALID_VALUE
        kernel, kinds = self.sources[self.loaded[(function >> 32) - 1]]
        for_the_cpu(kernel, kinds)[1](blocks, width, parameters)
        return self.after_launch(kernel, parameters)
