"""Steps between a network's products, each as one pass over memory.

On a CPU, torch takes as long over a bias or a ReLU as over the product before it. Other devices use torch.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...envs.compiler.jit import inline, kernel
from ...envs.engine.core import Array

# numpy has no bfloat16, which is the upper half of a float32. So arrays of uint16 hold its bits.
BFLOAT16 = np.uint16
_HALF_BITS, _HALF_WAY = np.uint32(16), np.uint32(1 << 15)


@inline
def _get(row: Array, index: int) -> Any:
    item = row[np.uint64(index)]
    if isinstance(item, np.uint16):
        return np.uint32(np.uint32(item) << _HALF_BITS).view(np.float32)
    return np.float32(item)


@inline
def _put(row: Array, index: int, value: Any) -> None:
    if isinstance(row[np.uint64(index)], np.uint16):
        row[np.uint64(index)] = np.uint32(np.float32(value).view(np.uint32) + _HALF_WAY) >> _HALF_BITS
    else:
        row[np.uint64(index)] = value


@kernel
def convert(source: Array, target: Array) -> None:
    """From any flat array to the start of one of float32 or `BFLOAT16`."""
    for index in range(len(source)):
        _put(target, index, _get(source, index))


@kernel
def _rectify(products: Array, biases: Array, starts: Array) -> None:
    for run in range(len(starts) - 1):
        bias = biases[run]
        for index in range(starts[run], starts[run + 1]):
            row = products[index]
            for unit in range(len(row)):
                total = _get(row, unit) + _get(bias, unit)
                _put(row, unit, np.float32(0) if total < 0 else total)


@kernel
def _carry_back(outputs: Array, slopes: Array, starts: Array, bias_slopes: Array) -> None:
    for run in range(len(starts) - 1):
        sums = bias_slopes[run]
        for index in range(starts[run], starts[run + 1]):
            output, row = outputs[index], slopes[index]
            for unit in range(len(row)):
                row[unit] *= output[unit] > 0
                sums[unit] += _get(row, unit)


def as_array(tensor: Tensor) -> Array:
    """It shares the tensor's memory."""
    plain = tensor.detach()
    return (plain.view(torch.uint16) if plain.dtype == torch.bfloat16 else plain).numpy()


class _Rectified(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, products: Tensor, biases: Tensor, starts: Array) -> Tensor:
        _rectify(as_array(products), as_array(biases), starts)
        context.mark_dirty(products)
        context.save_for_backward(products)
        context.starts, context.shape = starts, biases.shape
        return products

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor, None]:
        slopes, bias_slopes = slopes.contiguous(), np.zeros(context.shape, np.float32)
        _carry_back(as_array(context.saved_tensors[0]), as_array(slopes), context.starts, bias_slopes)
        return slopes, torch.from_numpy(bias_slopes), None


def plain_rectified(products: Tensor, biases: Tensor, starts: Array) -> Tensor:
    runs = np.searchsorted(starts[1:-1], np.arange(len(products)), side="right")
    return (products + biases[torch.from_numpy(runs).to(biases.device)]).relu().to(products.dtype)


def rectified(products: Tensor, biases: Tensor, starts: Array | None = None) -> Tensor:
    """`relu(products + biases)`, in place. With `starts`, each run of rows has its own row of biases.

    Rows after the last run are padding. The result may only go into products, whose gradients it overwrites.
    """
    if starts is None:
        biases, starts = biases[None], np.array([0, len(products)])
    if not products.is_cpu:
        return plain_rectified(products, biases, starts)
    if not torch.is_grad_enabled():
        _rectify(as_array(products), as_array(biases), starts)
        return products
    result: Tensor = _Rectified.apply(products, biases, starts)  # type: ignore[no-untyped-call]
    return result
