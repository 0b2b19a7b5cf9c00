"""Make and call a researcher's own `torch.nn.Module`. Only these functions need torch.

Weights hold its arrays and its arguments, and never its code, so whoever plays or resumes them names the
class again.
"""

import contextlib
import copy
import functools
import inspect
import json
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.states import States
from ...envs.util.checks import listing
from ...envs.util.extras import require
from ...envs.util.formats import at, json_object
from ..importing import find_class
from ..loading import split_options
from ..siblings import Siblings
from ..weights.files import Weights
from .inputs import Inputs, Legal, legal_list
from .module_state import load_state_arrays, state_arrays

# "file.py:Class" or "module:Class", with any ":name=value,..."; a class or its `partial`; or an instance.
ModuleSpec: TypeAlias = Any
ARGUMENTS = "arguments"  # their key in a header's `network`
PREFIX = "module."  # of its arrays' names
_UNRECORDED = "<not recorded>"  # stands for an argument that JSON cannot hold
_POSITIONAL = "positional arguments"  # of a `partial`, which are never recorded


def module_name(spec: ModuleSpec) -> str:
    """As a command would name it."""
    if isinstance(spec, str):
        return spec
    made = spec.func if isinstance(spec, functools.partial) else _uncompiled(spec)
    return f"FILE.py:{getattr(made, '__name__', type(made).__name__)}"


def _uncompiled(module: Any) -> Any:
    return getattr(module, "_orig_mod", module)


def _given(spec: ModuleSpec) -> dict[str, Any]:
    if isinstance(spec, str):
        return split_options(spec)[1]
    if not isinstance(spec, functools.partial):
        return {}
    keywords = {name: value for name, value in spec.keywords.items() if name != "game"}
    return keywords | ({_POSITIONAL: _UNRECORDED} if spec.args else {})


def _recordable(value: Any) -> Any:
    if isinstance(value, list | tuple):
        items = list(map(_recordable, value))
        return _UNRECORDED if _UNRECORDED in items else items
    try:
        return value if json.loads(json.dumps(value, allow_nan=False)) == value else _UNRECORDED
    except (TypeError, ValueError):
        return _UNRECORDED


def given_arguments(spec: ModuleSpec) -> dict[str, Any]:
    """The spec's own arguments, as a run records them."""
    return {name: _recordable(value) for name, value in _given(spec).items()}


def recorded_arguments(weights: Weights) -> dict[str, Any]:
    with at(weights.source):
        return json_object("its module's arguments", weights.network.get(ARGUMENTS, {}))


def place_and_class(spec: str) -> tuple[str, str]:
    place, _, name = split_options(spec)[0].rpartition(":")
    if not place or not name.isidentifier():
        raise ValueError(f"module must be written file.py:Class or module:Class, not {spec!r:.200}")
    return place, name


def _construct(spec: ModuleSpec, game: Game, recorded: Mapping[str, Any]) -> Any:
    arguments = {**recorded, **_given(spec)}
    imports: contextlib.AbstractContextManager[object] = contextlib.nullcontext()
    if _POSITIONAL in _given(spec):
        del arguments[_POSITIONAL]
    if isinstance(spec, str):
        place, name = place_and_class(spec)
        spec, imports = find_class(place, name), Siblings(place).in_place()
    if not callable(spec):
        return spec
    if lacking := [
        name for name, value in arguments.items() if isinstance(value, str) and value == _UNRECORDED
    ]:
        raise ValueError(f"the run could not record the module's {listing(lacking)}, so give that again")
    try:
        arguments |= {"game": game} if "game" in inspect.signature(spec).parameters else {}
        with imports:
            return spec(**arguments)
    except Exception as error:
        raise ValueError(f"cannot make the module: {type(error).__name__}: {error}") from error


