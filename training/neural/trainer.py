"""What `selfplay` and `az` share: a learner, and games that are split into a shard for each core.

Each shard plays its own games, and works out the gradient of its share of each minibatch. Products this
small gain nothing from torch's threads, and Python's would queue for the GIL. So each further shard moves to
a helper process once that has started. A shard gives the same results wherever it is.
"""

import contextlib
import dataclasses
import math
import pickle
import time
from abc import abstractmethod
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from torch import Tensor

from ...agents.policy.agent import PolicyAgent
from ...agents.policy.payoff import Payoff
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ..trainer import Setup, Slice, Trainer
from .helper import Helper
from .learner import Gradients, Learner, use_threads

T = TypeVar("T")
ShardT = TypeVar("ShardT")
Measures: TypeAlias = dict[str, float]
Share: TypeAlias = tuple[Gradients, Measures]  # one shard's, of a minibatch

LEARNING, SNAPSHOTS, _DEALS = range(3)  # streams of chance; each further shard has the next
_LEAST_SHARE = 128  # of the games or of a minibatch, that repays a core
_ALONE = 1.0  # seconds before helpers are started, so that a short run has none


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
        if setup.module is not None or self._learner.device.type != "cpu":  # a module may not bear copying
            self._shard_count = 1
        self._helpers: dict[int, Helper] | None = None  # by shard, once they are started
        self._moved: set[int] = set()  # the shards that their helpers hold
        self._alone_until = math.inf

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_helpers": {}, "_moved": set()}

    @abstractmethod
    def _update(self, progress: float) -> Slice:
        """Play a rollout, and learn from it."""

    def advance(self, progress: float) -> Slice:
        self._move_shards()
        before = self._helper_seconds()
        with self._learner.seeded(self._seed(LEARNING), self._torch_threads):
            done = self._update(progress)
        self._updates += 1
        return dataclasses.replace(done, helper_seconds=self._helper_seconds() - before)

    @property
    def _torch_threads(self) -> int:
        return self.setup.threads if self._shard_count == 1 else 1

    def _helper_seconds(self) -> float:
        return sum(self._helpers[index].cpu_seconds for index in self._moved) if self._helpers else 0.0

    def _start_helpers(self) -> dict[int, Helper]:
        if self._helpers is None:
            self._helpers = {}
            # A game that is declared inside a function cannot be pickled, and its shards stay here.
            with contextlib.suppress(pickle.PicklingError, AttributeError):
                self._helpers = {index: Helper(self, "_rehearse") for index in range(1, self._shard_count)}
        return self._helpers

    def _rehearse(self) -> None:
        self.advance(0)

    def warm_up(self) -> None:
        """Wait for the helpers, so that they take their shards after the next update."""
        for helper in self._start_helpers().values():
            helper.wait()

    def _move_shards(self) -> None:
        self._alone_until = min(self._alone_until, time.monotonic() + _ALONE)
        if self._shards and (self._helpers or time.monotonic() > self._alone_until):
            for index, helper in self._start_helpers().items():
                if helper.is_ready and index not in self._moved:
                    helper.hold(self)
                    self._moved.add(index)

    def close(self) -> None:
        for helper in (self._helpers or {}).values():
            helper.close()
        self._helpers, self._moved, self._shards = None, set(), []

    def _seed(self, stream: int) -> int:
        return self.setup.stream_seed(stream, self._updates)

    def _deal(self, new_shard: Callable[[int, int], ShardT]) -> None:
        """Make the shards, if there are none, by `new_shard(games, seed)`."""
        for index in range(len(self._shards), self._shard_count):
            games = (self.settings.envs + index) // self._shard_count
            self._shards.append(new_shard(games, self._seed(_DEALS + index)))

    def _on_each_shard(self, method: Callable[..., T], *arguments: Any) -> list[T]:
        """This trainer's `method(shard, ...)`, on all shards at once. An argument has an item for each."""
        shares = [[argument[index] for argument in arguments] for index in range(len(self._shards))]
        away = {index: helper for index, helper in (self._helpers or {}).items() if index in self._moved}
        for index, helper in away.items():
            helper.ask(
                "_as_helper", self._learner.values(), self._updates, method.__name__, index, shares[index]
            )
        here = {
            index: method(shard, *shares[index])
            for index, shard in enumerate(self._shards)
            if index not in away
        }
        return [away[index].answer() if index in away else here[index] for index in range(len(shares))]

    def _as_helper(
        self, values: list[Tensor], updates: int, method: str, index: int, share: list[Any]
    ) -> Any:
        use_threads(1)
        self._learner.take(values)
        self._updates = updates
        return getattr(self, method)(self._shards[index], *share)

    def weights(self) -> Weights:
        return self._learner.weights()

    def agent(self) -> PolicyAgent:
        return self._learner.agent()

    def state(self) -> dict[str, Array]:
        return self._learner.state() | {"updates": np.array(self._updates, np.uint32)}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Games that were under way are dropped, and new ones are dealt."""
        self._learner.restore(state)
        self._updates = int(state["updates"])
        self.close()
