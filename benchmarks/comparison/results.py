"""The figures of a comparison: as text, JSON values, CSV and a plot."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ... import __version__
from ...agents.llm.transcripts import Usage
from ...envs.util.files import PathLike
from ..statistics.intervals import UNKNOWN, Estimate, gap_between, mean_of, share_gap_of, share_of
from ..statistics.plots import save_panels
from ..statistics.tables import aligned, duration, json_values, printable, write_csv
from ..tournament.dialogues import usage_in
from ..tournament.matches import AGENT, OPPONENT, Match, Played
from ..tournament.results import heading
from ..tournament.standings import Part, Standing, standing
from ..tournament.usage import usage_columns, usage_text
from .labels import for_plot

FORMAT = 1  # of the JSON and the CSV
_UNPAIRED = "Deals for different numbers of players cannot be paired, so those differences are unpaired."
_OFFER = "So it may play worse there, which would pass for a harder game. --tune MINUTES trains it first."


@dataclass(frozen=True)
class Variation:
    """The results for one value of the option.

    Attributes:
        score_difference: An estimate of the agent's mean score with this value minus that with the first
            value, in points. It is paired by deal, unless the two games have different numbers of players.
    """

    label: str
    options: dict[str, Any]
    standing: Standing
    seats: list[Estimate]  # the agent's win share in each
    paired: bool
    score_difference: Estimate
    win_share_difference: Estimate


def _variation(label: str, part: Part, first: Part) -> Variation:
    paired = part.match.game.players == first.match.game.players
    if paired:
        differences = mean_of(part.scores - first.scores), share_gap_of(part.shares - first.shares)
    else:
        differences = gap_between(part.scores, first.scores), gap_between(part.shares, first.shares)
    if part is first:
        differences = (Estimate(0.0, 0.0, 0.0),) * 2
    seats = [share_of(shares) for shares in part.played.shares[:, part.seats].T]
    return Variation(label, part.match.game.options, standing([part]), seats, paired, *differences)


class Comparison:
    """What `compare` returns. Printing it shows a table, and names any rule outside an agent's training.

    Attributes:
        variations: A list with a variation for each value of the option, in the order given.
    """

    def __init__(
        self, option: str, matches: Mapping[str, Match], played: Sequence[Played], untrained: list[str]
    ) -> None:
        self.option = option
        self.untrained = untrained  # a sentence for each rule that lies outside an agent's training
        self._parts = {
            label: Part(matches[label], own, AGENT) for label, own in zip(matches, played, strict=True)
        }
        self._first = next(iter(self._parts.values()))

    @cached_property
    def variations(self) -> list[Variation]:
        """One for each value, in the order given."""
        return [_variation(label, part, self._first) for label, part in self._parts.items()]

    @property
    def _stamp(self) -> dict[str, Any]:
        match, matches = self._first.match, [part.match for part in self._parts.values()]
        shared = [
            item
            for item in match.game.options.items()
            if all(item in m.game.options.items() for m in matches)
        ]
        return {
            "meadowgym": __version__,
            "env": match.game.env_id,
            "options": dict(shared),
            "split": match.split,
            "seed": match.seed,
            "deals": max(len(each.lanes) for each in matches),
            "games": sum(each.games for each in matches),
            "opponent": match.opponent and match.opponent.name,
        }

    @property
    def _by_seat(self) -> bool:
        return self._first.match.game.players > 1

    @property
    def _has_rival(self) -> bool:
        """With one agent in every seat, its win share is always a fair one."""
        return not self._by_seat or self._first.match.opponent is not None

    def _seat_shares(self, variation: Variation) -> list[Estimate]:
        """As many for each value, and none in a game for one."""
        most = max(len(each.seats) for each in self.variations) * self._by_seat
        return (variation.seats + [UNKNOWN] * most)[:most]

    def to_dict(self) -> dict[str, Any]:
        """Convert the statistics to plain values, as `--json` prints them.

        Returns:
            A dict that `json.dumps` takes.
        """
        variations = [vars(each) | {"standing": vars(each.standing)} for each in self.variations]
        for each, (match, played, _) in zip(variations, self._parts.values(), strict=True):
            each["opponent_usage"] = usage_in([(match, played, OPPONENT)]) if match.opponent else None
        found = {"option": self.option, "variations": json_values(variations), "untrained": self.untrained}
        return {"format": FORMAT, **self._stamp, **found}

    def save_csv(self, path: PathLike) -> None:
        """Write the statistics as CSV, with one row per value of the option.

        Args:
            path: The file to write or replace.
        """
        stamp = {name: self._stamp[name] for name in ("meadowgym", "env", "split", "seed", "opponent")}
        rows = [
            {"option": self.option, "value": each.label, "agent": each.standing.name}
            | {name: getattr(each.standing, name) for name in ("games", "score", "win_share")}
            | {name: getattr(each, name) for name in ("paired", "score_difference", "win_share_difference")}
            | each.standing.awards
            | {f"seat_{seat}": share for seat, share in enumerate(self._seat_shares(each))}
            | {name: getattr(each.standing, name) for name in ("truncations", "forfeits", "weights")}
            | {"format": FORMAT, **stamp, "options": json.dumps(each.options)}
            | usage_columns(each.standing.usage, (other.standing.usage for other in self.variations))
            for each in self.variations
        ]
        write_csv(path, rows)

    def save_plot(self, path: PathLike) -> None:
        """Plot each value's mean score, score difference and win shares, with their intervals.

        Args:
            path: The file to write or replace. Its suffix is `.png`, `.svg` or `.pdf`.

        Raises:
            ValueError: The file has another suffix.
            ImportError: The `plots` extra is not installed.
        """
        every = self.variations
        panels = {
            "Mean score": [each.standing.score for each in every],
            "Difference from the first": [each.score_difference for each in every],
        }
        if self._by_seat:
            by_seat = zip(*map(self._seat_shares, every), strict=True)
            panels |= {f"Seat {seat} wins (%)": shares for seat, shares in enumerate(map(list, by_seat))}
        else:
            panels["Win share (%)"] = [each.standing.win_share for each in every]
        save_panels(path, self._heading, for_plot([f"{self.option}={each.label}" for each in every]), panels)

    @property
    def _heading(self) -> str:
        agents = ", ".join(dict.fromkeys(each.standing.name for each in self.variations))
        rival = self._stamp["opponent"]
        seating = f" against {rival}" if rival else " in every seat" * self._by_seat
        return f"{printable(agents + seating)}: {heading(self._stamp)}"

    @property
    def _usages(self) -> dict[str, Usage | None]:
        """An opponent that is a language model plays random moves too, so it has its rows."""
        return {
            f"{self.option}={label}: {participant.name}": usage_in([(match, played, side)])
            for label, (match, played, _) in self._parts.items()
            for side, participant in enumerate(match.participants)
        }

    def _forfeit_lines(self) -> list[str]:
        return [
            f"With {self.option}={printable(label)}, {len(reasons):,} games were forfeited: {reasons[0]}"
            for label, part in self._parts.items()
            if len(reasons := part.played.reasons)
        ]

    def _figures(self, each: Variation) -> dict[str, str]:
        first = each is self.variations[0]
        cells = {self.option: each.label, "score": f"{each.standing.score:z.1f}"}
        cells["difference"] = "" if first else f"{each.score_difference:+z.1f}"
        if self._has_rival:
            cells["win share"] = f"{each.standing.win_share:.1%}"
            cells["its difference"] = "" if first else f"{each.win_share_difference:+z.1%}"
        seconds, truncations = each.standing.seconds_per_move, each.standing.truncations
        return cells | {"a move": duration(seconds), "truncated": f"{truncations:,}"}

    def _shares(self, each: Variation) -> dict[str, str]:
        seats = {f"seat {seat}": share for seat, share in enumerate(self._seat_shares(each))}
        cells = {
            name: "" if share is UNKNOWN else f"{share:.1%}"
            for name, share in (seats | each.standing.awards).items()
        }
        return {"win share in" if seats else "at least": each.label} | cells

    def __str__(self) -> str:
        tables = [[cells(each) for each in self.variations] for cells in (self._figures, self._shares)]
        notes = [*map(printable, self.untrained), *[_OFFER] * bool(self.untrained), *self._forfeit_lines()]
        notes += [] if all(each.paired for each in self.variations) else [_UNPAIRED]
        shown = [aligned(rows) for rows in tables if len(rows[0]) > 1]
        shown += usage_text(self._usages)
        return "\n\n".join(filter(None, [self._heading, *shown, "\n".join(notes)]))

    __repr__ = __str__
