"""A torch module's `state_dict` as the plain, finite arrays that our files hold, and back."""

import ast
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.engine.core import Array
from ...envs.util.checks import listing
from ..weights.archives import demand_array

MAX_EXTRA_STATE_BYTES = 65_536  # it is padded to this, as a checkpoint's arrays keep their shapes


def uncompiled_name(name: str) -> str:
    """`torch.compile` adds a part to the names of what it wraps."""
    return name.replace("_orig_mod.", "")


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)  # it runs no code
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise ValueError(
            f"a module's extra state is a tensor, or finite numbers, text, lists and dicts, not {text:.60}"
        ) from None


def _array(value: Any, learned: bool) -> Array:
    import torch

    if not isinstance(value, torch.Tensor):  # from `get_extra_state`
        text = repr(value).encode()
        if len(text) > MAX_EXTRA_STATE_BYTES:
            raise ValueError(
                f"a module's extra state may take at most {MAX_EXTRA_STATE_BYTES:,} bytes as text"
            )
        _literal(text.decode())
        return np.frombuffer(text.ljust(MAX_EXTRA_STATE_BYTES), np.uint8)
    value = value.to_dense()
    if value.is_floating_point() and not learned:  # an attention mask holds -inf
        value = value.nan_to_num(torch.nan)
    array: Array = (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
    return array.copy()


def _entries(module: Any) -> dict[str, tuple[Any, bool]]:
    """Each entry of the state, and whether it is learned. A lazy layer that is never called has none."""
    import torch

    state = module.state_dict(keep_vars=True)
    return {
        name: (value, isinstance(value, torch.nn.Parameter) and value.requires_grad)
        for name, value in state.items()
        if not torch.nn.parameter.is_lazy(value)
    }


def state_arrays(module: Any, prefix: str = "") -> dict[str, Array]:
    return {prefix + uncompiled_name(name): _array(*entry) for name, entry in _entries(module).items()}


def _value(stored: Array, own: Any, own_array: Array) -> Any:
    import torch

    if not isinstance(own, torch.Tensor):
        return _literal(stored.tobytes().decode(errors="replace").rstrip())
    # Where the array is the module's own, its own value is kept, which may be an infinity.
    same, new = (torch.tensor(array, device=own.device) for array in (stored == own_array, stored))
    value = torch.where(same, own.detach().to_dense(), new.to(own.dtype))
    return value if own.layout == torch.strided else value.to_sparse(layout=own.layout)


def load_state_arrays(module: Any, arrays: Mapping[str, Array], prefix: str) -> None:
    """From those of `arrays` whose names have the prefix."""
    stored = {uncompiled_name(name): array for name, array in arrays.items() if name.startswith(prefix)}
    own = state_arrays(module, prefix)
    if unmatched := sorted(own.keys() ^ stored.keys()):
        raise ValueError(f"only one of them has {listing(unmatched):.200}")
    state = module.state_dict(keep_vars=True)  # with torch's notes of each layer's version
    for name, (value, _) in _entries(module).items():
        key = prefix + uncompiled_name(name)
        state[name] = _value(demand_array(stored, key, own[key].shape, own[key].dtype), value, own[key])
    module.load_state_dict(state)
