"""An arena's results as text, JSON values and CSV."""

import json
import math
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from ...envs.util.files import PathLike
from ..statistics.intervals import Estimate
from ..statistics.tables import aligned, duration, printable, write_csv

if TYPE_CHECKING:
    from .results import Results, Standing

FORMAT = 1  # of the JSON and the CSV
_LONGEST_OPTION = 60


def label(standing: "Standing") -> str:
    return f"{standing.name} (sees the future)" if standing.clairvoyant else standing.name


def ranked(results: "Results") -> list["Standing"]:
    """The standings, best first."""
    ratings = results.ratings
    return sorted(results.standings.values(), key=lambda each: -ratings[each.name].mean if ratings else 0)


def _option(name: str, value: Any) -> str:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{name}={text if len(text) <= _LONGEST_OPTION else 'custom'}"


def heading(results: "Results") -> str:
    stamp = results.stamp
    options = " ".join(_option(name, value) for name, value in stamp["options"].items() if value is not None)
    return (
        f"{stamp['env']} {options}\n"
        f"{stamp['games']:,} games on {stamp['deals']:,} {stamp['split']} deals, seed {stamp['seed']}, "
        f"MeadowGym {stamp['meadowgym']}. Brackets hold 95% intervals."
    )


def forfeit_lines(results: "Results") -> list[str]:
    by_agent = defaultdict(list)
    for forfeit in results.forfeits:
        by_agent[forfeit.agent].append(forfeit)
    return [
        f"{printable(name)} forfeited {len(lost):,} of {results.standings[name].games:,} games, "
        f"first in game {lost[0].game}: {lost[0].reason}"
        for name, lost in by_agent.items()
    ]


def _main_row(standing: "Standing", rating: Estimate | None) -> dict[str, str]:
    return {
        "agent": label(standing),
        **({"rating": f"{rating:z.0f}"} if rating else {}),
        "win share": f"{standing.win_share:.1%}",
        "score": f"{standing.score:z.1f}",
        "a move": duration(standing.seconds_per_move),
        "truncated": f"{standing.truncations:,}",
        "forfeits": f"{standing.forfeits:,}",
    }


def text(results: "Results") -> str:
    standings = ranked(results)
    main = [_main_row(standing, results.ratings.get(standing.name)) for standing in standings]
    awards = [
        {"at least": label(standing)} | {award: f"{rate:.1%}" for award, rate in standing.awards.items()}
        for standing in standings
        if standing.awards
    ]
    differences = [
        {
            "paired difference": f"{each.agent} - {each.other}",
            "win share": f"{each.win_share:+z.1%}",
            "score": f"{each.score:+z.1f}",
        }
        for each in results.differences
    ]
    tables = [aligned(rows) for rows in (main, awards, differences) if rows]
    return "\n\n".join([heading(results), *tables, *forfeit_lines(results)])


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):  # JSON has no infinity, which a single deal's interval would need
        return {end: number if math.isfinite(number) else None for end, number in value._asdict().items()}
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value


def plain(results: "Results") -> dict[str, Any]:
    agents = [vars(each) | {"rating": results.ratings.get(name)} for name, each in results.standings.items()]
    return {
        "format": FORMAT,
        **results.stamp,
        "agents": [_plain(agent) for agent in agents],
        "differences": [_plain(vars(difference)) for difference in results.differences],
        "forfeits": [_plain(vars(forfeit)) for forfeit in results.forfeits],
    }


def save_csv(results: "Results", path: PathLike) -> None:
    stamp = results.stamp
    common = {name: stamp[name] for name in ("meadowgym", "env", "split", "seed")}
    unrated = Estimate(math.nan, math.nan, math.nan)
    rows = [
        {
            "agent": each.name,
            "rating": results.ratings.get(each.name, unrated),
            "win_share": each.win_share,
            "score": each.score,
            **each.awards,
            **{
                name: vars(each)[name]
                for name in ("seconds_per_move", "games", "deals", "truncations", "forfeits")
            },
            "clairvoyant": each.clairvoyant,
            "agent_seed": each.seed,
            "format": FORMAT,
            **common,
            "options": json.dumps(stamp["options"]),
        }
        for each in ranked(results)
    ]
    write_csv(path, rows)
