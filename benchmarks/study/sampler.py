"""Play the samples that the study's questions ask for."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ... import envs
from ...envs.dreadful_meadows.state import CONFECTIONERS
from ...envs.engine.core import Array
from ...envs.util.checks import MAX_SEED
from ..comparison.compare import compared, variations
from ..comparison.results import Comparison
from ..solving.results import Solutions
from ..solving.search import solved
from ..statistics.intervals import ALPHA, Estimate, around, share_of
from ..tournament.matches import AGENT, Match, Played
from ..tournament.participants import Participant, enter
from ..tournament.runner import Runner
from ..tournament.standings import Part, Standing, standing
from .plan import FAST, SEARCHERS, SLOW, Plan

SPLIT = "test"
PAIRINGS = CONFECTIONERS**2
_LANES_A_SCAN = 4096


def balanced_lanes(game: envs.Game, seed: int, rounds: int) -> list[int]:
    """The first `rounds` lanes that deal each pairing, a round at a time, by Confectioner and then Sour side.

    A smaller sample is thus the start of a larger one, so all agents and decks share their deals.
    """
    found: list[list[int]] = [[] for _ in range(PAIRINGS)]
    for first in itertools.count(0, _LANES_A_SCAN):
        lanes = range(first, first + _LANES_A_SCAN)
        dealt = envs.States(game, [envs.Deal(SPLIT, seed, lane) for lane in lanes], threads=1)._records
        pairings = dealt["meadows"]["confectioner"][:, 0] * CONFECTIONERS + dealt["sour"]
        for lane, pairing in zip(lanes, pairings.tolist(), strict=True):
            found[pairing].append(lane)
        if min(map(len, found)) >= rounds:
            break
    return [lanes[turn] for turn in range(rounds) for lanes in found]


def mean_by_pairing(values: Array, alpha: float = ALPHA) -> Estimate:
    """The mean of an array with a row a round. Each pairing is sampled apart, so rounds are the unit."""
    cells = values.reshape(len(values), -1)
    variance = cells.var(axis=0, ddof=1).mean() / cells.size
    return around(cells.mean(), variance, cells.size - cells.shape[1], alpha)


@dataclass(frozen=True)
class Sample:
    """One agent's games of Sour Solo, in whole rounds."""

    match: Match
    played: Played

    @property
    def agent(self) -> str:
        return self.match.agent.name

    @property
    def deck(self) -> str:
        return deck_name(self.match.game)

    @property
    def source(self) -> str:
        """What a finding rests on."""
        return f"{self.agent}, {self.deck} deck, {self.match.games:,} games"

    @property
    def labels(self) -> dict[str, Any]:
        return {"deck": self.deck, "agent": self.agent}

    @cached_property
    def scores(self) -> Array:
        """(rounds, Confectioner, Sour side)"""
        return self.played.scores.reshape(-1, CONFECTIONERS, CONFECTIONERS).astype(float)

    @cached_property
    def score(self) -> Estimate:
        return mean_by_pairing(self.scores)

    @cached_property
    def standing(self) -> Standing:
        return standing([Part(self.match, self.played, AGENT)])

    def cell(self, own: int, sour: int) -> Array:
        """The scores of one pairing."""
        return self.scores[:, own, sour]

    def rate(self, points: int) -> Estimate:
        """How often the agent scored at least this much."""
        return share_of(self.scores.ravel() >= points)

    def earns(self, points: int, how_often: float) -> bool:
        """Whether the whole interval of the rate of scoring this much lies above `how_often`."""
        return self.rate(points).low > how_often


def deck_name(game: envs.Game) -> str:
    cards = game.options["cards"]
    return cards if isinstance(cards, str) else "custom"


class Sampler:
    def __init__(self, game: envs.Game, plan: Plan, seed: int, weights: str | None, runner: Runner) -> None:
        self.game, self.plan, self.seed = game, plan, seed
        self.games = 0
        self.seconds = 0.0  # that the agents spent thinking
        self.weights, self._runner = weights, runner

    def participant(self, agent: str, game: envs.Game, simulations: int | None = None) -> Participant:
        budget = simulations or self.plan.simulations
        options = [f"simulations={budget}"] if budget and agent in SEARCHERS else []
        name = f"{agent}:{options[0]}" if options else agent
        tuned = agent in ("value", "champion", "clairvoyant") and game.env_id == self.game.env_id
        if self.weights and tuned and game.options["cards"] == self.game.options["cards"]:
            options.append(f"weights={self.weights}")
        return enter(f"{agent}:{','.join(options)}" if options else agent, game, self.seed, name)

    def match(self, agent: str, rounds: int, simulations: int | None = None, **options: Any) -> Match:
        """Rounds of Sour Solo. `options` change the study's game."""
        game = envs.game(self.game, **options)
        lanes = balanced_lanes(game, self.seed, rounds)
        shard = SLOW if agent in SEARCHERS else FAST
        return Match(game, self.participant(agent, game, simulations), None, SPLIT, self.seed, lanes, shard)

    def reseeded(self, match: Match, step: int) -> Match:
        """The same deals, with other chance for the agent."""
        return replace(match, agent=match.agent.reseeded((self.seed + step) % (MAX_SEED + 1)))

    def play(self, title: str, matches: Sequence[Match]) -> list[Sample]:
        return self._counted(list(map(Sample, matches, self._runner.run(matches, title))))

    def compare(self, agent: str, rounds: int, option: str, values: Sequence[Any]) -> Comparison:
        _, games = variations(self.game, {option: values})
        lanes = range(rounds * PAIRINGS)
        matches = {
            label: Match(game, self.participant(agent, game), None, SPLIT, self.seed, lanes, FAST)
            for label, game in games.items()
        }
        found = compared(option, matches, self._runner, f"Each {option}")
        self._counted([Sample(part.match, part.played) for part in found._parts.values()])
        return found

    def solve(self, title: str, match: Match, width: int, stops_at_a_win: bool) -> Solutions:
        """Search the deals of a match of `value`, with their future in sight."""
        found = solved(match, width, stops_at_a_win, self._runner, title)
        self.games, self.seconds = self.games + found.games, self.seconds + found.seconds
        return found

    def _counted(self, samples: list[Sample]) -> list[Sample]:
        for sample in samples:
            if len(sample.played.reasons):  # a forfeit's score would poison every mean
                raise ValueError(f"{sample.agent} failed in the study: {sample.played.reasons[0]}")
            self.games += sample.match.games
            self.seconds += float(sample.played.seconds.sum())
        return samples
