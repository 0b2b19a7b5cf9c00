"""Play the leaderboard's games, and write its page of Markdown."""

import itertools
import math
import warnings
from collections.abc import Mapping

from ... import __version__
from ...agents import UntrainedWarning
from ..machine import processor
from ..statistics.tables import duration, markdown
from ..tournament.matches import AGENT, Match
from ..tournament.participants import Participant, enter
from ..tournament.results import Results
from ..tournament.runner import Runner, checked_size
from ..tournament.standings import Part, standing
from .plan import BUDGET, GAP, Pair, matches_for, pilot, share_out
from .tables import ANCHOR, TABLES, Table

_SPLIT = "test"
_EQUAL_TIME_DEALS = 600
_TOO_CLOSE = ", **too close to call**"

_PREFACE = """# Leaderboard

This page ranks [the built-in agents](agents.md) of MeadowGym {version} in every game. They play
the test deals of seed {seed}, which no agent was trained on. Each table uses its game's default options,
including the `standard` deck, unless its title says otherwise. Brackets hold 95% intervals.
This command writes the page:

```sh
{command}
```

| Column | Meaning |
| --- | --- |
| Rating | Elo, with `{anchor}` at 0. In Sour Solo, the agent with the higher score on a deal wins that deal |
| Lead | The gap in Elo to the next row. If its interval includes 0, the order is **too close to call** |
| Bronze, Silver, Gold | How often the agent earns that [Sour Solo](sour-solo.md) award. Bronze is a win |
| Time per move | CPU time on one core ({processor}). It is rough, as small batches cost more per move |
| Weights | The start of the hash of the agent's weights |
| Win share | The first agent's share of the wins. It takes each seat in turn, and the second fills the rest |

Agents of similar strength play each other most. A pilot run on the validation split sets each pair's number
of games. It aims for an 80% chance of detecting a gap of {gap} Elo, within a total budget of about
{hours:g} CPU hours. The slowest pair, `champion` and `hard`, gets most of that time.
[The arena](arena.md) explains the ratings and their intervals.

To repeat a win share, or to measure your own agent on the same deals, run
`meadowgym eval GAME --players P --agent A --opponent B --games N --seed {seed}`."""


def _ranking(results: Results, order: list[str]) -> str:
    rows = []
    for name, below in itertools.zip_longest(order, order[1:]):
        found, lead = results.standings[name], results.lead(name, below) if below else None
        row = {
            "Agent": f"`{name}`",
            "Rating": "0" if name == ANCHOR else f"{results.lead(name, ANCHOR):z.0f}",
            "Lead": "" if lead is None else f"{lead:z.0f}" + ("" if lead.excludes(0) else _TOO_CLOSE),
        }
        if results.game.players == 1:
            row["Score"] = f"{found.score:z.1f}"
            row |= {award.title(): f"{rate:.1%}" for award, rate in found.awards.items()}
        weights = found.weights and f"`{found.digest[:8]}`"
        row |= {"Games": f"{found.games:,}", "Time per move": duration(found.seconds_per_move)}
        rows.append(row | {"Weights": weights})
    return markdown(rows)


def _near_rivals(order: list[str], parts: list[Part]) -> str:
    places = [[order.index(each.name) for each in part.match.participants] for part in parts]
    rows = [
        {
            "Neighbours in the ranking": " against ".join(f"`{order[place]}`" for place in pair),
            "Win share": f"{standing([part]).win_share:.1%}",
            "Games": f"{part.match.games:,}",
        }
        for pair, part in sorted(zip(places, parts, strict=True), key=lambda each: sorted(each[0]))
        if abs(pair[0] - pair[1]) == 1
    ]
    return markdown(rows) if rows else ""


def _equal_time(table: Table, champion: Participant, size: float, seed: int, runner: Runner) -> str:
    mcts = enter(f"mcts:simulations={table.equal_time}", table.game, seed)
    deals = range(math.ceil(_EQUAL_TIME_DEALS * math.sqrt(size)))
    match = Match(table.game, champion, mcts, _SPLIT, seed, deals)
    (played,) = runner.run([match], "At equal time")
    ours, theirs = (standing([Part(match, played, side)]) for side in range(2))
    return (
        f"`champion` wins {ours.win_share:.1%} of {ours.games:,} games against `{theirs.name}`, "
        f"at {duration(ours.seconds_per_move)} per move against {duration(theirs.seconds_per_move)}."
    )


def _section(
    table: Table, entrants: Mapping[str, Participant], deals: Mapping[Pair, int], seed: int, runner: Runner
) -> list[str]:
    game = table.game
    matches = matches_for(game, entrants, deals, _SPLIT, seed)
    played = runner.run(matches, table.title)
    results = Results(list(entrants.values()), matches, played)
    order = sorted(entrants, key=lambda name: -results.ratings[name].mean)
    parts = [Part(match, games, AGENT) for match, games in zip(matches, played, strict=True)]
    truncated = sum(int(games.truncated.sum()) for games in played)
    counts = f"{results.games:,} games, {truncated:,} truncated, {len(results.forfeits):,} forfeited"
    fair = f"Equal agents would each win {1 / game.players:.0%}. " if game.players > 1 else ""
    blocks = [f"## {table.title}", f"{fair}`{game.env_id}`: {counts}.", _ranking(results, order)]
    return [*blocks, _near_rivals(order, parts)] if game.players > 1 else blocks


def leaderboard(size: float, seed: int, runner: Runner) -> str:
    """The page. `size` scales the CPU time."""
    size = checked_size(size)
    flags = (f" --size {size:g}" if size != 1 else "") + (f" --seed {seed}" if seed else "")
    command = f"meadowgym leaderboard --out docs/leaderboard.md{flags}"
    facts = {"gap": GAP, "hours": round(BUDGET * size / 3600, 2), "anchor": ANCHOR, "processor": processor()}
    blocks = [_PREFACE.format(seed=seed, version=__version__, command=command, **facts)]
    with runner.connected(), warnings.catch_warnings():
        warnings.simplefilter("ignore", UntrainedWarning)  # release 1's weights meet new decks on purpose
        entered = [table.entrants(seed) for table in TABLES]
        needs = [
            pilot(table.game, each, size, seed, runner) for table, each in zip(TABLES, entered, strict=True)
        ]
        for table, entrants, deals in zip(TABLES, entered, share_out(needs, size), strict=True):
            blocks += _section(table, entrants, deals, seed, runner)
            if table.equal_time:
                blocks.append(_equal_time(table, entrants["champion"], size, seed, runner))
    return "\n\n".join(filter(None, blocks)) + "\n"
