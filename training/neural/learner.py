"""A network with its optimiser: all that a trainer in plain torch needs beside its games and its loss."""

import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor

from ...agents.policy.agent import PolicyAgent
from ...agents.policy.inputs import legal_list
from ...agents.policy.module import make_module
from ...agents.policy.payoff import Payoff
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.states import States
from ..trainer import Setup
from .muon import Muon
from .networks import FlatNetwork, Network, OwnNetwork, RowNetwork
from .settings import NetworkSettings
from .store import Inputs

Gradients: TypeAlias = Sequence[Tensor | None]  # one for each parameter that learns


def use_threads(count: int) -> None:
    """For torch's operations on this thread."""
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


def torch_device(name: str) -> torch.device:
    """For networks this small a GPU gains little, so it must be asked for."""
    try:
        device = torch.device("cpu" if name == "auto" else name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise ValueError(f"torch cannot use the device {name!r:.60} here; try auto or cpu") from None
    return device


def _dtype(precision: str, device: torch.device, own_module: bool) -> torch.dtype:
    """Without instructions for it, bfloat16 is far slower than float32."""
    if precision == "auto":
        quick = device.type == "cpu" and get_host_cpu_features().get("avx512bf16", False)
        precision = "bfloat16" if quick and not own_module else "float32"
    return torch.bfloat16 if precision == "bfloat16" else torch.float32


class Learner:
    def __init__(self, setup: Setup, settings: NetworkSettings, payoff: Payoff) -> None:
        self._setup, self._payoff, self.device = setup, payoff, torch_device(setup.device)
        with self.seeded(setup.seed):
            self.network = self._new_network(settings).to(self.device)
            if setup.init:
                self.network.start_from(setup.init)
            self._rehearse()
        self._parameters = [each for each in self.network.parameters() if each.requires_grad]
        self._optimiser = Muon(self._parameters, lr=0)

    def _new_network(self, settings: NetworkSettings) -> Network:
        game, module = self._setup.game, self._setup.module
        common = game, self.device, _dtype(settings.precision, self.device, module is not None)
        if module is not None:
            return OwnNetwork(*common, make_module(module, game))
        if settings.policy == "mlp":
            return FlatNetwork(*common, settings.width)
        return RowNetwork(*common, settings.width, settings.row_width)

    @contextlib.contextmanager
    def seeded(self, seed: int, threads: int | None = None) -> Iterator[None]:
        """Work on the run's threads and with torch's chance fixed, and then give both back to the caller."""
        before, others = torch.get_num_threads(), [] if self.device.type == "cpu" else [self.device]
        with torch.random.fork_rng(others, device_type=self.device.type):
            use_threads(threads or self._setup.threads)
            (torch.manual_seed if others else torch.default_generator.manual_seed)(seed)
            try:
                yield
            finally:
                use_threads(before)

    def inputs(self, observations: Array, masks: Array, game: Game | None = None) -> Inputs:
        """They may share memory with `observations`. `game` is for house rules on the run's own."""
        return self.network.inputs(game or self._setup.game, observations, legal_list(masks))

    def _switch(self, training: bool) -> None:
        if self.network.training != training:
            self.network.train(training)

    def judge(self, inputs: Inputs) -> tuple[Array, Array]:
        """A logit for each legal action, and values (positions, players), the mover first."""
        self._switch(training=False)
        with torch.no_grad():
            logits, values = self.network.forward(inputs)
        return logits.cpu().numpy(), values.cpu().numpy()

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """The same as tensors, to learn from."""
        self._switch(training=True)
        return self.network.forward(inputs)

    def _rehearse(self) -> None:
        """Judge two openings, so that a module that does not fit the game fails before any work."""
        openings = States.lanes(self._setup.game, 2, self._setup.seed, threads=1)
        self.judge(self.inputs(openings.observations, openings.masks))

    def gradients(self, loss: Tensor) -> Gradients:
        return torch.autograd.grad(loss, self._parameters, allow_unused=True)

    def values(self) -> list[Tensor]:
        """The parameters that learn, for a copy of this learner to `take`."""
        return [parameter.data for parameter in self._parameters]

    def take(self, values: Sequence[Tensor]) -> None:
        for own, value in zip(self.values(), values, strict=True):
            own.copy_(value)

    def step(self, learning_rate: float, gradients: Sequence[Gradients] = ()) -> None:
        """Follow the sum of these gradients, or else those that `backward` left, and clear them."""
        for parameter, *shares in zip(self._parameters, *gradients, strict=True) if gradients else ():
            parameter.grad = None if shares[0] is None else sum(shares[1:], shares[0])
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._optimiser.step()
        self._optimiser.zero_grad()

    def weights(self) -> Weights:
        game, header = self._setup.game, self.network.header | {"payoff": self._payoff._asdict()}
        options = copy.deepcopy(game.options)
        return Weights("ppo", game.env_id, [game.players], options, self.network.arrays(), header)

    def agent(self, weights: Weights | None = None, seed: int = 0, sample: bool = False) -> PolicyAgent:
        """A player of these weights, or of the network as it stands."""
        module = self.network.module if isinstance(self.network, OwnNetwork) else None
        return PolicyAgent(seed, weights or self.weights(), sample, module=module)

    def state(self) -> dict[str, Array]:
        return {
            name: live.cpu().numpy().copy() for name, live in self._optimiser.tensors(self.network).items()
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        for name, live in self._optimiser.tensors(self.network).items():
            live.copy_(torch.as_tensor(state[name]))
