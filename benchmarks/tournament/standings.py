"""What an evaluation or an arena found. Intervals are over deals, and over any training seeds."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ... import __version__
from ...agents.llm.transcripts import Usage
from ...envs.engine.core import NOBODY, Array
from ...envs.util.checks import one_of
from ..statistics.intervals import Estimate, mean_of, share_gap_of, share_of
from ..statistics.ratings import Duel, estimate_of, resampled, without_each_seed
from ..statistics.seeds import over_seeds, widened
from .dialogues import usage_in
from .matches import AGENT, Match, Played
from .participants import Participant


@dataclass(frozen=True)
class Standing:
    """One agent's statistics, averaged over all the seats that it held.

    Attributes:
        win_share: An estimate of its win share, from 0 to 1. Tied winners split a win, as do all the seats of
            a truncated multiplayer game. In Sour Solo, it is the share of games that reach the target.
        score: An estimate of its mean final score, in points.
        awards: In Sour Solo, a dict from `"bronze"`, `"silver"` and `"gold"` to an estimate of the share of
            games that earn at least that award. It is empty in the other games.
        usage: A language model's usage, or `None` for any other agent.
    """

    name: str
    seed: int
    clairvoyant: bool
    games: int
    deals: int
    win_share: Estimate
    score: Estimate
    awards: dict[str, Estimate]  # how often it earned at least each award, in a game that has them
    seconds_per_move: float  # CPU time, without compilation. For a language model, the wait for its answers
    truncations: int
    forfeits: int
    weights: str = ""  # those that it played with: a file's path, or "shipped:" and a name
    digest: str = ""  # of those weights, and of the user's own code and files
    usage: Usage | None = None  # of a language model


@dataclass(frozen=True)
class Difference:
    """How far one agent is ahead of another, from paired differences on the same deals.

    Attributes:
        agent: The first agent's name.
        other: The second agent's name.
        deals: How many deals were compared.
        win_share: An estimate of the first agent's win share minus the second's, from -1 to 1.
        score: An estimate of the first agent's mean score minus the second's, in points.
    """

    agent: str
    other: str
    deals: int
    win_share: Estimate
    score: Estimate


@dataclass(frozen=True)
class Forfeit:
    game: int  # its number, for `Results.record`
    agent: str
    reason: str


class Part(NamedTuple):
    """One side of one match."""

    match: Match
    played: Played
    side: int

    @property
    def seats(self) -> Array:
        """(seatings, players), bool: the seats that this side held."""
        return np.asarray(self.match.seatings == self.side)

    def by_deal(self, values: Array) -> Array:
        """This side's mean on each deal, from an array of (deals, seatings, players)."""
        return np.asarray(values[:, self.seats].mean(axis=1))

    @property
    def scores(self) -> Array:
        return self.by_deal(self.played.scores)

    @property
    def shares(self) -> Array:
        return self.by_deal(self.played.shares)

    def reached(self, points: int) -> Array:
        completed = ~self.played.truncated & (self.played.forfeiters == NOBODY)
        return self.by_deal((self.played.scores >= points) & completed[..., None])

    @property
    def forfeits(self) -> int:
        forfeited = self.played.forfeiters[..., None] == np.arange(self.match.game.players)
        return int(forfeited[:, self.seats].sum())


def _shared(arrays: Sequence[Array]) -> Array:
    """The arrays as rows, over the deals that all of them have."""
    deals = min(map(len, arrays))
    return np.array([array[:deals] for array in arrays])


def _pooled(arrays: Sequence[Array]) -> Array:
    return np.asarray(_shared(arrays).mean(axis=0))


def _seed_counts(participants: Iterable[Participant]) -> list[int]:
    """The distinct numbers of training seeds, among the agents that have several."""
    return sorted({len(participant.runs) for participant in participants} - {0, 1})


def standing(parts: Sequence[Part]) -> Standing:
    """An agent's figures over these parts, which are all its own."""
    participant = parts[0].match.participants[parts[0].side]
    seeds = _seed_counts(each for part in parts for each in part.match.participants)  # an opponent's too
    scores = _pooled([part.scores for part in parts])
    awards = {
        award: over_seeds(share_of, _pooled([part.reached(points) for part in parts]), seeds)
        for award, points in parts[0].match.game.awards.items()
    }
    seconds = sum(part.played.seconds[:, part.side].sum() for part in parts)
    decisions = sum(part.played.decisions[:, part.side].sum() for part in parts)
    return Standing(
        name=participant.name,
        seed=participant.seed,
        clairvoyant=participant.clairvoyant,
        games=sum(part.match.games for part in parts),
        deals=len(scores),
        win_share=over_seeds(share_of, _pooled([part.shares for part in parts]), seeds),
        score=over_seeds(mean_of, scores, seeds),
        awards=awards,
        seconds_per_move=float(seconds / max(decisions, 1)),
        truncations=sum(int(part.played.truncated.sum()) for part in parts),
        forfeits=sum(part.forfeits for part in parts),
        weights=participant.weights,
        digest=participant.digest,
        usage=usage_in(parts),
    )


