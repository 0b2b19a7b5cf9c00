"""Run kernels on a GPU, on torch's tensors and in torch's current stream."""

import functools
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
import torch
from numba.core.compiler_lock import global_compiler_lock
from torch import Tensor

from ..compiler.ptx import compile_ptx
from ..engine.core import Array
from ..engine.game import Game
from .driver import Driver, MismatchError

_NUMBA_TYPES = {
    int: numba.int64,
    float: numba.float64,
    torch.bool: numba.boolean,
    torch.int8: numba.int8,
    torch.int16: numba.int16,
    torch.int64: numba.int64,
    torch.float32: numba.float32,
}


class Records(NamedTuple):
    """An array of numpy records on a GPU. torch has no such dtype, so each fills the tensor's last axis."""

    tensor: Tensor
    dtype: np.dtype[Any]

    def numpy(self) -> Array:
        return self.tensor.numpy(force=True).view(self.dtype)[..., 0]


def _numba_type(dtype: Any, axes: int) -> Any:
    item = numba.from_dtype(dtype) if isinstance(dtype, np.dtype) else _NUMBA_TYPES[dtype]
    return numba.types.Array(item, axes, "C") if axes else item


def demand_same(name: str, found: Tensor | Records, expected: Array, tolerance: float = 0) -> None:
    """Raise `MismatchError` unless the GPU's result has the CPU's bits, or is within `tolerance` of it."""
    ours = found.numpy() if isinstance(found, Records) else found.numpy(force=True)
    if (ours.shape, ours.dtype) != (expected.shape, expected.dtype) or not (
        np.allclose(ours, expected, tolerance, tolerance)
        if tolerance
        else ours.tobytes() == expected.tobytes()
    ):
        raise MismatchError(f"the GPU's {name} differ from the CPU's")


class Gpu:
    """One card. `open_gpu` gives it."""

    def __init__(self, device: torch.device) -> None:
        self.device, self._driver = device, Driver(device.index)
        self.name = self._driver.card
        self._functions: dict[Any, Any] = {}  # by kernel and the types of its arguments
        self._verified: set[Any] = set()
        self._verifying = threading.RLock()
        self._raised = self.zeros(1)

    def __reduce__(self) -> tuple[Any, ...]:
        return open_gpu, (str(self.device),)

    def zeros(self, *shape: int, dtype: torch.dtype = torch.int64) -> Tensor:
        with torch.inference_mode(False):  # or it could not be changed once the caller leaves that mode
            return torch.zeros(shape, dtype=dtype, device=self.device)

    def empty_records(self, dtype: np.dtype[Any], *shape: int) -> Records:
        return Records(torch.empty((*shape, dtype.itemsize), dtype=torch.uint8, device=self.device), dtype)

    def upload(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self.device)

    def upload_records(self, records: Array) -> Records:
        own_bytes = records.view(np.uint8).reshape(len(records), records.itemsize)
        return Records(self.upload(own_bytes), records.dtype)

    def check_room(self, games: int, bytes_each: int) -> None:
        cached = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        needed, free = games * bytes_each, torch.cuda.mem_get_info(self.device)[0] + cached
        if needed > free:
            raise ValueError(
                f"{games:,} games need {needed / 2**30:.1f} GiB, and the {self.name} has "
                f"{free / 2**30:.1f} GiB free"
            )

    def _parameters(self, argument: Any) -> tuple[tuple[Any, int], list[int | float]]:
        """An argument's dtype and number of axes, and its parameters as `compiler/ptx.py` lays them out."""
        if isinstance(argument, int | float):
            return (float if isinstance(argument, float) else int, 0), [argument]
        tensor = argument.tensor if isinstance(argument, Records) else argument
        shape = tensor.shape[:-1] if isinstance(argument, Records) else tensor.shape
        if tensor.device != self.device or not tensor.is_contiguous():
            raise ValueError(f"a kernel takes only contiguous tensors on {self.device}")
        return (argument.dtype, len(shape)), [tensor.data_ptr(), *shape]

    def launch(self, kernel: Any, threads: int, *arguments: Tensor | Records | int | float) -> None:
        """Queue `kernel(thread, *arguments)` for each thread. The caller answers for the tensors' shapes."""
        kinds, parameters = zip(*map(self._parameters, arguments), strict=True)
        if (kernel, kinds) not in self._functions:
            with global_compiler_lock:  # so that a run's stopwatch leaves out the driver's compiling too
                ptx = compile_ptx(kernel, tuple(_numba_type(*kind) for kind in kinds))
                self._functions[kernel, kinds] = self._driver.load(ptx)
        if threads:
            flat = [threads, self._raised.data_ptr(), *(value for each in parameters for value in each)]
            stream = torch.cuda.current_stream(self.device).cuda_stream
            self._driver.launch(self._functions[kernel, kinds], threads, flat, stream)

    def wait(self) -> None:
        """Wait for all that is queued in the current stream, and report a kernel that raised."""
        if self._raised.item():
            self._raised.zero_()
            raise IndexError("an index was out of bounds in a kernel on the GPU")

    def verify(self, check: Callable[["Gpu", Game], None], game: Game) -> None:
        """Run `check` once in a process for each set of options, before its kernels do any real work.

        It plays a few games on this card and on the CPU, and compares them with `demand_same`.
        """
        key = check, game.name, game.template.tobytes()
        with self._verifying:
            if key in self._verified:
                return
            self._verified.add(key)  # now, as the check uses the very classes that ask for it
            try:
                check(self, game)
                self.wait()
            except BaseException as error:
                self._verified.remove(key)
                if not isinstance(error, MismatchError):
                    raise
                raise MismatchError(
                    f"in a trial of {game.name} on the {self.name}, {error}, so this card or its driver "
                    "cannot be trusted with the games: use the CPU"
                ) from None


_gpu_at = functools.cache(Gpu)


def open_gpu(name: str) -> Gpu:
    """The card that torch calls "cuda" or "cuda:N"."""
    try:
        device = torch.zeros(1, device=name).device
    except (
        RuntimeError,
        AssertionError,
    ) as error:  # torch's first line names the cause, such as an old driver
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(f"torch cannot use the device {name!r:.60} here: {cause}") from None
    return _gpu_at(device)
