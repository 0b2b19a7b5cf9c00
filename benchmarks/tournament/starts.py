"""Where the games of an evaluation or an arena begin: a split's deals, a list of deals, or positions."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ... import envs
from ...envs.engine.deals import SPLITS, Deal, deal_numbers
from ...envs.positions.format import starts_from
from ...envs.util.checks import MAX_GAMES, one_of, seed_number, whole_number
from .matches import Match
from .participants import Participant

DEFAULT_GAMES = 1000


def _checked_deals(deals: object) -> list[Deal]:
    if isinstance(deals, Deal | str) or not isinstance(deals, Iterable):
        raise ValueError(f"deals must be a list of deals, not {deals!r:.60}")
    checked = [Deal(SPLITS[split], *numbers) for split, *numbers in map(deal_numbers, deals)]
    whole_number("the number of deals", len(checked), 1, MAX_GAMES)
    commonest, copies = Counter(checked).most_common(1)[0]
    if copies > 1:
        raise ValueError(f"deals lists {commonest} {copies} times, which would make the intervals too narrow")
    return checked


class Starts:
    """The game, and what its matches are played from. Making one checks all of it."""

    def __init__(
        self,
        game: str | envs.Game,
        options: Mapping[str, Any],
        split: str,
        seed: int,
        deals: Iterable[Deal] | None,
        positions: Iterable[Mapping[str, Any]] | None,
    ) -> None:
        self.seed, self._split = seed_number(seed), one_of("split", split, SPLITS)
        self._deals, self._positions = None, None
        if deals is not None:
            if positions is not None or split != "test":
                raise ValueError(
                    "a list of deals names its own split and openings, so give neither beside it"
                )
            self._deals = _checked_deals(deals)
            self._split = "+".join(name for name in SPLITS if any(deal.split == name for deal in self._deals))
        if positions is None:
            self.game = envs.game(game, **options)
        else:
            parsed = starts_from(positions, game, **options)
            self.game, self._positions = parsed.game, list(map(parsed.position, range(len(parsed))))

    def lanes(self, games: int | None, games_a_deal: int) -> range:
        """Enough for `games`. Each position gets equally many."""
        if self._deals is not None:
            if games is not None:
                raise ValueError("a list of deals fixes the number of games, so give no games beside it")
            return range(len(self._deals))
        games = whole_number("games", DEFAULT_GAMES if games is None else games, 1, MAX_GAMES)
        a_round = len(self._positions) if self._positions else 1
        return range(a_round * -(-games // (games_a_deal * a_round)))

    def match(self, agent: Participant, opponent: Participant | None, lanes: range) -> Match:
        match = Match(self.game, agent, opponent, self._split, self.seed, lanes, named=self._deals)
        if self._positions is None:
            return match
        count = len(self._positions)
        return replace(match, positions=self._positions * (len(lanes) // count), position_count=count)
