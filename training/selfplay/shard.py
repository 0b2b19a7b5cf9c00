"""One core's share of a run's games, and the moves that were last played in them."""

import dataclasses
import functools
from typing import Any, NamedTuple

import numpy as np

from ... import envs
from ...agents.policy.inputs import Legal
from ...agents.policy.payoff import Payoff
from ...agents.weights.coverage import TRAINING_RANGE
from ...envs.engine.core import Array
from ...envs.engine.game import Game
from ...envs.engine.view import Actor
from ...envs.util.checks import MAX_SEED
from ..neural.learner import Learner
from ..neural.store import Store
from .collector import Tables
from .estimates import advantages
from .settings import SelfplaySettings

_RULE_SETS = 48  # a batch has one set of rules, so these take turns, a rollout each


class Experience(NamedTuple):
    """A row for each of the policy's own moves."""

    positions: Array  # their numbers in the store
    actions: Array
    log_probs: Array
    advantages: Array
    returns: Array  # (moves, players), the mover first

    def take(self, rows: Array) -> "Experience":
        return Experience(*(column.take(rows, axis=0) for column in self))


class Shard:
    """`league` is the opponent in a share of the games that have the run's own options."""

    experience: Experience

    def __init__(
        self,
        game: Game,
        games: int,
        seed: int,
        learner: Learner,
        settings: SelfplaySettings,
        payoff: Payoff,
        league: Actor | None,
    ) -> None:
        self._learner, self._settings, self._payoff = learner, settings, payoff
        self._chance, self._rollouts = np.random.default_rng(seed), 0
        self.store = Store()  # what the network read, so that it is worked out only once
        self._varied_games, usual_games = (
            int(games * settings.house_rules),
            int(games * settings.default_options),
        )
        rivalry = {"opponent": league, "opponent_share": settings.opponent_share} if league else {}
        self.own = self._deal(game, games - self._varied_games - usual_games, **rivalry)
        kept = {name: game.options[name] for name in ("players", "reward") if name in game.options}
        self._usual = [self._deal(envs.game(game.name, **kept), usual_games)] if usual_games else []
        self._varied: list[Tables] = []

    def _deal(self, game: Game, games: int, **rivalry: Any) -> Tables:
        return Tables(game, games, seed=int(self._chance.integers(MAX_SEED)), threads=1, **rivalry)

    def _next_house_rules(self) -> list[Tables]:
        if not self._varied_games:
            return []
        if len(self._varied) < _RULE_SETS:
            game = self.own.game
            rules = TRAINING_RANGE.of(game).house_rules(game, self._chance)
            self._varied.append(self._deal(envs.game(game, **rules), self._varied_games))
        return [self._varied[self._rollouts % _RULE_SETS]]

    def _judge(self, game: Game, observations: Array, masks: Array) -> tuple[Legal, Array, Array]:
        inputs = self._learner.inputs(observations, masks, game)
        self.store.add(inputs)
        return inputs.legal, *self._learner.judge(inputs)

    def play(self) -> Array:
        """Play a rollout, and estimate its advantages. Return the final scores under the run's options."""
        settings, parts, scores = self._settings, [], []
        self.store.clear()
        for tables in [self.own, *self._usual, *self._next_house_rules()]:
            first = len(self.store)
            moves = tables.play(functools.partial(self._judge, tables.game), settings.rollout)
            paid = dataclasses.replace(moves, rewards=self._payoff.paid(moves.rewards, moves.points))
            gains, returns = advantages(paid, settings.gamma, settings.gae_lambda)
            columns = moves.actions.ravel(), moves.log_probs.ravel(), gains.ravel()
            every = Experience(first + np.arange(gains.size), *columns, returns.reshape(gains.size, -1))
            parts.append(every.take(np.flatnonzero(moves.learned)))
            scores.append(moves.scores[moves.done])
        self.experience = Experience(*map(np.concatenate, zip(*parts, strict=True)))
        self._rollouts += 1
        return scores[0]
