"""Search deals with their future in sight. A search is a match, so it is cut into shards like any other."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from ... import envs
from ...agents import Agent
from ...agents.value.agent import Value
from ...agents.value.beam import beam_bytes
from ...agents.value.planner import DEFAULT_WIDTH, MAX_WIDTH, Planner
from ...envs.util.checks import machine_memory, whole_number
from ...envs.util.files import PathLike
from ..tournament.matches import Match
from ..tournament.participants import Participant, enter
from ..tournament.runner import Runner
from ..tournament.starts import Starts
from .results import Solutions

DEFAULT_GAMES = 10
_FEWEST_SHARDS = 64  # where there are so many deals
_WIDTH_A_SHARD = 2000  # summed over its deals: about a second
_DEALS_A_SHARD = 50  # at most. With a target, most of them need no search


@dataclass(frozen=True, kw_only=True)
class _Searcher(Participant):
    value: Participant
    width: int
    stops_at_a_win: bool

    def agent(self, game: envs.Game, first_lane: int = 0) -> Agent:
        return Planner(cast(Value, self.value.agent(game)), self.width, self.stops_at_a_win)


def _searching(match: Match, width: int, stops_at_a_win: bool) -> Match:
    """A match of `value`, with the search in its place."""
    value, settings = match.agent, f"width={width}" + ",target" * stops_at_a_win
    searcher = _Searcher(
        name=f"solve:{settings}",
        spec=value.spec,
        seed=value.seed,
        clairvoyant=True,
        digest=hashlib.sha256(f"{value.digest},{settings}".encode()).hexdigest()[:16],  # it names the pieces
        loaded=None,
        weights=value.weights,
        value=value,
        width=width,
        stops_at_a_win=stops_at_a_win,
    )
    deals = min(len(match.lanes) // _FEWEST_SHARDS, _DEALS_A_SHARD)
    if not stops_at_a_win:
        deals = min(deals, _WIDTH_A_SHARD // width)
    return replace(match, agent=searcher, shard_deals=max(deals, 1))


def solved(match: Match, width: int, stops_at_a_win: bool, runner: Runner, title: str) -> Solutions:
    """Play a match of `value`, and search its deals."""
    search = _searching(match, width, stops_at_a_win)
    with runner.connected():
        (by_value,) = runner.run([match])
        (best,) = runner.run([search], title)
    return Solutions(search, best, match, by_value, width, stops_at_a_win)


def _refuse_too_wide(game: envs.Game, width: int, at_once: int) -> None:
    needed, memory = at_once * beam_bytes(game, width), machine_memory()
    if memory is not None and needed > memory:
        raise ValueError(
            f"a width of {width:,} on {at_once} thread{'s' * (at_once > 1)} needs {needed / 2**30:.1f} GiB, "
            f"and this machine has {memory / 2**30:.1f} GiB: lower the width or the threads"
        )


def solve(
    game: str | envs.Game,
    *,
    games: int | None = None,
    seed: int = 0,
    split: str = "test",
    deals: Iterable[envs.Deal] | None = None,
    positions: Iterable[Mapping[str, Any]] | None = None,
    width: int = DEFAULT_WIDTH,
    target: int | None = None,
    weights: PathLike | None = None,
    threads: int | None = None,
    ray: str | None = None,
    pieces: PathLike | None = None,
    progress: bool = False,
    **options: Any,
) -> Solutions:
    """Search deals of Sour Solo for their highest score, with the hidden order of all draws in view.

    It is a beam search that starts from the game that the agent `value` plays. Each score is a lower bound on
    what the deal allows.

    Args:
        game: `"sour_solo"`, or that game from `envs.game`.
        games: How many deals to search. `None` means 10.
        seed: An integer of 0 or more, which seeds the deals.
        split: The split that the deals come from, `"test"`, `"validation"` or `"train"`.
        deals: A list of distinct `envs.Deal` to search, as for `evaluate`.
        positions: A list of positions at which the games begin, as for `evaluate`.
        width: How many new positions to try in each turn, from 1 to 1,000,000. Time and memory are
            proportional to it.
        target: The score that wins, in points. If you give it, the search of a deal ends at its first win.
        weights: The path of a `td` run or its weights file, to guide the search. `None` means the shipped
            weights.
        threads: The most threads to use. `None` means every core.
        ray: `"local"` or the address of a Ray cluster, as for `evaluate`.
        pieces: The path of a folder for saving and resuming, as for `evaluate`.
        progress: If True, show a progress bar.
        **options: The game's options, such as `sour="leaf"`.

    Returns:
        The solutions, with each deal's best score and the record that proves it.

    Raises:
        ValueError: The game is multiplayer, an argument is invalid, or the search would need more memory than
            the machine has.
    """
    starts = Starts(game, options | {"target": target}, split, seed, deals, positions)
    rules, width = starts.game, whole_number("width", width, 1, MAX_WIDTH)
    if rules.players > 1:
        raise ValueError(
            f"solve needs a game for one, and {rules.name} has {rules.players} players: "
            "the best score at a table depends on how the others play"
        )
    lanes = starts.lanes(DEFAULT_GAMES if games is None and deals is None else games, 1)
    runner = Runner(threads, ray, pieces, progress)
    if ray in (None, "local"):  # a cluster's machines have their own memory
        _refuse_too_wide(rules, width, min(runner.threads, len(lanes)))
    spec = "value" if weights is None else f"value:weights={os.fspath(weights)}"
    match = starts.match(enter(spec, rules, starts.seed, "value"), None, lanes)
    return solved(match, width, target is not None, runner, "Searching")
