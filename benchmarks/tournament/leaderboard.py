"""The built-in agents' leaderboard, for every game and player count, as a page of Markdown."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ... import __version__, envs
from ..statistics.tables import duration, markdown
from .matches import AGENT, Match, Played
from .participants import Participant, enter, enter_all
from .results import Results
from .runner import Runner, checked_size
from .standings import Part, standing

AGENTS = ("random", "greedy", "mcts", "ppo", "easy", "medium", "hard", "value", "champion")
_YARDSTICK = "greedy"
# The strong agents all sweep the yardstick, so only games against each other can tell them apart.
_STEPS = (("greedy", "random"), ("mcts", "greedy"), ("hard", "value"), ("champion", "value"))
_SEARCHERS = ("mcts", "hard", "champion")
_SPLIT = "test"
_FEWEST_DEALS = 2


class _Table(NamedTuple):
    """A game, and the deals of its matches at size 1. Slow agents get few."""

    name: str
    players: int
    fast: int  # a fast agent against the yardstick
    among: int  # two other fast agents
    search: int  # mcts or hard
    champion: int
    equal_time: int = 0  # the simulations with which mcts thinks at least as long as the champion


_TABLES = (
    _Table("dandelions", 2, 5000, 1000, 500, 300, 8000),
    _Table("dandelions", 3, 3000, 500, 300, 300, 3700),
    _Table("dreadful_meadows", 2, 300, 50, 50, 20, 2500),
    _Table("dreadful_meadows", 3, 150, 20, 30, 10, 2000),
    _Table("dreadful_meadows", 4, 100, 12, 20, 7, 1500),
    _Table("sour_solo", 1, 2000, 0, 300, 150),
)

_PREFACE = """# Leaderboard

The built-in agents at their default budgets, on test deals of seed {seed}, with each game's default options
(so the `standard` deck), in MeadowGym {version}. Brackets hold 95% intervals. This command writes the page:

```sh
{command}
```

- **Win share** and **score** are for the agent in each seat in turn, with `greedy` in all the others.
  `meadowgym eval GAME --players P --agent A --games N --seed {seed}` repeats a row, or adds yours.
- **Rating** is on the Elo scale, with `greedy` at 0. It also draws on games among the agents that do not
  search, and on the first four steps under each table. In Sour Solo, the higher score on a deal wins it.
- **A move** is CPU time on one core, in batches. Slow agents play few games, so their intervals are wide,
  and their order is open wherever those overlap.