class Figures:
    """The games of some matches, and the figures drawn from them."""

    def __init__(
        self, participants: Sequence[Participant], matches: Sequence[Match], played: Sequence[Played]
    ) -> None:
        self.game = matches[0].game
        self.games = sum(match.games for match in matches)
        self._participants = {participant.name: participant for participant in participants}
        self._matches = list(zip(matches, played, strict=True))

    def _parts(self, name: str, against: str | None = None) -> list[Part]:
        """An agent's side of each match, or of those that compare it with another agent."""
        return [
            Part(match, played, side)
            for match, played in self._matches
            for side, participant in enumerate(match.participants)
            if participant.name == name
            and (against is None or match.opponent is None or match.participants[1 - side].name == against)
        ]

    @property
    def stamp(self) -> dict[str, Any]:
        """What somebody else needs to get the same figures."""
        match = self._matches[0][0]
        return {
            "meadowgym": __version__,
            "env": self.game.env_id,
            "options": self.game.options,
            "split": match.split,
            "seed": match.seed,
            "deals": max(len(match.lanes) for match, _ in self._matches),
            "games": self.games,
            "clairvoyant": any(participant.clairvoyant for participant in self._participants.values()),
            **match.listing,
        }

    @property
    def training_seeds(self) -> dict[str, int]:
        """How many each folder from `train --seeds` has, by its name."""
        return {name: len(each.runs) for name, each in self._participants.items() if each.runs}

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """Each agent's figures by its name, in the order given."""
        return {name: standing(self._parts(name)) for name in self._participants}

    @cached_property
    def differences(self) -> list[Difference]:
        """One for each pair of agents."""
        return self._differences(itertools.combinations(self._participants, 2))

    def _differences(self, pairs: Iterable[tuple[str, str]]) -> list[Difference]:
        differences = []
        for name, other in pairs:
            sides = self._parts(name, other), self._parts(other, name)
            if sides[0]:
                shares = np.subtract(*_shared([_pooled([part.shares for part in parts]) for parts in sides]))
                scores = np.subtract(*_shared([_pooled([part.scores for part in parts]) for parts in sides]))
                seeds = _seed_counts(self._participants[each] for each in (name, other))
                gaps = over_seeds(share_gap_of, shares, seeds), over_seeds(mean_of, scores, seeds)
                differences.append(Difference(name, other, len(scores), *gaps))
        return differences

    def _duels(self) -> Iterator[Duel]:
        names = list(self._participants)
        if self.game.players == 1:  # the higher score on a deal wins it
            scores = [self._parts(name)[0].scores for name in names]
            for one, other in itertools.combinations(range(len(names)), 2):
                lead = np.subtract(*_shared([scores[one], scores[other]]))
                yield Duel(one, other, 1, (np.sign(lead) + 1) / 2)
            return
        for match, played in self._matches:
            one, other = (names.index(participant.name) for participant in match.participants)
            yield Duel(one, other, self.game.players - 1, Part(match, played, AGENT).shares)

    @cached_property
    def head_to_head(self) -> dict[str, dict[str, Estimate]]:
        """`[agent][other]`: its win share against a table of the other. Alone, how often it scored more."""
        names = list(self._participants)
        shares: dict[str, dict[str, Estimate]] = {name: {} for name in names}
        for duel in self._duels():
            name, other = names[duel.agent], names[duel.opponent]
            seeds = _seed_counts(self._participants[each] for each in (name, other))
            shares[name][other] = over_seeds(share_of, duel.shares, seeds)
            if duel.rivals == 1:
                shares[other][name] = over_seeds(share_of, 1 - duel.shares, seeds)
        return shares

    @cached_property
    def _resampled(self) -> dict[str, Array]:
        names = list(self._participants)
        return (
            dict(zip(names, resampled(list(self._duels()), len(names)).T, strict=True)) if names[1:] else {}
        )

    @cached_property
    def _jackknives(self) -> list[dict[str, Array]]:
        """The ratings without each training seed. All are fitted together, so any agent's seeds move all."""
        names, duels = list(self._participants), list(self._duels())
        return [
            dict(zip(names, without_each_seed(duels, len(names), seeds).T, strict=True))
            for seeds in _seed_counts(self._participants.values())
        ]

    def _from_ratings(self, figure: Callable[[dict[str, Array]], Array]) -> Estimate:
        return widened(estimate_of(figure(self._resampled)), map(figure, self._jackknives))

    @cached_property
    def ratings(self) -> dict[str, Estimate]:
        """Bradley-Terry ratings on the Elo scale, which average 0. A lone agent has none."""
        return {name: self._from_ratings(itemgetter(name)) for name in self._resampled}

    def lead(self, agent: str, other: str) -> Estimate:
        """Estimate the gap between two agents' ratings.

        To tell whether two agents differ, use this interval, and not the overlap of the ratings' own
        intervals.

        Args:
            agent: One agent's name.
            other: Another agent's name.

        Returns:
            An estimate of the rating of `agent` minus that of `other`, in Elo points.

        Raises:
            ValueError: A name is not in `ratings`.
        """
        one, two = (one_of("agent", name, list(self._resampled)) for name in (agent, other))
        return self._from_ratings(lambda ratings: ratings[one] - ratings[two])

    @cached_property
    def forfeits(self) -> list[Forfeit]:
        forfeits, first = [], 0
        for match, played in self._matches:
            seatings, seats = match.seatings, played.forfeiters.ravel()
            for game, reason in zip(np.flatnonzero(seats != NOBODY).tolist(), played.reasons, strict=True):
                side = seatings[game % len(seatings), seats[game]]
                forfeits.append(Forfeit(first + game, match.participants[side].name, str(reason)))
            first += match.games
        return forfeits
