"""A stand-in for torch's CUDA device. Its tensors are in the CPU's memory, but keep to a GPU's rules.

So code fails here as it would on a GPU if it mixes devices, or hands a tensor to numpy. It also counts what a
CUDA graph cannot hold: the waits for the GPU, and the allocations.
"""

import numpy as np
import torch
from torch.utils._pytree import tree_leaves

CUDA = torch.device("cuda", 0)
_READS = {"item", "tolist", "nonzero", "__bool__", "__int__", "__float__", "__index__"}
_MAY_MIX = {"copy_", "data", "_has_compatible_shallow_copy_type"}


def _tensors(values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def _is_there(tensor):
    return tensor.layout == torch.strided and hasattr(tensor.untyped_storage(), "on_the_stand_in")


class StandInCuda(torch.overrides.TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.waits = self.allocations = self.bytes_to_cpu = self.bytes_from_cpu = 0

    def _placed(self, result):
        for tensor in _tensors(result):
            if not _is_there(tensor):
                tensor.untyped_storage().on_the_stand_in = True
                self.allocations += 1
        return result

    def _moved(self, tensor, device):
        if device.type == "cuda" and device.index:
            raise RuntimeError("CUDA error: invalid device ordinal\nand some advice on debugging")
        if (device.type == "cuda") == _is_there(tensor):
            return tensor
        self.waits += 1
        if device.type == "cuda":
            self.bytes_from_cpu += tensor.nbytes
            return self._placed(tensor.clone())
        self.bytes_to_cpu += tensor.nbytes
        return tensor.clone()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.__name__
        name = function.__self__.__name__ if name in ("__get__", "__set__") else name
        if name == "__deepcopy__":  # its second argument holds all that has been copied so far
            return self._placed(function(*args)) if _is_there(args[0]) else function(*args)
        tensors = _tensors((args, kwargs))
        there = [tensor for tensor in tensors if _is_there(tensor)]
        if name in ("to", "cpu", "cuda"):
            device, dtype, *_ = torch._C._nn._parse_to(*args[1:] if name == "to" else [name], **kwargs)
            moved = self._moved(args[0], device or (CUDA if there else args[0].device))
            converted = moved.to(dtype or moved.dtype)
            return self._placed(converted) if _is_there(moved) else converted
        if kwargs.get("device") is not None and (device := torch.device(kwargs["device"])).type == "cuda":
            made = function(*args, **kwargs | {"device": "cpu"})
            return self._moved(made if name in ("tensor", "as_tensor") else self._placed(made), device)
        if not there:
            return function(*args, **kwargs)
        if name in ("device", "is_cuda", "is_cpu"):
            return {"device": CUDA, "is_cuda": True, "is_cpu": False}[name]
        if name in ("numpy", "__array__"):
            if not kwargs.get("force"):
                raise TypeError("can't convert cuda:0 device type tensor to numpy")
            return self._moved(args[0].detach(), torch.device("cpu")).numpy()
        on_cpu = any(tensor.ndim and not _is_there(tensor) for tensor in tensors)
        if name not in _MAY_MIX and (on_cpu or any(isinstance(x, np.ndarray) for x in tree_leaves(args))):
            raise RuntimeError(f"{name} expected all tensors to be on the same device")
        by_mask = name == "__getitem__" and any(index.dtype == torch.bool for index in tensors[1:])
        self.waits += name in _READS or by_mask
        return self._placed(function(*args, **kwargs))