[The arena](arena.md) explains the method, and [the agents' page](agents.md) the agents."""


def _deals(table: _Table, pair: tuple[str, ...], size: float) -> int:
    if "champion" in pair:
        deals = table.champion
    elif any(name in _SEARCHERS for name in pair):
        deals = table.search
    else:
        deals = table.fast if _YARDSTICK in pair or len(pair) == 1 else table.among
    return max(round(deals * size), _FEWEST_DEALS)


def _pairs(players: int) -> list[tuple[str, ...]]:
    if players == 1:
        return [(name,) for name in AGENTS]
    # The later, stronger agent takes the lone seat.
    fast = [name for name in reversed(AGENTS) if name not in (*_SEARCHERS, _YARDSTICK)]
    against_yardstick = [(name, _YARDSTICK) for name in AGENTS if name != _YARDSTICK]
    # Two players meet in the same games whichever is named first.
    steps = [pair for pair in _STEPS if players > 2 or pair[::-1] not in against_yardstick]
    return list(dict.fromkeys([*against_yardstick, *steps, *itertools.combinations(fast, 2)]))


def _row(name: str, rating: str, part: Part) -> dict[str, str]:
    found = standing([part])
    rates = {award.title(): f"{rate:.1%}" for award, rate in found.awards.items()}
    return {
        "Agent": f"`{name}`",
        "Rating": rating,
        "Score": f"{found.score:z.1f}",
        **(rates or {"Win share": f"{found.win_share:.1%}"}),
        "Games": f"{found.games:,}",
        "A move": duration(found.seconds_per_move),
    }


def _steps(results: Results, parts: dict[tuple[str, ...], Part]) -> Iterator[str]:
    for pair in _STEPS:
        stronger, weaker = pair
        if results.game.players == 1:
            (gap,) = results._differences([pair])
            lead = gap.score
            told, clear = f"leads `{weaker}` by {lead:.1f} points on {gap.deals:,} deals", lead.excludes(0)
        else:
            found = standing([parts.get(pair) or parts[weaker, stronger]._replace(side=1 - AGENT)])
            told = f"wins {found.win_share:.1%} of {found.games:,} games against `{weaker}`"
            clear = found.win_share.excludes(1 / results.game.players)
        yield f"- `{stronger}` {told}{'' if clear else ', which does not exclude a tie'}."


def _equal_time(table: _Table, champion: Participant, game: envs.Game, size: float, seed: int) -> Match:
    rival = enter(f"mcts:simulations={table.equal_time}", game, seed)
    return Match(game, champion, rival, _SPLIT, seed, range(_deals(table, ("champion",), size)))


def _timed_step(match: Match, played: Played) -> str:
    champion, rival = (standing([Part(match, played, side)]) for side in range(2))
    return (
        f"- `champion` wins {champion.win_share:.1%} of {champion.games:,} games against `{rival.name}`, "
        f"at {duration(champion.seconds_per_move)} a move against {duration(rival.seconds_per_move)}."
    )


def _section(table: _Table, size: float, seed: int, runner: Runner) -> str:
    game = envs.game(table.name, players=table.players if table.players > 1 else None)
    participants = {participant.name: participant for participant in enter_all(AGENTS, game, seed)}
    pairs = _pairs(game.players)
    lanes = [range(_deals(table, pair, size)) for pair in pairs]
    matches = [
        Match(game, participants[pair[0]], participants[pair[1]] if pair[1:] else None, _SPLIT, seed, deals)
        for pair, deals in zip(pairs, lanes, strict=True)
    ]
    title = game.name.replace("_", " ").title() + (f" for {game.players}" if game.players > 1 else "")
    rated = len(matches)
    if game.players > 1:  # the yardstick's own row, which says nothing about ratings
        _, twin = enter_all([_YARDSTICK] * 2, game, seed)
        pairs.append((_YARDSTICK, _YARDSTICK))
        matches.append(
            Match(game, participants[_YARDSTICK], twin, _SPLIT, seed, range(_deals(table, pairs[-1], size)))
        )
    timed = [_equal_time(table, participants["champion"], game, size, seed)] if table.equal_time else []
    played = runner.run(matches + timed, title)
    parts = {pair: Part(matches[number], played[number], AGENT) for number, pair in enumerate(pairs)}
    results = Results(list(participants.values()), matches[:rated], played[:rated])
    ratings = results._ratings(_YARDSTICK)
    rows = [
        _row(
            name,
            "0" if name == _YARDSTICK else f"{ratings[name]:z.0f}",
            parts[(name, _YARDSTICK)[: min(game.players, 2)]],
        )
        for name in sorted(AGENTS, key=lambda name: -ratings[name].mean)
    ]
    truncated = sum(int(games.truncated.sum()) for games in played[:rated])
    faults = f"{truncated:,} truncated, {len(results.forfeits):,} forfeited"
    fair = f"A fair share is {1 / game.players:.0%}. " if game.players > 1 else ""
    note = f"{fair}`{game.env_id}`: {results.games:,} rated games, {faults}."
    steps = [*_steps(results, parts), *map(_timed_step, timed, played[len(matches) :])]
    return "\n\n".join([f"## {title}", note, markdown(rows), "\n".join(steps)])


def leaderboard(size: float, seed: int, runner: Runner) -> str:
    """The page. `size` scales the number of games."""
    size = checked_size(size)
    flags = (f" --size {size:g}" if size != 1 else "") + (f" --seed {seed}" if seed else "")
    preface = _PREFACE.format(
        seed=seed, version=__version__, command=f"meadowgym leaderboard --out docs/leaderboard.md{flags}"
    )
    with runner.connected():
        return "\n\n".join([preface, *(_section(table, size, seed, runner) for table in _TABLES)]) + "\n"
