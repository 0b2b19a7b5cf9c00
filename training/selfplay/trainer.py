"""Self-play PPO. `advance` is the whole algorithm, and `_gradients` is its loss.

Products this small gain little from torch's own threads. So each thread plays its own shard of the games,
and works out the gradient of its share of each minibatch.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
import torch

from ...agents.policy.agent import PolicyAgent
from ...agents.policy.payoff import Payoff
from ...agents.weights.coverage import HOUSE_RULES, TRAINING_RANGE
from ...agents.weights.files import Weights
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.threads import run_rows
from ..neural.league import SnapshotLeague
from ..neural.learner import Gradients, Learner, use_threads
from ..trainer import Setup, Slice, Trainer
from ..tuned import tuned
from .loss import policy_loss
from .settings import SelfplaySettings
from .shard import Shard

T = TypeVar("T")
_LEARNING, _SNAPSHOTS, _DEALS = range(3)  # streams of chance; each further shard has the next
_EPSILON = 1e-8
_LEAST_SHARE = 256  # of the games or of a minibatch, that repays a thread


class SelfplayTrainer(Trainer):
    settings: SelfplaySettings
    takes_module = True

    def __init__(self, setup: Setup, settings: SelfplaySettings) -> None:
        super().__init__(setup, settings)
        if settings.house_rules:
            TRAINING_RANGE.of(setup.game)  # a game that has none says so now
        self._payoff = Payoff.shaped(setup.game, settings.point_reward)
        self._learner, self._updates = Learner(setup, settings, self._payoff), 0
        self._shards: list[Shard] = []  # dealt when play begins, and anew after `restore`
        self._shard_count = min(setup.threads, max(min(settings.envs, settings.batch) // _LEAST_SHARE, 1))
        if setup.module is not None or self._learner.device.type != "cpu":  # a module may not bear threads
            self._shard_count = 1
        self._torch_threads = setup.threads // self._shard_count
        self._league = None
        if setup.game.players > 1 and settings.opponent_share:
            baseline_share = settings.baseline_share / settings.opponent_share
            self._league = SnapshotLeague(setup, settings, baseline_share, self.weights, self._rival)

    @classmethod
    def default_settings(cls, game: Game) -> SelfplaySettings:
        return SelfplaySettings(**tuned(game, "selfplay"))

    @classmethod
    def idle_settings(cls, game: Game, settings: SelfplaySettings) -> dict[str, str]:
        return settings.idle(game)

    def advance(self, progress: float) -> Slice:
        rate, bonus = self.settings.learning_rate * (1 - progress), self.settings.entropy * (1 - progress)
        self._seat_the_games()
        logged: list[dict[str, float]] = []
        with self._learner.seeded(self._seed(_LEARNING), self._torch_threads):
            scores = np.concatenate(self._on_each_shard(Shard.play))
            moves = [len(shard.experience.actions) for shard in self._shards]  # an opponent's are left out
            for rows in self._minibatches(moves):
                shares = self._on_each_shard(functools.partial(self._gradients, bonus), rows)
                gradients, measures = zip(*filter(None, shares), strict=True)
                self._learner.step(rate, gradients)
                logged += measures
        self._updates += 1
        metrics = {name: fmean(row[name] for row in logged) for name in (logged[0] if logged else ())}
        metrics |= {"learning_rate": rate} | ({"score": float(scores.mean())} if len(scores) else {})
        return Slice(sum(moves), metrics)

    def _minibatches(self, moves: list[int]) -> Iterator[tuple[Array, ...]]:
        """Each has some rows of every shard's experience. An epoch takes each row once."""
        chance, count = np.random.default_rng(self._seed(_LEARNING)), -(-sum(moves) // self.settings.batch)
        for _ in range(self.settings.epochs if count else 0):
            yield from zip(*(np.array_split(chance.permutation(own), count) for own in moves), strict=True)

    def _gradients(
        self, bonus: float, shard: Shard, rows: Array
    ) -> tuple[Gradients, dict[str, float]] | None:
        if not len(rows):
            return None
        batch = shard.experience.take(np.sort(rows))  # memory is quicker read in order
        inputs = shard.store.take(batch.positions)
        logits, values = self._learner.forward(inputs)
        advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + _EPSILON)
        loss, measures = policy_loss(
            inputs.legal, logits, batch.actions, batch.log_probs, advantages, self.settings.clip, bonus
        )
        value_loss = torch.nn.functional.mse_loss(values, torch.from_numpy(batch.returns).to(values.device))
        gradients = self._learner.gradients(loss + self.settings.value_weight * value_loss)
        return gradients, measures | {"value_loss": value_loss.item()}

    def _on_each_shard(self, work: Callable[..., T], *arguments: Any) -> list[T]:
        """`work(shard, ...)` on a thread each. An argument has an item for each shard."""

        def run(index: int, _: int) -> T:
            use_threads(self._torch_threads)
            return work(self._shards[index], *(argument[index] for argument in arguments))

        return run_rows(run, len(self._shards), len(self._shards), 1)

    def _seed(self, stream: int) -> int:
        return self.setup.stream_seed(stream, self._updates)

    def _rival(self, snapshot: Weights) -> PolicyAgent:
        return self._learner.agent(snapshot, self._seed(_SNAPSHOTS), sample=True)

    def _seat_the_games(self) -> None:
        """Deal the games if there are none, and choose the opponents of those that begin from now on."""
        shared = self._learner, self.settings, self._payoff, self._league
        for index in range(len(self._shards), self._shard_count):
            games = (self.settings.envs + index) // self._shard_count
            self._shards.append(Shard(self.setup.game, games, self._seed(_DEALS + index), *shared))
        if self._league:
            self._league.refresh(
                self._updates, lambda: np.concatenate([shard.own.contested_tags() for shard in self._shards])
            )

    def weights(self) -> Weights:
        weights = self._learner.weights()
        varied = {HOUSE_RULES: True} if self.settings.house_rules else {}
        return dataclasses.replace(weights, network=weights.network | varied)

    def agent(self) -> PolicyAgent:
        return self._learner.agent()

    def state(self) -> dict[str, Array]:
        snapshots = self._league.state() if self._league else {}
        return self._learner.state() | snapshots | {"updates": np.array(self._updates, np.uint32)}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Games that were under way are dropped, and new ones are dealt."""
        self._learner.restore(state)
        if self._league:
            self._league.restore(state)
        self._updates, self._shards = int(state["updates"]), []
