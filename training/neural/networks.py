"""The networks that give a value for each seat. `agents/policy/networks.py` runs ours without torch."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...agents.policy.inputs import Describer, Legal
from ...agents.policy.module import call_module, load_module_arrays, module_arrays
from ...agents.weights.coverage import HOUSE_RULES
from ...agents.weights.files import Weights
from ...envs.engine.core import MAX_SEATS, Array
from ...envs.engine.game import Game
from ...envs.util.formats import at
from .fused import BFLOAT16, convert, rectified
from .store import Inputs, padded

_READ_FEATURES = ("context.weight", "row.weight")


def layer(inputs: int, outputs: int, gain: float = math.sqrt(2)) -> nn.Linear:
    linear = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(linear.weight, gain)
    nn.init.zeros_(linear.bias)
    return linear


class RowLayers:
    """The row policy's layers, for a torch module."""

    def add_row_layers(self, describe: Describer, width: int, row_width: int, values: int) -> None:
        self.context = layer(describe.context_width, width)
        self.query = layer(width, row_width, gain=0.5)
        self.row = layer(describe.row_width, row_width)
        self.mix = layer(row_width, row_width // 2)
        self.logit = layer(row_width // 2, 1, gain=0.01)
        self.critic = layer(width, width // 2)
        self.value = layer(width // 2, values, gain=0.1)


def check_start(weights: Weights, header: dict[str, Any], earlier_features: tuple[str, ...] = ()) -> None:
    """Refuse weights for another network. Their values may differ in number and in meaning."""
    theirs = {key: value for key, value in weights.network.items() if key not in ("payoff", HOUSE_RULES)}
    fitting = [header, *(header | {"features": version} for version in earlier_features)]
    if weights.kind != "ppo" or theirs not in fitting:
        with at(weights.source):
            raise ValueError(f"it holds {weights.kind} weights for {theirs}, not for {header}")


def first_tensors(weights: Weights, layers: nn.Module, describe: Describer | None) -> dict[str, Tensor]:
    """The tensors with which `layers` play as `weights` do. Features that they lack get weights of 0."""
    tensors = {name: tensor.cpu() for name, tensor in layers.state_dict().items()}
    widths = describe.widths[weights.network["features"]] if describe else ()
    columns = dict(zip(_READ_FEATURES, widths, strict=False))
    for name, old in tensors.items():
        if name in columns:
            known = torch.tensor(weights.array(name, (len(old), columns[name])))
            tensors[name] = functional.pad(known, (0, old.shape[1] - columns[name]))
        elif not name.startswith("value.") or np.shape(weights.arrays.get(name, ())) == old.shape:
            tensors[name] = torch.tensor(weights.array(name, old.shape))
    return tensors


def _compact(features: Array, dtype: torch.dtype) -> Array:
    room = padded(len(features), features.shape[1], BFLOAT16 if dtype == torch.bfloat16 else np.float32)
    convert(features.ravel(), room.ravel())
    return room


class Network(nn.Module, ABC):
    header: dict[str, Any]  # as weights describe it

    def __init__(self, game: Game, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__()
        self.game, self.device, self.dtype = game, device, dtype

    def inputs(self, game: Game, observations: Array, legal: Legal) -> Inputs:
        return Inputs(legal, observations, np.empty((len(legal.actions), 0), np.int8))

    @abstractmethod
    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """In float32: a logit for each legal action, and values (positions, players), the mover first."""

    def arrays(self) -> dict[str, Array]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    @abstractmethod
    def start_from(self, weights: Weights) -> None: ...

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _features(self, compact: Array) -> Tensor:
        return torch.from_numpy(compact).view(self.dtype).to(self.device)

    def _product(self, inputs: Tensor, weight: Tensor) -> Tensor:
        return inputs @ weight.T.to(self.dtype, memory_format=torch.contiguous_format)

    def _hidden(self, inputs: Tensor, linear: nn.Linear) -> Tensor:
        return rectified(self._product(inputs, linear.weight), linear.bias)


class RowNetwork(RowLayers, Network):
    """No part of it depends on the number of players, so its weights start any table of their game."""

    def __init__(
        self, game: Game, device: torch.device, dtype: torch.dtype, width: int, row_width: int
    ) -> None:
        super().__init__(game, device, dtype)
        self.describe = Describer.newest(game)
        self.header = {"policy": "rows", "features": self.describe.version}
        self.add_row_layers(self.describe, width, row_width, MAX_SEATS)

    def inputs(self, game: Game, observations: Array, legal: Legal) -> Inputs:
        describe = self.describe if game is self.game else Describer.newest(game)
        return Inputs(legal, *(_compact(features, self.dtype) for features in describe(observations, legal)))

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        legal = inputs.legal
        context = self._hidden(self._features(inputs.positions), self.context)
        # A row's bias goes in with its query, of which there are fewer.
        queries = self._product(context, self.query.weight).float() + (self.query.bias + self.row.bias)
        hidden = rectified(
            self._product(self._features(inputs.actions), self.row.weight), queries, legal.starts
        )
        hidden = self._hidden(hidden, self.mix)
        logits = self._product(hidden, self.logit.weight)  # a bias would change nothing
        values = self.value(self._hidden(context, self.critic).float())  # bfloat16 would blur a point
        return logits[: len(legal.games), 0].float(), values[: inputs.size, : self.game.players]

    def start_from(self, weights: Weights) -> None:
        check_start(weights, self.header, self.describe.earlier_versions)
        self.load_state_dict(first_tensors(weights, self, self.describe))


class FlatNetwork(Network):
    """The policy and the values share two layers on the scaled observation."""

    scale: Tensor

    def __init__(self, game: Game, device: torch.device, dtype: torch.dtype, width: int) -> None:
        super().__init__(game, device, dtype)
        self.header = {"policy": "mlp", "activation": "relu", "layers": 3}
        self.register_buffer("scale", torch.tensor(game.layout.scale), persistent=False)
        self.layer0, self.layer1 = layer(game.layout.size, width), layer(width, width)
        self.layer2, self.value = (
            layer(width, game.num_actions, gain=0.01),
            layer(width, game.players, gain=0.1),
        )

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        legal, actions = inputs.legal, self.game.num_actions
        # Scaling the weights costs less than scaling the observations, and one product gives both heads.
        first = self._product(
            self._features(_compact(inputs.positions, self.dtype)), self.layer0.weight * self.scale
        )
        hidden = self._hidden(rectified(first, self.layer0.bias), self.layer1)
        outputs = self._product(hidden, torch.cat([self.layer2.weight, self.value.weight])).float()
        outputs += torch.cat([self.layer2.bias, self.value.bias])
        places = self._tensor(legal.games * outputs.shape[1] + legal.actions)
        return outputs.view(-1).gather(0, places), outputs[: inputs.size, actions:]

    def arrays(self) -> dict[str, Array]:
        arrays = super().arrays()
        arrays["layer0.weight"] *= self.game.layout.scale  # weights read raw observations
        return arrays

    def start_from(self, weights: Weights) -> None:
        check_start(weights, self.header)
        tensors = first_tensors(weights, self, None)
        tensors["layer0.weight"] /= self.scale.cpu()
        self.load_state_dict(tensors)


class OwnNetwork(Network):
    """A researcher's module."""

    def __init__(self, game: Game, device: torch.device, dtype: torch.dtype, module: nn.Module) -> None:
        super().__init__(game, device, dtype)
        self.header, self.module = {"policy": "module"}, module
        if not any(parameter.requires_grad for parameter in module.parameters()):
            raise ValueError(f"{type(module).__name__} has no parameters to learn")

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            return call_module(
                self.module, self.game, inputs.positions[: inputs.size], inputs.legal, self.device
            )

    def arrays(self) -> dict[str, Array]:
        return module_arrays(self.module)

    def start_from(self, weights: Weights) -> None:
        check_start(weights, self.header)
        load_module_arrays(self.module, weights)
