"""The fast path: a built-in policy on a CPU, without torch. Threads share it, as kernels release the GIL."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ...agents.policy.inputs import Inputs
from ...agents.policy.networks import NETWORKS
from ...agents.policy.payoff import Payoff
from ...envs.engine.core import Array
from ...envs.engine.threads import run_rows
from ..trainer import Setup
from . import muon
from .backprop import Gradients
from .initial import first_parameters, rescaled
from .learner import Block, Learner, Loss, Metrics
from .settings import PolicySettings


class CpuLearner(Learner):
    def __init__(self, setup: Setup, settings: PolicySettings, payoff: Payoff) -> None:
        super().__init__(setup, payoff)
        self.threads, self._libraries, self._scale = (
            setup.threads,
            ThreadpoolController(),
            setup.game.layout.scale,
        )
        with self.working():
            self.header, self._parameters = first_parameters(setup.game, settings, setup.seed, setup.init)
        self._moments = {
            name: {
                part: np.zeros(shape, np.float32) for part, shape in muon.state_shapes(array.shape).items()
            }
            for name, array in self._parameters.items()
        }
        self._build()

    def _build(self) -> None:
        self._network = NETWORKS[self.header["policy"]](self.weights(), self.setup.game)

    def working(self) -> contextlib.AbstractContextManager[Any]:
        """BLAS's own threads would spin beside ours."""
        limited: contextlib.AbstractContextManager[Any] = self._libraries.limit(limits=1, user_api="blas")
        return limited

    def predict(self, inputs: Inputs, seed: int | None = None) -> tuple[Array, Array]:
        return self._network.forward(inputs)[:2]

    def gradients(self, minibatch: Sequence[Block], loss: Loss) -> tuple[dict[str, Array], list[Metrics]]:
        """The gradient of the mean loss for each parameter. Each thread takes some of the blocks."""

        def share(start: int, stop: int) -> tuple[dict[str, Array], list[Metrics]]:
            sums, logged = Gradients(self._network), []
            for inputs, targets, _ in minibatch[start:stop]:
                logits, values, hidden = self._network.forward(inputs)
                d_logits, d_values, metrics = loss.gradients(
                    inputs.legal, logits, values, targets, **loss.terms
                )
                sums.add(inputs, hidden, d_logits, d_values)
                logged.append(metrics)
            return sums.arrays, logged

        shares, logged = zip(*run_rows(share, len(minibatch), self.threads, 1), strict=True)
        size = sum(block.size for block in minibatch)
        means: dict[str, Any] = {name: sum(each[name] for each in shares) / size for name in self._parameters}
        return rescaled(means, self._scale), [metrics for each in logged for metrics in each]

    def update(self, minibatch: Sequence[Block], loss: Loss, learning_rate: float) -> list[Metrics]:
        gradients, logged = self.gradients(minibatch, loss)
        self._parameters = {
            name: array - learning_rate * muon.direction(gradients[name], self._moments[name])
            for name, array in self._parameters.items()
        }
        self._build()
        return logged

    def arrays(self) -> dict[str, Array]:
        return rescaled(self._parameters, self._scale)

    def state(self) -> dict[str, Array]:
        state = {f"policy/{name}": array for name, array in self._parameters.items()}
        for name, moments in self._moments.items():
            state |= {f"{part}/{name}": array.copy() for part, array in moments.items()}
        return state

    def restore(self, state: Mapping[str, Array]) -> None:
        for name, moments in self._moments.items():
            self._parameters[name] = state[f"policy/{name}"]
            moments.update({part: state[f"{part}/{name}"].copy() for part in moments})
        self._build()
