"""Evaluate one agent, or rank several. Every agent meets the same deals in every seat."""

import itertools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ... import envs
from ...agents.loading import AgentSpec
from ...envs.util.checks import sequence
from ...envs.util.files import PathLike
from .participants import enter_all, enter_with_seeds
from .results import Evaluation, Results
from .runner import Runner
from .starts import Starts

DEFAULT_OPPONENT = "greedy"
_Found = TypeVar("_Found", bound=Results)


class ForfeitWarning(UserWarning):
    """An agent played an illegal move, and lost that game."""


def _contest(
    kind: type[_Found], specs: Sequence[AgentSpec], starts: Starts, games: int | None, runner: Runner
) -> _Found:
    game = starts.game
    # At a table of three or more, an arena has each agent of a pair take the lone seat for half the games.
    both_ways = kind is Results and game.players > 2
    games_a_deal = game.players * (1 + both_ways)
    lanes = starts.lanes(games, games_a_deal)
    participants = enter_all(specs, game, starts.seed, enter_with_seeds)
    most = max(participants, key=lambda participant: len(participant.runs))
    if len(most.runs) > len(lanes):
        raise ValueError(
            f"{most.name} has {len(most.runs)} training seeds, and each needs a deal: "
            f"play at least {len(most.runs) * games_a_deal} games, not {games or len(lanes) * games_a_deal}"
        )
    if game.players == 1:
        matches = [starts.match(participant, None, lanes) for participant in participants]
    else:
        pairs = (itertools.permutations if both_ways else itertools.combinations)(participants, 2)
        matches = [starts.match(one, other, lanes) for one, other in pairs]
    results = kind(participants, matches, runner.run(matches))
    for line in results._forfeit_lines():
        warnings.warn(line, ForfeitWarning, stacklevel=3)
    return results


def evaluate(
    game: str | envs.Game,
    agent: AgentSpec,
    opponent: AgentSpec = None,
    *,
    games: int | None = None,
    seed: int = 0,
    split: str = "test",
    deals: Iterable[envs.Deal] | None = None,
    positions: Iterable[Mapping[str, Any]] | None = None,
    threads: int | None = None,
    ray: str | None = None,
    pieces: PathLike | None = None,
    progress: bool = False,
    **options: Any,
) -> Evaluation:
    """Play `agent` in each seat in turn, with `opponent` (`greedy` by default) in all the others.

    Agents are whatever `agents.load` takes, or a folder from `train --seeds`, whose intervals include the
    spread between its seeds. In Sour Solo, an opponent plays the same deals for comparison.
    `games`, 1,000 by default, is rounded up to a whole number of deals. A list of `deals` is played in place
    of a split's. With `positions`, the games begin there, equally often at each, with new draws each time.
    Finished pieces are saved in the folder `pieces`, from which a later call resumes. `ray` is "local" or a
    cluster's address. Other keywords are game options.
    An illegal move forfeits its game. If an agent fails in any other way, this raises `ValueError`.
    """
    starts = Starts(game, options, split, seed, deals, positions)
    if opponent is None and starts.game.players > 1:
        opponent = DEFAULT_OPPONENT
    specs = [agent] if opponent is None else [agent, opponent]
    return _contest(Evaluation, specs, starts, games, Runner(threads, ray, pieces, progress))


def arena(
    game: str | envs.Game,
    agents: Sequence[AgentSpec],
    *,
    games: int | None = None,
    seed: int = 0,
    split: str = "test",
    deals: Iterable[envs.Deal] | None = None,
    positions: Iterable[Mapping[str, Any]] | None = None,
    threads: int | None = None,
    ray: str | None = None,
    pieces: PathLike | None = None,
    progress: bool = False,
    **options: Any,
) -> Results:
    """Play `games` games between each pair of agents, or with each agent in Sour Solo, and rate them.

    A spec may have a label, as in "mine=runs/a". The other arguments are those of `evaluate`.
    """
    starts = Starts(game, options, split, seed, deals, positions)
    specs = sequence("agents", agents, "two or more agents")
    if len(specs) < 2:
        raise ValueError(f"an arena needs two or more agents, not {len(specs)}")
    return _contest(Results, specs, starts, games, Runner(threads, ray, pieces, progress))
