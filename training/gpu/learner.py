"""The plain torch learner, with its inputs made on the GPU and its outputs left there."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ...agents.parts import POLICY_ROWS
from ...agents.policy import inputs as on_cpu
from ...agents.policy.inputs import Inputs, Legal, describe_game, width
from ...agents.policy.payoff import Payoff
from ...envs.compiler.jit import inline
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.gpu.batch import trial_states
from ...envs.gpu.device import Gpu, Records, demand_same
from ..neural.settings import NetworkSettings
from ..neural.torch_learner import TorchLearner
from ..trainer import Setup


def legal_list(masks: Tensor) -> Legal:
    """This waits for the GPU, to learn how long the list is."""
    games, actions = masks.nonzero().T.contiguous()
    columns: list[Any] = [games, actions, functional.pad(masks.sum(1).cumsum(0), (1, 0))]
    return Legal(*columns)


@inline
def _describe(
    game: int,
    template: Array,
    spare: Array,
    observations: Array,
    starts: Array,
    actions: Array,
    contexts: Array,
    rows: Array,
) -> None:
    describe_game(game, template, spare[game], observations, starts, actions, contexts, rows)


class GpuDescriber:
    """Works out the newest version of the row policy's features, a thread a game."""

    def __init__(self, gpu: Gpu, game: Game) -> None:
        gpu.verify(_describe_beside_the_cpu, game)
        self._gpu, self._module, self._template = gpu, POLICY_ROWS.of(game), gpu.upload_records(game.template)

    def __call__(self, observations: Tensor, legal: Any) -> tuple[Tensor, Tensor]:
        gpu, module, games = self._gpu, self._module, len(observations)
        contexts, rows = (
            Records(gpu.zeros(count, width(dtype), dtype=torch.float32), dtype)
            for count, dtype in ((games, module.CONTEXT), (len(legal.actions), module.ROW))
        )
        spare = gpu.empty_records(self._template.dtype, games, module.SPARE_STATES)
        arguments = self._template, spare, observations, legal.starts, legal.actions, contexts, rows
        gpu.launch(_describe, games, *arguments)
        return contexts.tensor, rows.tensor


def _describe_beside_the_cpu(gpu: Gpu, game: Game) -> None:
    states = trial_states(game)
    observations, masks = states.observations, states.masks
    found = GpuDescriber(gpu, game)(gpu.upload(observations), legal_list(gpu.upload(masks)))
    for ours, expected in zip(
        found, on_cpu.Describer(game)(observations, on_cpu.legal_list(masks)), strict=True
    ):
        demand_same("features", ours, expected)


class GpuLearner(TorchLearner):
    def __init__(self, gpu: Gpu, setup: Setup, settings: NetworkSettings, payoff: Payoff) -> None:
        self._gpu = gpu
        self._describers: dict[bytes, GpuDescriber] = {}  # by a game's template, which holds its options
        super().__init__(setup, settings, payoff)

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        try:
            with super().working():
                yield
        except torch.OutOfMemoryError:
            raise MemoryError(f"the {self._gpu.name} is full; lower envs, rollout or batch") from None

    def inputs(self, game: Game, observations: Any, masks: Any) -> Inputs:
        legal = legal_list(masks)
        if self.header["policy"] != "rows":
            return Inputs(legal, observations)
        if (options := game.template.tobytes()) not in self._describers:
            self._describers[options] = GpuDescriber(self._gpu, game)
        features: tuple[Any, Any] = self._describers[options](observations, legal)
        return Inputs(legal, *features)

    def predict(self, inputs: Inputs, seed: int | None = None) -> tuple[Any, Any]:
        with torch.no_grad():
            return self._forward(inputs, seed)
