"""A researcher's own `torch.nn.Module` as a policy. Only making one needs torch.

Weights hold its arrays and never its code, so whoever plays or resumes them names the class again.
"""

import copy
import inspect
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.util.checks import listing
from ...envs.util.extras import require
from ..custom import find_class
from ..weights.files import Weights
from .inputs import Legal

ModuleSpec: TypeAlias = Any  # "file.py:Class", "module:Class", a class, or a `torch.nn.Module`
_PREFIX = "module."  # of its arrays' names


def make_module(spec: ModuleSpec, game: Game) -> Any:
    """A class is given `game` if it has a parameter of that name. An instance is returned as it is."""
    require("train")
    import torch

    if isinstance(spec, str):
        place, _, name = spec.rpartition(":")
        if not place or not name.isidentifier():
            raise ValueError(f"module must be written file.py:Class or module:Class, not {spec!r:.200}")
        spec = find_class(place, name)
    if callable(spec) and not isinstance(spec, torch.nn.Module):
        try:
            spec = spec(game=game) if "game" in inspect.signature(spec).parameters else spec()
        except Exception as error:
            raise ValueError(f"cannot make the module: {type(error).__name__}: {error}") from error
    if not isinstance(spec, torch.nn.Module):
        raise ValueError(f"module must be a torch.nn.Module or its class, not {type(spec).__name__}")
    return spec


def module_arrays(module: Any) -> dict[str, Array]:
    return {_PREFIX + name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_module_arrays(module: Any, weights: Weights) -> None:
    import torch

    own: Mapping[str, Array] = module_arrays(module)
    if strangers := sorted(own.keys() ^ weights.arrays.keys()):
        raise ValueError(
            f"{weights.source} does not fit {type(module).__name__}: "
            f"only one of them has {listing(strangers):.200}"
        )
    arrays = {name: weights.array(name, array.shape, array.dtype) for name, array in own.items()}
    module.load_state_dict({name.removeprefix(_PREFIX): torch.tensor(a) for name, a in arrays.items()})


def call_module(module: Any, game: Game, observations: Array, legal: Legal, device: Any) -> tuple[Any, Any]:
    """Its logits for the legal actions and its values, as tensors whose shapes have been checked."""
    import torch

    count, name = len(observations), type(module).__name__
    places = torch.as_tensor(legal.games * game.num_actions + legal.actions, device=device)
    masks = torch.zeros(count * game.num_actions, dtype=torch.bool, device=device).index_fill_(
        0, places, True
    )
    try:
        outputs = module(torch.tensor(observations, device=device).float(), masks.view(count, -1))
    except Exception as error:
        raise ValueError(
            f"{name}.forward(observations, masks) failed: {type(error).__name__}: {error}"
        ) from error
    wanted = [(count, game.num_actions), (count, game.players)]
    parts = outputs if isinstance(outputs, tuple | list) else [outputs]
    found = [tuple(part.shape) if isinstance(part, torch.Tensor) else type(part).__name__ for part in parts]
    if found != wanted:
        raise ValueError(
            f"{name}.forward must return tensors of logits {wanted[0]} and values {wanted[1]}, "
            f"not {listing(found):.200}"
        )
    return parts[0].reshape(-1).index_select(0, places).float(), parts[1].float()


class ModuleNetwork:
    def __init__(self, weights: Weights, game: Game, spec: ModuleSpec) -> None:
        self._game, self._module = game, copy.deepcopy(make_module(spec, game)).cpu().eval()
        self._module.requires_grad_(False)
        load_module_arrays(self._module, weights)

    def logits(self, observations: Array, legal: Legal) -> Array:
        return self.judge(observations, legal)[0]

    def judge(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        if not len(observations):
            return np.empty(0, np.float32), np.empty((0, self._game.players), np.float32)
        logits, values = call_module(self._module, self._game, observations, legal, "cpu")
        if not logits.isfinite().all():
            raise ValueError(f"{type(self._module).__name__} gave a legal action a logit that is not finite")
        return logits.numpy(), values.numpy()
