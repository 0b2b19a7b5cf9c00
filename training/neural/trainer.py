"""What `selfplay` and `az` share: a learner, a shard of the games for each thread, and checkpoints."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from ...agents.policy.agent import PolicyAgent
from ...agents.policy.module_state import uncompiled_name
from ...agents.policy.payoff import Payoff
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.threads import run_rows
from ...envs.util.extras import require
from ..trainer import Setup, Slice, Trainer
from .cpu_learner import CpuLearner
from .learner import Learner, Metrics, split
from .settings import NetworkSettings

R = TypeVar("R")

LEARNING, SNAPSHOTS, _DEALS = range(3)  # random streams; each further shard deals from the next
_LEAST_SHARE = 128  # the fewest games, or rows of a minibatch, for which a thread is worth its cost
_LARGEST_CPU_BLOCK = 1024  # positions, whose activations should stay in the cache


def summary(logged: Sequence[Metrics], learning_rate: float, scores: Sequence[Array]) -> dict[str, float]:
    """An update's metrics, from those of its blocks and the scores of the games that ended."""
    metrics = {name: fmean(float(row[name]) for row in logged) for name in (logged[0] if logged else ())}
    total, count = sum(int(each.sum()) for each in scores), sum(math.prod(each.shape) for each in scores)
    return metrics | {"learning_rate": learning_rate} | ({"score": total / count} if count else {})


class NeuralTrainer(Trainer):
    """Its settings are `NetworkSettings`, with `envs`, `batch` and `point_reward`."""

    takes_module = True

    def __init__(self, setup: Setup, settings: Any) -> None:
        super().__init__(setup, settings)
        self._payoff = Payoff.shaped(setup.game, settings.point_reward)
        self._learner, self._updates = self._new_learner(), 0
        self._shards: list[Any] = []  # dealt when play begins, and anew after `restore`
        self._shard_count = min(
            self._learner.threads, max(min(settings.envs, settings.batch) // _LEAST_SHARE, 1)
        )
        self._shard_threads = setup.threads // self._learner.threads  # for a shard's engine and opponents
        self._block_size = settings.batch // self._shard_count
        if isinstance(self._learner, CpuLearner):
            self._block_size = min(self._block_size, _LARGEST_CPU_BLOCK)

    @classmethod
    def idle_settings(cls, game: Game, settings: NetworkSettings) -> dict[str, str]:
        return settings.idle(game)

    def _new_learner(self) -> Learner:
        setup, settings = self.setup, self.settings
        if setup.module is None and setup.device in ("auto", "cpu") and settings.precision != "bfloat16":
            return CpuLearner(setup, settings, self._payoff)
        require("train")
        from .torch_learner import TorchLearner

        return TorchLearner(setup, settings, self._payoff)

    @abstractmethod
    def _deal(self, games: int, seed: int) -> Any:
        """A new shard of this many games."""

    @abstractmethod
    def _update(self, progress: float, rng: np.random.Generator) -> Slice:
        """Play a rollout, and learn from it."""

    def advance(self, progress: float) -> Slice:
        if not self._shards:
            shares = enumerate(split(range(self.settings.envs), self._shard_count))
            self._shards = [self._deal(len(games), self._seed(_DEALS + index)) for index, games in shares]
        with self._learner.working():
            done = self._update(progress, np.random.default_rng(self._seed(LEARNING)))
        self._updates += 1
        return done

    def _seed(self, stream: int) -> int:
        return self.setup.stream_seed(stream, self._updates)

    def _on_each_shard(
        self, work: Callable[[Any, np.random.Generator], R], rng: np.random.Generator
    ) -> list[R]:
        """Each shard has a thread and a generator of its own."""
        count, rngs = self._shard_count, rng.spawn(self._shard_count)
        return run_rows(lambda index, _: work(self._shards[index], rngs[index]), count, count, 1)

    def _blocks(self, rows: Array, games: int) -> list[Array]:
        """Some rows of `games` games, cut so that a minibatch gives every thread a block or more."""
        return split(rows, -(-games // self._block_size))

    def weights(self) -> Weights:
        return self._learner.weights()

    def agent(self) -> PolicyAgent:
        return PolicyAgent(weights=self.weights(), module=self.setup.module)

    def state(self) -> dict[str, Array]:
        return self._learner.state() | {"updates": np.array(self._updates, np.uint32)}

    def upgraded(self, state: dict[str, Array]) -> dict[str, Array]:
        """0.2.0 kept `torch.compile`'s names, and gave a float16 parameter's optimiser float16 too."""
        return {
            uncompiled_name(name): array.astype(np.float32)
            if array.dtype == np.float16 and not name.startswith(("policy/", "snapshots/"))
            else array
            for name, array in state.items()
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        """Games that were under way are dropped, and new ones are dealt."""
        self._learner.restore(state)
        self._updates, self._shards = int(state["updates"]), []