def _copy(module: Any) -> Any:
    """A deep copy. torch alone refuses one of a computed tensor, which weight norm keeps, among others."""
    import torch

    class Detaching(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            if function is torch.Tensor.__deepcopy__ and not args[0].is_leaf:
                return args[0].detach().clone()
            return function(*args, **(kwargs or {}))

    with Detaching():
        return copy.deepcopy(_uncompiled(module))


def make_module(spec: ModuleSpec, game: Game, recorded: Mapping[str, Any]) -> Any:
    """A class is given `game` if it has that parameter, the `recorded` arguments, and then the spec's own.

    An instance is returned as it is.
    """
    require("train")
    import torch

    module = spec if isinstance(spec, torch.nn.Module) else _construct(spec, game, recorded)
    if not isinstance(module, torch.nn.Module):
        raise ValueError(f"module must be a torch.nn.Module or its class, not {type(module).__name__}")
    return module


def first_call(module: Any, game: Game) -> None:
    """This gives lazy layers their shapes, and refuses a module that does not fit the game."""
    import torch

    openings = States.lanes(game, 2, 0, threads=1)
    with torch.no_grad():
        call_module(module.eval(), game, Inputs(legal_list(openings.masks), openings.observations))


def load_weights_into(module: Any, game: Game, weights: Weights) -> None:
    # It is called only if it lacks arrays, since a module may cache what it works out from its parameters.
    if len(state_arrays(module)) < len(weights.arrays):
        first_call(module, game)
    with at(f"{weights.source} does not fit {type(_uncompiled(module)).__name__}"):
        load_state_arrays(module, weights.arrays, PREFIX)


def call_module(module: Any, game: Game, inputs: Inputs) -> tuple[Any, Any]:
    """Its logits for the legal actions and its values, as tensors whose shapes have been checked.

    The inputs may be arrays or tensors.
    """
    import torch

    legal, count, name = inputs.legal, len(inputs.positions), type(_uncompiled(module)).__name__
    parameters = list(module.parameters())
    device, dtypes = parameters[0].device if parameters else "cpu", {each.dtype for each in parameters}
    dtype = dtypes.pop() if len(dtypes) == 1 else torch.float32
    observations = torch.as_tensor(inputs.positions).to(device, dtype)
    places = torch.as_tensor(legal.games * game.num_actions + legal.actions, device=device)
    masks = torch.zeros((count, game.num_actions), dtype=torch.bool, device=device)
    masks.view(-1).index_fill_(0, places, True)
    try:
        outputs = module(observations, masks)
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
    return parts[0].reshape(-1).gather(0, places).float(), parts[1].float()


class ModuleNetwork:
    def __init__(self, weights: Weights, game: Game, spec: ModuleSpec) -> None:
        require("train")
        import torch

        with torch.random.fork_rng([]):  # its first weights would use up the caller's random numbers
            module = make_module(spec, game, recorded_arguments(weights))
            try:
                module = _copy(module)  # its layers may be those of a run that is training them
            except Exception as error:
                if not isinstance(spec, str | type):  # a class makes layers of its own
                    raise ValueError(
                        f"{type(module).__name__} cannot be copied for play ({error}), so name its class"
                    ) from error
            self._game, self._module = game, module.cpu().eval()
            load_weights_into(self._module, game, weights)
        if isinstance(spec, str):
            Siblings(place_and_class(spec)[0]).keep_in_place_for(self, "judge")

    def logits(self, observations: Array, legal: Legal) -> Array:
        return self.judge(observations, legal)[0]

    def judge(self, observations: Array, legal: Legal) -> tuple[Array, Array]:
        import torch

        if not len(observations):
            return np.empty(0, np.float32), np.empty((0, self._game.players), np.float32)
        with torch.no_grad():
            inputs = Inputs(legal, np.require(observations, requirements=["C", "W"]))
            logits, values = call_module(self._module, self._game, inputs)
        if not logits.isfinite().all():
            raise ValueError(f"{type(self._module).__name__} gave a legal action a logit that is not finite")
        return logits.numpy(force=True), values.numpy(force=True).copy()  # they may be a view of a parameter
