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
    """A `UserWarning` that an agent played an illegal move, and so lost that game. The other games go on."""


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
    """Measure one agent. It plays each deal once in each seat, with the opponent in all the other seats.

    Args:
        game: A game's name, or a game from `envs.game`.
        agent: Any spec or object that `agents.load` takes, or a folder from `meadowgym train --seeds`. A
            string may start with a label for the results, as in `"mine=runs/a"`.
        opponent: The other agent, in the same forms. `None` means `"greedy"` in a multiplayer game. In Sour
            Solo, an opponent that you give plays the same deals separately, for comparison.
        games: How many games to play. `None` means 1,000. It is rounded up to a whole number of deals.
        seed: An integer of 0 or more, which seeds the deals and the agents.
        split: The split that the deals come from, `"test"`, `"validation"` or `"train"`.
        deals: A list of distinct `envs.Deal` to play. It cannot be combined with `games`, `split` or
            `positions`.
        positions: A list of positions, as dicts, at which the games begin. Each gets equally many games, so
            `games` is rounded up further.
        threads: The most threads to use. `None` means every core. With an agent that is given as an object,
            the games are played on one thread.
        ray: `"local"` to play on a private Ray instance, or the address of a Ray cluster. `None` plays in
            this process.
        pieces: The path of a folder in which finished shards are saved. The same call later resumes from
            them.
        progress: If True, show a progress bar.
        **options: The game's options, such as `players=3`.

    Returns:
        An evaluation, with the agent's `win_share`, `score` and `standing`.

    Raises:
        ValueError: An argument or spec is invalid, or `ray` or `pieces` is used with an agent that is given
            as an object. Or an agent raises an exception, or returns the wrong type or shape.
        ConnectionError: The Ray cluster cannot be reached or joined.
        ImportError: `ray` is given, and the `ray` extra is not installed.

    Warns:
        ForfeitWarning: An agent played an illegal move, and so forfeited that game.
        UntrainedWarning: The game's deck or rules lie outside an agent's training.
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
    """Rank several agents. Every pair plays the same deals, with each agent in every seat.

    In Sour Solo, each agent plays the same deals alone, and the higher score wins a deal.

    Args:
        game: A game's name, or a game from `envs.game`.
        agents: A list of two or more agents, each in a form that `evaluate` takes.
        games: How many games each pair plays, or each agent in Sour Solo. `None` means 1,000. It is rounded
            up to a whole number of deals.
        seed: An integer of 0 or more, which seeds the deals and the agents.
        split: The split that the deals come from, `"test"`, `"validation"` or `"train"`.
        deals: A list of distinct `envs.Deal` to play, as for `evaluate`.
        positions: A list of positions at which the games begin, as for `evaluate`.
        threads: The most threads to use. `None` means every core.
        ray: `"local"` or the address of a Ray cluster, as for `evaluate`.
        pieces: The path of a folder for saving and resuming, as for `evaluate`.
        progress: If True, show a progress bar.
        **options: The game's options, such as `players=3`.

    Returns:
        The results, with the agents' `ratings`, `standings` and `differences`.

    Raises:
        ValueError: There are fewer than two agents, or two have the same label. The errors of `evaluate`
            apply too.

    Warns:
        ForfeitWarning: An agent played an illegal move, and so forfeited that game.
        UntrainedWarning: The game's deck or rules lie outside an agent's training.
    """
    starts = Starts(game, options, split, seed, deals, positions)
    specs = sequence("agents", agents, "two or more agents")
    if len(specs) < 2:
        raise ValueError(f"an arena needs two or more agents, not {len(specs)}")
    return _contest(Results, specs, starts, games, Runner(threads, ray, pieces, progress))
