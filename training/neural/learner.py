"""What an algorithm asks of its network. `CpuLearner` and `TorchLearner` implement it."""

import contextlib
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...agents.policy.inputs import Describer, Inputs, legal_list
from ...agents.policy.payoff import Payoff
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ..trainer import Setup

Metrics: TypeAlias = dict[str, Any]
_LARGE_BLOCK = 31 << 20  # bytes; glibc heeds none above 32 MiB


class Block(NamedTuple):
    """Some positions from one step of a rollout, and what to learn from them. A minibatch is a few blocks."""

    inputs: Inputs
    targets: Any  # the algorithm's own named tuple of arrays
    seed: int = 0  # fixes a module's own chance, such as dropout's

    @property
    def size(self) -> int:
        return len(self.inputs.positions)


class Loss(NamedTuple):
    """An algorithm's loss on one block, in two forms. Each also gives the metrics to log."""

    # In torch: from the legal actions' log-probabilities, the values and the targets, to the mean loss.
    plain: Callable[..., tuple[Any, Metrics]]
    # In numpy: from `Legal`, the logits, the values and the targets, to the summed loss's gradients for the
    # logits and the values.
    gradients: Callable[..., tuple[Array, Array, Metrics]]
    terms: dict[str, float]  # keyword arguments for both


class Learner(ABC):
    """A network and its optimiser."""

    header: dict[str, Any]  # how weights describe the network
    threads = 1  # how many may call `predict` at once

    def __init__(self, setup: Setup, payoff: Payoff) -> None:
        self.setup, self._payoff = setup, payoff
        # Freeing one large block raises glibc's mmap and trim thresholds for the process. Otherwise it gives
        # each rollout's memory back to the system, and the next one pays a page fault for every move.
        np.empty(_LARGE_BLOCK, np.uint8)

    def inputs(self, game: Game, observations: Array, masks: Array) -> Inputs:
        """What the network reads. It may keep `observations`. `game` may have other rules than the run's."""
        legal = legal_list(masks)
        if self.header["policy"] == "rows":
            return Inputs(legal, *Describer(game)(observations, legal))
        return Inputs(legal, observations)

    @abstractmethod
    def working(self) -> contextlib.AbstractContextManager[Any]:
        """The context for `predict` and `update`. It gives the caller's threads and generators back."""

    @abstractmethod
    def predict(self, inputs: Inputs, seed: int | None = None) -> tuple[Array, Array]:
        """A logit for each legal action, and values (positions, players), the mover first.

        With a `seed`, a module is in training mode, and gives what `update` will see for a block with it.
        """

    def values(self, game: Game, observations: Array, masks: Array, seed: int | None = None) -> Array:
        """The values alone. A built-in policy's do not depend on the actions, so it is shown none."""
        masks = masks[:, :0] if self.setup.module is None else masks
        return self.predict(self.inputs(game, observations, masks), seed)[1]

    @abstractmethod
    def update(self, minibatch: Sequence[Block], loss: Loss, learning_rate: float) -> list[Metrics]:
        """One step of the optimiser on the mean loss of all the positions. Return each block's metrics."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """The arrays of the network's weights. Later updates do not change them."""

    @abstractmethod
    def state(self) -> dict[str, Array]:
        """For a checkpoint: `policy/NAME` for each parameter, and the optimiser's state for it."""

    @abstractmethod
    def restore(self, state: Mapping[str, Array]) -> None: ...

    def weights(self) -> Weights:
        game, header = self.setup.game, self.header | {"payoff": self._payoff._asdict()}
        return Weights("ppo", game.env_id, [game.players], dict(game.options), self.arrays(), header)


def split(items: Any, parts: int) -> list[Any]:
    """A list or an array in this many even parts, less those that would be empty."""
    cuts = [len(items) * part // parts for part in range(parts + 1)]
    return [items[start:stop] for start, stop in itertools.pairwise(cuts) if stop > start]
