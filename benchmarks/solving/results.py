"""The best games that a search found: as figures, text, JSON values, CSV and records."""

from functools import cached_property
from typing import Any

import numpy as np

from ...envs import Deal
from ...envs.engine.core import Array
from ...envs.records.files import write_records
from ...envs.util.checks import listing, whole_number
from ...envs.util.files import PathLike
from ..statistics.intervals import Estimate, mean_of
from ..statistics.tables import aligned, duration, json_values, write_csv
from ..tournament.matches import AGENT, Match, Played, record_of
from ..tournament.results import heading, refuse_replacing_records
from ..tournament.standings import Figures, Part, Standing, standing

FORMAT = 1  # of the JSON and the CSV
_MOST_LISTED = 20  # deals, in the printed text


class Solutions:
    """What `solve` returns: the best game that was found for each deal. Printing it shows a table.

    Attributes:
        scores: An int64 array of shape `(deals,)`, with the best score found for each deal, in points.
        value_scores: An int64 array of shape `(deals,)`, with the scores of the agent `value`, which does not
            see the future.
        won: A bool array of shape `(deals,)`. It is True where the best game reaches the target and is not
            truncated.
        open_deals: A list of the `envs.Deal` for which no win was found. A win may still exist.
        score: An estimate of the mean of `scores`.
        gain: An estimate of the mean of `scores - value_scores`.
        win_share: An estimate of the share of deals that are proven winnable, from 0 to 1.
    """

    def __init__(
        self, search: Match, best: Played, value: Match, by_value: Played, width: int, stops_at_a_win: bool
    ) -> None:
        self.game, self.games, self.width = search.game, search.games, width
        self.target = int(self.game.template["target"][0])  # the score that wins
        self._stops_at_a_win = stops_at_a_win
        self._best, self._value = Part(search, best, AGENT), Part(value, by_value, AGENT)

    @property
    def deals(self) -> list[Deal]:
        return self._best.match.deals

    @cached_property
    def scores(self) -> Array:
        """The best score that was found on each deal."""
        return self._best.played.scores.ravel().astype(int)

    @property
    def value_scores(self) -> Array:
        """What `value` scores on each deal, without seeing its future."""
        return self._value.played.scores.ravel().astype(int)

    @property
    def won(self) -> Array:
        """For each deal, whether its best game reaches the target and is not truncated."""
        return np.asarray(self._best.shares > 0)

    @property
    def open_deals(self) -> list[Deal]:
        """Those in which no win was found. That does not show that there is none."""
        return [deal for deal, won in zip(self.deals, self.won, strict=True) if not won]

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        return {"best": standing([self._best]), "value": standing([self._value])}

    @property
    def score(self) -> Estimate:
        """The mean of `scores`."""
        return self._standings["best"].score

    @property
    def win_share(self) -> Estimate:
        """The share of deals that are proven winnable."""
        return self._standings["best"].win_share

    @property
    def gain(self) -> Estimate:
        """The mean score above `value`'s, deal by deal."""
        return mean_of(self.scores - self.value_scores)

    @property
    def seconds(self) -> float:
        """The search's CPU time, over all deals."""
        return float(self._best.played.seconds.sum())

    def record(self, game: int) -> dict[str, Any]:
        """Make the record of one deal's best game, which proves its score.

        Args:
            game: The deal's index in `scores`, counted from 0.

        Returns:
            The record, a dict that `envs.replay` takes.

        Raises:
            ValueError: There is no deal with that index.
        """
        return record_of(self._best.match, self._best.played, whole_number("game", game, 0, self.games - 1))

    def save_records(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write each deal's best game as a record, one per line.

        Args:
            path: The file to write. It is gzipped if its name ends in `.gz`.
            overwrite: If True, replace an existing file.

        Raises:
            FileExistsError: The file exists and is not empty, and `overwrite` is False.
        """
        if not overwrite:
            refuse_replacing_records(path)
        write_records(path, map(self.record, range(self.games)))

    @property
    def _stamp(self) -> dict[str, Any]:
        match, played, _ = self._best
        return Figures([match.agent], [match], [played]).stamp

    def _rows(self) -> list[dict[str, Any]]:
        match, played, _ = self._best
        columns = {
            "score": self.scores.tolist(),
            "value_score": self.value_scores.tolist(),
            "won": self.won.tolist(),
            "truncated": played.truncated.ravel().tolist(),
        }
        if match.positions is not None:
            columns["position"] = [game % match.position_count for game in range(self.games)]
        return [
            {"game": game, **deal._asdict(), **{name: column[game] for name, column in columns.items()}}
            for game, deal in enumerate(self.deals)
        ]

    def to_dict(self) -> dict[str, Any]:
        """Convert the statistics and each deal's scores to plain values, as `--json` prints them.

        Returns:
            A dict that `json.dumps` takes.
        """
        figures = {
            name: {"score": each.score, "win_share": each.win_share, "awards": each.awards}
            for name, each in self._standings.items()
        }
        value = self._standings["value"]
        settings = {"width": self.width, "stops_at_target": self._stops_at_a_win}
        return {
            "format": FORMAT,
            **self._stamp,
            **settings,
            **{"weights": value.weights, "digest": value.digest, "seconds": self.seconds},
            **json_values(figures | {"gain": self.gain}),
            "solutions": self._rows(),
        }

    def save_csv(self, path: PathLike) -> None:
        """Write the scores as CSV, with one row per deal.

        Args:
            path: The file to write or replace.
        """
        write_csv(path, (row | {"width": self.width, "format": FORMAT} for row in self._rows()))

    def _forfeit_lines(self) -> list[str]:
        """The command line asks all results for these. A search plays no illegal move."""
        return []

    def _summary_rows(self) -> list[dict[str, str]]:
        names = {"best": "best found (sees the future)", "value": "value"}
        return [
            {"": names[name], "score": f"{each.score:z.1f}", f"won ({self.target}+)": f"{each.win_share:.1%}"}
            | {award: f"{rate.mean:.1%}" for award, rate in each.awards.items()}
            for name, each in self._standings.items()
        ]

    def _deal_rows(self) -> list[dict[str, str]]:
        return [
            {"game": str(row["game"]), "lane": str(row["lane"])}
            | {"best found": f"{row['score']}{' (truncated)' * row['truncated']}"}
            | {"value": str(row["value_score"])}
            for row in self._rows()
        ]

    def _notes(self) -> list[str]:
        width = f"{'up to ' * self._stops_at_a_win}{self.width:,}"
        notes = [
            f"The search gained {self.gain:+z.1f} points on value, at a width of {width} "
            f"and {duration(self.seconds / self.games)} of CPU time a deal.",
            "Each score is a lower bound: a better game may exist.",
        ]
        if self._stops_at_a_win:
            notes.append(f"The search of a deal stops at its first win, with {self.target} points or more.")
        if left := np.flatnonzero(~self.won).tolist():
            more = f" and {len(left) - _MOST_LISTED:,} more" if len(left) > _MOST_LISTED else ""
            notes.append(
                f"No win was found in {len(left):,} of {self.games:,} deals, which does not show that there "
                f"is none: game{'s' * (len(left) > 1)} {listing(left[:_MOST_LISTED])}{more}."
            )
        return notes

    def __str__(self) -> str:
        tables = [self._summary_rows(), *([self._deal_rows()] if self.games <= _MOST_LISTED else [])]
        return "\n\n".join([heading(self._stamp), *map(aligned, tables), "\n".join(self._notes())])

    __repr__ = __str__
