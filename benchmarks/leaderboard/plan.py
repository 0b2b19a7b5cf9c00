"""Fix each pair's number of games from a pilot, before any test deal is played."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ...envs import Game
from ..statistics.ratings import games_to_tell
from ..tournament.matches import Match
from ..tournament.participants import Participant
from ..tournament.results import Results
from ..tournament.runner import Runner
from .tables import HEADLINE, QUICK_MOVE, SEARCHERS

Pair: TypeAlias = tuple[str, str]  # the first holds one seat, and the second all the others

GAP = 30  # Elo, the least that is to be told apart
BUDGET = 2 * 3600  # CPU seconds at size 1, the pilots included
_PILOT_SHARE = 0.15  # with the matches at equal time
_PILOT_QUICK, _PILOT_SLOW = 200, 16  # games of a pair, at size 1
_PILOT_RIVALS = ("medium", "value")  # of each searcher
_NEAR = 2  # places apart in the pilot's order
_LEAST_URGENCY = 0.05  # pairs that are far apart still tie the ratings together
_HEADLINE_URGENCY = 8  # with an equal share of the time, that pair would get too few games to settle anything
_FEWEST_DEALS = 2
# A shard's size is fixed, so that a run with more games finds an earlier one's pieces. The policy's search
# costs several times more in small batches, while the champion's games are too slow for large ones.
_SHARD_DEALS, _CHAMPION_SHARD_DEALS = 64, 4


class Need(NamedTuple):
    pair: Pair
    deals: int  # that tell `GAP` apart
    seconds: float  # that they take
    urgency: float  # the share of them that the pair's own gap needs, or more for the headline


def matches_for(
    game: Game, entrants: Mapping[str, Participant], deals: Mapping[Pair, int], split: str, seed: int
) -> list[Match]:
    """A lone player plays once, for all of its pairs."""

    def match(one: str, other: str | None, count: int) -> Match:
        shard_deals = _CHAMPION_SHARD_DEALS if one == HEADLINE[0] else _SHARD_DEALS
        return Match(
            game, entrants[one], entrants[other] if other else None, split, seed, range(count), shard_deals
        )

    if game.players > 1:
        return [match(one, other, count) for (one, other), count in deals.items()]
    return [
        match(name, None, max(count for pair, count in deals.items() if name in pair)) for name in entrants
    ]


def _move_seconds(name: str) -> float:
    return SEARCHERS.get(name, QUICK_MOVE)


def _seated(pair: Sequence[str]) -> Pair:
    """The slower agent takes the lone seat, where it costs least."""
    one, other = sorted(pair, key=_move_seconds, reverse=True)
    return one, other


def _quick_pairs(names: Sequence[str]) -> list[Pair]:
    return list(itertools.combinations([name for name in names if name not in SEARCHERS], 2))


def pilot(
    game: Game, entrants: Mapping[str, Participant], size: float, seed: int, runner: Runner
) -> list[Need]:
    """The pairs that are worth playing, by a few games on the validation split."""
    games = dict.fromkeys(_quick_pairs(list(entrants)), _PILOT_QUICK)
    games |= dict.fromkeys(itertools.product(SEARCHERS, _PILOT_RIVALS), _PILOT_SLOW)
    scale = math.sqrt(size) / game.players
    deals = {pair: max(round(count * scale), _FEWEST_DEALS) for pair, count in games.items()}
    matches = matches_for(game, entrants, deals, "validation", seed)
    played = runner.run(matches, "Pilot")
    found = Results(list(entrants.values()), matches, played)

    order = sorted(entrants, key=lambda name: -found.ratings[name].mean)
    near = [(one, other) for place, one in enumerate(order) for other in order[place + 1 :][:_NEAR]]
    moves = float(np.mean([each.lengths.mean() for each in played])) / game.players  # of one seat
    rivals, needs = max(game.players - 1, 1), []
    full = math.ceil(games_to_tell(GAP, rivals) / game.players)
    pairs = {frozenset(pair): pair for pair in [*near, *_quick_pairs(order), HEADLINE]}
    for ahead, behind in pairs.values():
        one, other = _seated((ahead, behind))
        seconds = full * game.players * moves * (_move_seconds(one) + rivals * _move_seconds(other))
        urgency = max((GAP / max(found.lead(ahead, behind).low, GAP)) ** 2, _LEAST_URGENCY)
        needs.append(
            Need((one, other), full, seconds, _HEADLINE_URGENCY if (one, other) == HEADLINE else urgency)
        )
    return needs


def share_out(tables: Sequence[Sequence[Need]], size: float) -> list[dict[Pair, int]]:
    """Each pair's deals. Cheap pairs get all that they need, and the others split the rest by urgency."""
    left = BUDGET * size * (1 - _PILOT_SHARE)
    waiting = sorted(itertools.chain(*tables), key=lambda need: need.seconds / need.urgency, reverse=True)
    while waiting:
        allowance = left / sum(need.urgency for need in waiting)
        if waiting[-1].seconds > allowance * waiting[-1].urgency:
            break
        left -= waiting.pop().seconds

    def deals(need: Need) -> int:
        share = min(allowance * need.urgency / need.seconds, 1) if waiting else 1
        return max(round(need.deals * share), _FEWEST_DEALS)

    return [{need.pair: deals(need) for need in needs} for needs in tables]
