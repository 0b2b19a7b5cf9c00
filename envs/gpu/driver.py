"""The few calls of NVIDIA's driver API that load PTX and launch it.

They go through ctypes to the library that comes with the driver. `cuda-bindings` wraps the same calls, but
torch brings that package only on Linux, and only from version 2.10.
"""

import contextlib
import ctypes
import sys
from collections.abc import Iterator, Sequence
from ctypes import CDLL, POINTER, byref, c_char_p, c_double, c_int, c_int64, c_uint, c_void_p

from ..compiler.ptx import ENTRY

LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
BLOCK = 64  # threads; a game takes many registers, and small blocks spread few games over the whole card
_NAME_BYTES = 256
_UNSUPPORTED_PTX_VERSION = 222
# As in cuda.h. Each function returns 0, or the number of an error.
PROTOTYPES = {
    "cuInit": [c_uint],
    "cuGetErrorString": [c_int, POINTER(c_char_p)],
    "cuDeviceGet": [POINTER(c_int), c_int],
    "cuDeviceGetName": [c_void_p, c_int, c_int],
    "cuDevicePrimaryCtxRetain": [POINTER(c_void_p), c_int],
    "cuCtxPushCurrent_v2": [c_void_p],
    "cuCtxPopCurrent_v2": [POINTER(c_void_p)],
    "cuModuleLoadData": [POINTER(c_void_p), c_char_p],
    "cuModuleGetFunction": [POINTER(c_void_p), c_void_p, c_char_p],
    "cuLaunchKernel": [c_void_p, *[c_uint] * 7, c_void_p, POINTER(c_void_p), POINTER(c_void_p)],
}


class DriverError(OSError):
    """The driver is missing, or one of its calls failed."""


class MismatchError(ValueError):
    """A kernel gave other results on the GPU than on the CPU."""


class Driver:
    """The driver's side of one card, numbered as torch numbers it."""

    def __init__(self, index: int) -> None:
        try:
            self._library = CDLL(LIBRARY)
        except OSError as error:
            raise DriverError(f"the games need NVIDIA's driver to run on a GPU: {error}") from None
        for function, parameters in PROTOTYPES.items():
            getattr(self._library, function).argtypes = parameters
        self._device, self._context, name = c_int(), c_void_p(), ctypes.create_string_buffer(_NAME_BYTES)
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(self._device), index)
        self._call("cuDeviceGetName", name, _NAME_BYTES, self._device)
        self.card = name.value.decode()

    def _call(self, function: str, *arguments: object) -> None:
        error = getattr(self._library, function)(*arguments)
        if error == _UNSUPPORTED_PTX_VERSION:
            raise DriverError("the NVIDIA driver is too old for MeadowGym's kernels: update it")
        if error:
            text = c_char_p()
            self._library.cuGetErrorString(error, byref(text))
            raise DriverError(f"CUDA's {function} failed with error {error}: {(text.value or b'?').decode()}")

    @contextlib.contextmanager
    def _in_context(self) -> Iterator[None]:
        """torch works in the card's primary context, but this thread may have another, or none."""
        if not self._context:
            self._call("cuDevicePrimaryCtxRetain", byref(self._context), self._device)
        self._call("cuCtxPushCurrent_v2", self._context)
        try:
            yield
        finally:
            self._call("cuCtxPopCurrent_v2", byref(c_void_p()))

    def load(self, ptx: str) -> c_void_p:
        """Have the driver compile a kernel for its card. It stays loaded until the process ends."""
        module, function = c_void_p(), c_void_p()
        with self._in_context():
            self._call("cuModuleLoadData", byref(module), ptx.encode())
            self._call("cuModuleGetFunction", byref(function), module, ENTRY.encode())
        return function

    def launch(
        self, function: c_void_p, threads: int, parameters: Sequence[int | float], stream: int
    ) -> None:
        """Queue a kernel on a stream, without waiting for it. The driver copies the parameters at once."""
        values = [c_double(each) if isinstance(each, float) else c_int64(each) for each in parameters]
        addresses = (c_void_p * len(values))(*map(ctypes.addressof, values))
        grid, block, shared_bytes = (-(-threads // BLOCK), 1, 1), (BLOCK, 1, 1), 0
        with self._in_context():
            self._call("cuLaunchKernel", function, *grid, *block, shared_bytes, stream, addresses, None)


def first_card() -> str | None:
    """The name of the first NVIDIA GPU, if there is one."""
    try:
        return Driver(0).card
    except DriverError:
        return None
