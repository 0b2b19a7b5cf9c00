"""The results of an evaluation or an arena: as text, JSON values, CSV, a plot and records."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...envs.records.files import write_records
from ...envs.util.checks import whole_number
from ...envs.util.files import PathLike
from ..statistics.intervals import Estimate
from ..statistics.plots import save_panels
from ..statistics.tables import aligned, duration, json_values, printable, write_csv
from .matches import record_of
from .standings import Difference, Figures, Forfeit, Standing

__all__ = ["Difference", "Evaluation", "Forfeit", "Results", "Standing"]  # where pickles look for them

FORMAT = 1  # of the JSON and the CSV
_LONGEST_OPTION = 60
_COUNTS = ("seconds_per_move", "games", "deals", "truncations", "forfeits", "clairvoyant")
_UNRATED = Estimate(math.nan, math.nan, math.nan)


def _label(standing: Standing) -> str:
    return f"{standing.name} (sees the future)" if standing.clairvoyant else standing.name


def _option(name: str, value: Any) -> str:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{name}={text if len(text) <= _LONGEST_OPTION else 'custom'}"


def heading(stamp: dict[str, Any]) -> str:
    options = " ".join(_option(name, value) for name, value in stamp["options"].items() if value is not None)
    return (
        f"{stamp['env']} {options}\n"
        f"{stamp['games']:,} games on {stamp['deals']:,} {stamp['split']} deals, seed {stamp['seed']}, "
        f"MeadowGym {stamp['meadowgym']}. Brackets hold 95% intervals."
    )


class Results(Figures):
    """The games of an evaluation or an arena, and the figures drawn from them. Printing gives a table."""

    @property
    def _ranked(self) -> list[Standing]:
        """The standings, best first."""
        return sorted(self.standings.values(), key=lambda each: -self.ratings.get(each.name, _UNRATED).mean)

    def record(self, game: int) -> dict[str, Any]:
        """The record of one game, numbered from 0: by match, then deal, then the first agent's seat."""
        game = whole_number("game", game, 0, self.games - 1)
        for match, played in self._matches:
            if game < match.games:
                return record_of(match, played, game)
            game -= match.games
        raise AssertionError("every game belongs to a match")

    def _distinct_records(self) -> Iterator[dict[str, Any]]:
        """An agent that meets itself, and has no chance of its own, plays one game in every seating."""
        seen = set()
        for match, played in self._matches:
            sides = {participant.spec or id(participant.loaded) for participant in match.participants}
            for game in range(match.games):
                if match.opponent and len(sides) == 1:
                    key = *sides, game // len(match.seatings), played.actions_of(game).tobytes()
                    if key in seen:
                        continue
                    seen.add(key)
                yield record_of(match, played, game)

    def save_records(self, path: PathLike) -> None:
        """Write every game as a record, a line each. One that self-play repeats is kept once."""
        write_records(path, self._distinct_records())

    def to_dict(self) -> dict[str, Any]:
        """All the figures as plain values, ready for JSON."""
        lists = {
            "agents": [
                vars(each) | {"rating": self.ratings.get(name)} for name, each in self.standings.items()
            ],
            "differences": list(map(vars, self.differences)),
            "forfeits": list(map(vars, self.forfeits)),
        }
        return {"format": FORMAT, **self.stamp, **json_values(lists)}

    def save_csv(self, path: PathLike) -> None:
        """Write a row an agent."""
        stamp = {name: self.stamp[name] for name in ("meadowgym", "env", "split", "seed")}
        rows = [
            {
                "agent": each.name,
                "rating": self.ratings.get(each.name, _UNRATED),
                "win_share": each.win_share,
                "score": each.score,
                **each.awards,
                **{name: getattr(each, name) for name in _COUNTS},
                "agent_seed": each.seed,
                "format": FORMAT,
                **stamp,
                "options": json.dumps(self.game.options),
            }
            for each in self._ranked
        ]
        write_csv(path, rows)

    def save_plot(self, path: PathLike) -> None:
        """Draw the figures with their intervals, as PNG, SVG or PDF. This needs the `plots` extra."""
        ranked = self._ranked
        panels = {
            "Rating (Elo scale)": [self.ratings[each.name] for each in ranked if self.ratings],
            "Win share (%)": [each.win_share for each in ranked],
            "Mean score": [each.score for each in ranked],
        }
        save_panels(path, heading(self.stamp), list(map(_label, ranked)), panels)

    def _forfeit_lines(self) -> list[str]:
        by_agent = defaultdict(list)
        for forfeit in self.forfeits:
            by_agent[forfeit.agent].append(forfeit)
        return [
            f"{printable(name)} forfeited {len(lost):,} of {self.standings[name].games:,} games, "
            f"first in game {lost[0].game}: {lost[0].reason}"
            for name, lost in by_agent.items()
        ]

    def _tables(self) -> list[list[dict[str, str]]]:
        main = [
            {
                "agent": _label(each),
                **({"rating": f"{self.ratings[each.name]:z.0f}"} if self.ratings else {}),
                "win share": f"{each.win_share:.1%}",
                "score": f"{each.score:z.1f}",
                "a move": duration(each.seconds_per_move),
                "truncated": f"{each.truncations:,}",
                "forfeits": f"{each.forfeits:,}",
            }
            for each in self._ranked
        ]
        awards = [
            {"at least": _label(each)} | {award: f"{rate:.1%}" for award, rate in each.awards.items()}
            for each in self._ranked
            if each.awards
        ]
        differences = [
            {
                "paired difference": f"{each.agent} - {each.other}",
                "win share": f"{each.win_share:+z.1%}",
                "score": f"{each.score:+z.1f}",
            }
            for each in self.differences
        ]
        return [rows for rows in (main, awards, differences) if rows]

    def __str__(self) -> str:
        return "\n\n".join([heading(self.stamp), *map(aligned, self._tables()), *self._forfeit_lines()])

    __repr__ = __str__


class Evaluation(Results):
    """The results of `evaluate`, with the first agent's main figures at hand."""

    @property
    def standing(self) -> Standing:
        return next(iter(self.standings.values()))

    @property
    def win_share(self) -> Estimate:
        return self.standing.win_share

    @property
    def score(self) -> Estimate:
        return self.standing.score
