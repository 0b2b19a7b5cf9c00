"""The main experiments on decks that are drawn from the family of `cards="random"`."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ... import envs
from ...envs.dreadful_meadows.state import AWARDS, RANDOM_DECK, WORTHS
from .plan import FEWEST_RANDOM_DECK_ROUNDS, RANDOM_DECK_ROUNDS
from .rankings import Ranking, hardest, strongest, weakest
from .sampler import SPLIT, Sample, Sampler
from .wording import HOW_OFTEN, TOO_CLOSE, in_words

Rank: TypeAlias = Callable[[Sample], Ranking]
_LEVELS = (("greedy", "bronze", 0.5, "win"), ("value", "gold", 0.9, "earn Gold"))


class Shape(NamedTuple):
    """What the owner of a deck can count."""

    copies: list[int]  # of each worth
    sizes: list[float]  # the mean pieces of Candy on a card of each worth
    size: float  # on any card
    kinds: float
    trees: float  # Tree Candy's share of the pieces

    @classmethod
    def of(cls, deck: list[list[int]]) -> "Shape":
        worths, recipes = np.array(deck)[:, 0], np.array(deck)[:, 1:]
        pieces, masks = recipes.sum(axis=1), [worths == worth for worth in WORTHS]
        return cls(
            [int(mask.sum()) for mask in masks],
            [float(pieces[mask].mean()) for mask in masks],
            float(pieces.mean()),
            float(np.count_nonzero(recipes, axis=1).mean()),
            float(recipes[:, -1].sum() / max(pieces.sum(), 1)),
        )


class Family:
    """Deck N is that of test deal N with `cards="random"`. Each agent has a sample on each deck."""

    def __init__(self, sampler: Sampler) -> None:
        source = envs.game(sampler.game, cards=RANDOM_DECK)
        deals = [envs.Deal(SPLIT, sampler.seed, lane) for lane in range(sampler.plan.decks)]
        decks = [source.deck_of(deal) for deal in deals]  # type: ignore[attr-defined]
        self.shapes = list(map(Shape.of, decks))
        self.samples: dict[str, list[Sample]] = {}
        for agent, rounds in RANDOM_DECK_ROUNDS.items():
            enough = sampler.plan.rounds(rounds, FEWEST_RANDOM_DECK_ROUNDS)
            matches = [sampler.match(agent, enough, cards=deck) for deck in decks]
            self.samples[agent] = sampler.play(f"Random decks, {agent}", matches)

    def __len__(self) -> int:
        return len(self.shapes)

    @property
    def decks_text(self) -> str:
        return f"{len(self):,} random deck{'s' * (len(self) != 1)}"

    def source(self, agent: str) -> str:
        return f"{self.samples[agent][0].match.games:,} games a deck"

    def leaders(self, rank: Rank, agent: str) -> Counter[str]:
        """On how many decks each name comes first, clear of all others."""
        return Counter(found.leader for found in map(rank, self.samples[agent]) if not found.rivals)

    def refuted(self, rank: Rank, agent: str, name: str) -> int:
        """On how many decks another is shown to come before this name."""
        return sum(name not in (found.leader, *found.rivals) for found in map(rank, self.samples[agent]))

    def support(self, rank: Rank, sample: Sample, agent: str) -> str:
        """A sentence on how widely a sample's leader leads, if it has one."""
        found = rank(sample)
        if found.rivals or not len(self) or agent not in self.samples:
            return ""
        held, failed = self.leaders(rank, agent)[found.leader], self.refuted(rank, agent, found.leader)
        return (
            f" Of {self.decks_text}, {found.leader} is the {found.title} on {held:,}, is not on {failed:,}, "
            f"and it is {TOO_CLOSE} on {len(self) - held - failed:,} ({self.source(agent)})."
        )

    def in_short(self, rank: Rank, agent: str) -> str:
        title, leaders = rank(self.samples[agent][0]).title, self.leaders(rank, agent)
        counts = [f"{name} on {count:,}" for name, count in leaders.most_common()]
        counts += [f"{TOO_CLOSE} on {left:,}"] if (left := len(self) - leaders.total()) else []
        return f"of {self.decks_text}, the {title} is {in_words(counts)}"

    def constants(self) -> Iterator[str]:
        """Each main finding, with the share of decks on which it holds."""
        if not len(self):
            return
        for agent in self.samples:
            for rank in (hardest, strongest, weakest):
                yield f"For {agent}, {self.in_short(rank, agent)} ({self.source(agent)})."
        for agent, award, how_often, verb in _LEVELS:
            count = sum(sample.earns(AWARDS[award], how_often) for sample in self.samples[agent])
            yield (
                f"On {count:,} of {self.decks_text}, {agent} is shown to {verb} {HOW_OFTEN[how_often]} "
                f"({self.source(agent)})."
            )
