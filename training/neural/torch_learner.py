"""The plain path: any network on any device, with torch's autograd on the algorithm's own loss."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...agents.policy.inputs import Inputs, Legal
from ...agents.policy.module import ARGUMENTS, call_module, first_call, load_weights_into, make_module
from ...agents.policy.module_state import load_state_arrays, state_arrays, uncompiled_name
from ...agents.policy.payoff import Payoff
from ...envs.engine.core import Array
from ..trainer import Setup
from . import muon
from .initial import check_start, first_parameters, rescaled
from .learner import Block, Learner, Loss, Metrics
from .settings import NetworkSettings


def torch_device(name: str) -> torch.device:
    """A GPU must be asked for."""
    try:
        device = torch.device("cpu" if name == "auto" else name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise ValueError(f"torch cannot use the device {name!r:.60} here; try auto or cpu") from None
    return device


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    def _kept(self, parameter: Tensor) -> dict[str, Tensor]:
        """A parameter's state, made on first use so that it follows the parameter to its device."""
        state: dict[str, Tensor] = self.state[parameter]
        if not state:
            dtype = torch.promote_types(parameter.dtype, torch.float32)
            shapes = muon.state_shapes(parameter.shape)
            state |= {part: parameter.new_zeros(shape, dtype=dtype) for part, shape in shapes.items()}
        return state

    def tensors(self, named: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The optimiser's live state for these parameters, under the names that checkpoints use."""
        return {
            f"{part}/{name}": kept for name, each in named.items() for part, kept in self._kept(each).items()
        }

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    state = self._kept(parameter)
                    gradient = parameter.grad.to_dense().to(state["mean"].dtype)
                    parameter.data.sub_(muon.direction(gradient, state), alpha=group["lr"])


def _built_in(net: Any, inputs: Inputs, scale: Tensor, players: int) -> tuple[Tensor, Tensor]:
    """The two policies of `agents/policy/networks.py`, in torch."""
    legal, positions = inputs.legal, torch.as_tensor(inputs.positions, device=scale.device)
    games, actions = (torch.as_tensor(column, device=scale.device) for column in (legal.games, legal.actions))

    def layer(name: str, features: Tensor) -> Tensor:
        return functional.linear(features, net[name]["weight"], net[name]["bias"])

    if inputs.actions is None:
        hidden = layer("layer1", layer("layer0", positions * scale).relu()).relu()
        return layer("layer2", hidden)[games, actions], layer("value", hidden)
    context = layer("context", positions).relu()
    rows = layer("row", torch.as_tensor(inputs.actions, device=scale.device))
    rows = rows + layer("query", context).index_select(0, games)
    logits = layer("logit", layer("mix", rows.relu()).relu())
    return logits[:, 0], layer("value", layer("critic", context).relu())[:, :players]


def log_softmax(logits: Tensor, legal: Legal) -> Tensor:
    """Over each position's legal actions."""
    games, zeros = torch.as_tensor(legal.games, device=logits.device), logits.new_zeros(len(legal.starts) - 1)
    logits = logits - zeros.scatter_reduce(0, games, logits.detach(), "amax", include_self=False)[games]
    return logits - zeros.index_add(0, games, logits.exp()).log().index_select(0, games)


class TorchLearner(Learner):
    def __init__(self, setup: Setup, settings: NetworkSettings, payoff: Payoff) -> None:
        super().__init__(setup, payoff)
        self._device, self._autocast = torch_device(setup.device), settings.precision == "bfloat16"
        self._scale = torch.tensor(setup.game.layout.scale, device=self._device)
        # The names of a module's arrays have a prefix, in weights and in checkpoints.
        self.network = nn.ModuleDict().eval()
        with self.working():
            if setup.module is None:
                self.header, parameters = first_parameters(setup.game, settings, setup.seed, setup.init)
                for name, array in parameters.items():
                    layer, part = name.split(".")
                    if layer not in self.network:
                        self.network[layer] = nn.ParameterDict()
                    self.network[layer][part] = torch.from_numpy(array)  # type: ignore[operator]
            else:
                self._seed(setup.seed)
                self.header, self.network["module"] = self._own_module()
        named = self.network.to(self._device).named_parameters()
        self._parameters = {
            uncompiled_name(name): each for name, each in named if not nn.parameter.is_lazy(each)
        }
        self._optimiser = Muon(self._parameters.values(), lr=0)

    def _own_module(self) -> tuple[dict[str, Any], nn.Module]:
        setup, header = self.setup, {"policy": "module"}
        module = make_module(setup.module, setup.game, setup.module_arguments).to(self._device)
        if setup.init:
            check_start(setup.init, header)
            load_weights_into(module, setup.game, setup.init)
        first_call(module, setup.game)
        if not any(parameter.requires_grad for parameter in module.parameters()):
            raise ValueError(f"{type(module).__name__} has no parameters to learn")
        return header | {ARGUMENTS: dict(setup.module_arguments)}, module

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        threads, others = torch.get_num_threads(), [] if self._device.type == "cpu" else [self._device]
        with torch.random.fork_rng(others, device_type=self._device.type):
            torch.set_num_threads(self.setup.threads)
            try:
                yield
            finally:
                torch.set_num_threads(threads)

    def _seed(self, seed: int) -> None:
        (torch.default_generator.manual_seed if self._device.type == "cpu" else torch.manual_seed)(seed)

    def _forward(self, inputs: Inputs, seed: int | None) -> tuple[Tensor, Tensor]:
        """A block meets the same dropout and the same batch statistics each time, as PPO's ratios need."""
        training = seed is not None and len(inputs.positions) > 1  # one position has no batch statistics
        if self.network.training != training:
            self.network.train(training)
        if self.setup.module is not None:  # the built-in policies have no chance of their own
            self._seed(seed or 0)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._autocast):
            if self.setup.module is None:
                logits, values = _built_in(self.network, inputs, self._scale, self.setup.game.players)
            else:
                logits, values = call_module(self.network["module"], self.setup.game, inputs)
        return logits.float(), values.float()

    def predict(self, inputs: Inputs, seed: int | None = None) -> tuple[Array, Array]:
        with torch.no_grad():
            logits, values = self._forward(inputs, seed)
        return logits.numpy(force=True), values.numpy(force=True)

    def backward(self, minibatch: Sequence[Block], loss: Loss) -> list[Metrics]:
        """Leave the gradient of the mean loss with each parameter."""
        self._optimiser.zero_grad()
        size, logged = sum(block.size for block in minibatch), []
        for block in minibatch:
            logits, values = self._forward(block.inputs, block.seed)
            targets = block.targets._make(
                torch.as_tensor(each, device=self._device) for each in block.targets
            )
            total, metrics = loss.plain(
                log_softmax(logits, block.inputs.legal), values, targets, **loss.terms
            )
            (total * (block.size / size)).backward()
            logged.append({name: value.detach() for name, value in metrics.items()})
        return logged

    def update(self, minibatch: Sequence[Block], loss: Loss, learning_rate: float) -> list[Metrics]:
        logged = self.backward(minibatch, loss)
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._optimiser.step()
        return logged

    def arrays(self) -> dict[str, Array]:
        return rescaled(state_arrays(self.network), self.setup.game.layout.scale)

    def state(self) -> dict[str, Array]:
        kept = self._optimiser.tensors(self._parameters)
        return state_arrays(self.network, "policy/") | {
            name: kept[name].numpy(force=True).copy() for name in kept
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        load_state_arrays(self.network, state, "policy/")
        for name, live in self._optimiser.tensors(self._parameters).items():
            live.copy_(torch.as_tensor(state[name]))
