"""What `selfplay` and `az` share: a learner, and games that are split into a shard for each thread.

Products this small gain little from torch's own threads. So each thread plays its own shard of the games,
and works out the gradient of its share of each minibatch.
"""

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from ...agents.policy.agent import PolicyAgent
from ...agents.policy.payoff import Payoff
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.threads import run_rows
from ..trainer import Setup, Trainer
from .learner import Gradients, Learner, use_threads

T = TypeVar("T")
ShardT = TypeVar("ShardT")
Measures: TypeAlias = dict[str, float]
Share: TypeAlias = tuple[Gradients, Measures]  # one shard's, of a minibatch

LEARNING, SNAPSHOTS, _DEALS = range(3)  # streams of chance; each further shard has the next
_LEAST_SHARE = 128  # of the games or of a minibatch, that repays a thread


def summary(logged: list[Measures], learning_rate: float, scores: Array) -> Measures:
    """An update's metrics, from those of its minibatches and the scores of the games that ended."""
    metrics = {name: fmean(row[name] for row in logged) for name in (logged[0] if logged else ())}
    return (
        metrics | {"learning_rate": learning_rate} | ({"score": float(scores.mean())} if len(scores) else {})
    )


class ShardedTrainer(Trainer, Generic[ShardT]):
    """Its settings are `NetworkSettings`, with `envs`, `batch` and `point_reward`."""

    takes_module = True

    def __init__(self, setup: Setup, settings: Any) -> None:
        super().__init__(setup, settings)
        self._payoff = Payoff.shaped(setup.game, settings.point_reward)
        self._learner, self._updates = Learner(setup, settings, self._payoff), 0
        self._shards: list[ShardT] = []  # dealt when play begins, and anew after `restore`
        self._shard_count = min(setup.threads, max(min(settings.envs, settings.batch) // _LEAST_SHARE, 1))
        if setup.module is not None or self._learner.device.type != "cpu":  # a module may not bear threads
            self._shard_count = 1
        self._torch_threads = setup.threads // self._shard_count

    def _seed(self, stream: int) -> int:
        return self.setup.stream_seed(stream, self._updates)

    def _deal(self, new_shard: Callable[[int, int], ShardT]) -> None:
        """Make the shards, if there are none, by `new_shard(games, seed)`."""
        for index in range(len(self._shards), self._shard_count):
            games = (self.settings.envs + index) // self._shard_count
            self._shards.append(new_shard(games, self._seed(_DEALS + index)))

    def _on_each_shard(self, work: Callable[..., T], *arguments: Any) -> list[T]:
        """`work(shard, ...)` on a thread each. An argument has an item for each shard."""

        def run(index: int, _: int) -> T:
            use_threads(self._torch_threads)
            return work(self._shards[index], *(argument[index] for argument in arguments))

        return run_rows(run, len(self._shards), len(self._shards), 1)

    def weights(self) -> Weights:
        return self._learner.weights()

    def agent(self) -> PolicyAgent:
        return self._learner.agent()

    def state(self) -> dict[str, Array]:
        return self._learner.state() | {"updates": np.array(self._updates, np.uint32)}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Games that were under way are dropped, and new ones are dealt."""
        self._learner.restore(state)
        self._updates, self._shards = int(state["updates"]), []
