"""An agent's results on a set of puzzles: the share solved and the loss, by theme and by kind."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ... import __version__
from ...agents.llm.transcripts import Exchange, Usage
from ...agents.review.units import WIN_SHARE
from ...envs.engine.core import Array
from ...envs.util.files import PathLike
from ..statistics.intervals import Estimate, mean_of, share_of
from ..statistics.seeds import widened
from ..statistics.tables import aligned, json_values, printable, write_csv
from ..tournament.participants import Participant
from ..tournament.usage import usage_columns, usage_text
from .sets import PuzzleSet

FORMAT = 1


class Attempt(NamedTuple):
    place: int  # of the puzzle in its set
    move: str | None  # None if the answer was illegal
    reason: str = ""  # why it was
    exchanges: Sequence[Exchange] = ()  # with a language model


@dataclass(frozen=True)
class Figures:
    """For some of the puzzles."""

    puzzles: int
    solved: Estimate  # a share
    lost: Estimate  # a puzzle, in the set's unit
    illegal: int


def _over_seeds(interval: Callable[[Array], Estimate], values: Array, runs: Array) -> Estimate:
    """An interval that includes the spread between training seeds. `runs` says which gave each value."""
    seeds = np.unique(runs)
    jackknives = [np.array([values[runs != seed].mean() for seed in seeds])] if len(seeds) > 1 else []
    return widened(interval(values), jackknives, 0.0 if interval is share_of else None)


class PuzzleResults:
    """What `puzzles.score` returns. Printing it shows a table.

    Attributes:
        solved: An estimate of the share of puzzles in which the agent chose a best move, from 0 to 1.
        lost: An estimate of the mean value that its move lost against the best move. The unit is win share in
            Dandelions, and points in Sour Solo.
        themes: A dict from each theme's name to an object with `solved` and `lost` for that theme's puzzles.
        usage: A language model's usage, or `None` for any other agent.
    """

    def __init__(
        self,
        puzzles: PuzzleSet,
        agent: Participant,
        seed: int,
        attempts: Sequence[Attempt],
        usage: Usage | None = None,
    ) -> None:
        self.unit, self.usage, self._set_size = puzzles.unit, usage, len(puzzles)
        self.stamp: dict[str, Any] = {
            "meadowgym": __version__,
            "env": puzzles.game.env_id,
            "options": puzzles.game.options,
            "set": puzzles.name,
            "set_digest": puzzles.digest,
            "unit": puzzles.unit,
            "seed": seed,
            "agent": agent.name,
            "clairvoyant": agent.clairvoyant,
            "weights": agent.weights,
            "digest": agent.digest,
        } | ({"training_seeds": len(agent.runs)} if agent.runs else {})
        self.answers: list[dict[str, Any]] = []
        for place, move, reason, exchanges in attempts:
            puzzle = puzzles.puzzles[place]
            self.answers.append(
                {
                    "puzzle": place,
                    "theme": puzzle.theme,
                    "kind": puzzle.kind,
                    "move": move,
                    "solved": move in puzzle.best_moves,
                    "lost": puzzle.loss(move),
                    "illegal": reason or None,
                }
                | ({"exchanges": [exchange.plain() for exchange in exchanges]} if usage else {})
            )
        self._runs = np.arange(len(attempts)) % max(len(agent.runs), 1)
        self._overall = self._figures(list(range(len(attempts))))
        self.solved, self.lost, self.illegal = self._overall.solved, self._overall.lost, self._overall.illegal
        self.themes, self.kinds = self._by("theme"), self._by("kind")

    def _figures(self, rows: list[int]) -> Figures:
        answers, runs = [self.answers[row] for row in rows], self._runs[rows]
        solved, lost = (np.array([each[key] for each in answers], float) for key in ("solved", "lost"))
        loss, most = _over_seeds(mean_of, lost, runs), 1.0 if self.unit == WIN_SHARE else math.inf
        return Figures(
            puzzles=len(rows),
            solved=_over_seeds(share_of, solved, runs),
            lost=loss._replace(low=max(loss.low, 0.0), high=min(loss.high, most)),
            illegal=sum(each["move"] is None for each in answers),
        )

    def _by(self, key: str) -> dict[str, Figures]:
        labels = [each[key] for each in self.answers]
        return {
            name: self._figures([row for row, label in enumerate(labels) if label == name])
            for name in sorted(set(labels))
        }

    def _groups(self) -> list[tuple[str, str, Figures]]:
        return [
            ("all", "all", self._overall),
            *(("kind", name, figures) for name, figures in self.kinds.items()),
            *(("theme", name, figures) for name, figures in self.themes.items()),
        ]

    def _illegal_line(self) -> str:
        first = next((each for each in self.answers if each["move"] is None), None)
        if first is None:
            return ""
        return (
            f"{printable(self.stamp['agent'])} gave an illegal answer to {self.illegal:,} of "
            f"{len(self.answers):,} puzzles. Each counts as the worst move. "
            f"In puzzle {first['puzzle']}: {first['illegal']}"
        )

    def __str__(self) -> str:
        stamp, asked, loss_format = self.stamp, len(self.answers), ".1%" if self.unit == WIN_SHARE else ".2f"
        part = f"{asked:,} of the {self._set_size:,}" if asked < self._set_size else f"the {asked:,}"
        sight = ", which sees the future," if stamp["clairvoyant"] else ""
        rows = [
            {
                "": name if by == "all" else f"{by} {name}",
                "puzzles": f"{figures.puzzles:,}",
                "solved": f"{figures.solved:.1%}",
                f"{self.unit} lost a puzzle": format(figures.lost, loss_format),
            }
            for by, name, figures in self._groups()
        ]
        lines = [
            printable(
                f"{stamp['agent']}{sight} on {part} puzzles of {stamp['set']} (digest {stamp['set_digest']})"
            ),
            f"{stamp['env']}, seed {stamp['seed']}, MeadowGym {stamp['meadowgym']}. "
            "Brackets hold 95% intervals.",
            "",
            "\n\n".join([aligned(rows), *usage_text({stamp["agent"]: self.usage}, "no legal answer")]),
        ]
        return "\n".join(lines + ["", self._illegal_line()] * bool(self.illegal))

    def __repr__(self) -> str:
        return str(self)

    def to_dict(self) -> dict[str, Any]:
        """Convert the statistics and every answer to plain values, as `--json` prints them.

        Returns:
            A dict that `json.dumps` takes.
        """
        groups = {
            "kinds": {name: vars(figures) for name, figures in self.kinds.items()},
            "themes": {name: vars(figures) for name, figures in self.themes.items()},
        }
        figures = json_values(vars(self._overall) | groups | {"usage": self.usage})
        return {"format": FORMAT, **self.stamp, **figures, "answers": self.answers}

    def save_csv(self, path: PathLike) -> None:
        """Write the statistics as CSV, with one row for all the puzzles, one per kind and one per theme.

        Args:
            path: The file to write or replace.
        """
        stamp = self.stamp | {"options": json.dumps(self.stamp["options"]), "format": FORMAT}
        stamp |= usage_columns(self.usage)
        write_csv(
            path, ({"by": by, "name": name, **vars(each), **stamp} for by, name, each in self._groups())
        )
