"""One thread's share of a run's games, some of which may have other options than the run's own."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ... import envs
from ...agents.weights.coverage import TRAINING_RANGE
from ...envs.engine.game import Game
from ...envs.engine.view import Actor
from ...envs.util.checks import MAX_SEED
from .collector import Tables, sample_actions
from .estimates import paid_advantages
from .settings import SelfplaySettings

_RULE_SETS = 48  # a batch has one set of rules, so these take turns, a rollout each


class Backend(NamedTuple):
    """The parts of a rollout that depend on the device. The defaults are the CPU's."""

    tables: Callable[..., Any] = Tables
    sample_actions: Callable[..., Any] = sample_actions
    paid_advantages: Callable[..., Any] = paid_advantages


class Shard:
    """`league` is the opponent in a share of the games that have the run's own options."""

    def __init__(
        self,
        game: Game,
        games: int,
        seed: int,
        threads: int,
        settings: SelfplaySettings,
        league: Actor | None,
        tables: Callable[..., Tables],
    ) -> None:
        self._tables = tables
        self._rng, self._threads, self._rollouts = np.random.default_rng(seed), threads, 0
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
        return self._tables(
            game, games, seed=int(self._rng.integers(MAX_SEED)), threads=self._threads, **rivalry
        )

    def next_tables(self) -> list[Tables]:
        """Those to play in the next rollout, with `own` first."""
        if self._varied_games and len(self._varied) < _RULE_SETS:
            game = self.own.game
            rules = TRAINING_RANGE.of(game).house_rules(game, self._rng)
            self._varied.append(self._deal(envs.game(game, **rules), self._varied_games))
        turn, self._rollouts = self._rollouts % _RULE_SETS, self._rollouts + 1
        return [self.own, *self._usual, *self._varied[turn : turn + 1]]
