"""The results of an evaluation or an arena: as text, JSON values, CSV, a plot and records."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.engine.core import NOBODY
from ...envs.records.files import write_records
from ...envs.util.checks import whole_number
from ...envs.util.files import PathLike
from ...envs.util.json_lines import Kind, write_objects
from ..statistics.intervals import UNKNOWN, Estimate
from ..statistics.plots import save_panels
from ..statistics.tables import aligned, duration, json_values, printable, write_csv, write_table
from .dialogues import Dialogues
from .matches import Match, Played, record_of
from .standings import Figures, Standing
from .usage import usage_columns, usage_text

FORMAT = 1  # of the JSON and the CSV
TRANSCRIPT_FORMAT = 1
_LONGEST_OPTION = 60
_COUNTS = ("seconds_per_move", "games", "deals", "truncations", "forfeits", "clairvoyant")


def option_text(value: Any) -> str:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return text if len(text) <= _LONGEST_OPTION else "custom"


def heading(stamp: dict[str, Any]) -> str:
    given = {name: value for name, value in stamp["options"].items() if value is not None}
    options = " ".join(f"{name}={option_text(value)}" for name, value in given.items())
    deals = f"{stamp['deals']:,} {stamp['split']} deal{'s' * (stamp['deals'] > 1)}"
    if "list_digest" in stamp:
        count = stamp.get("positions")
        source = "a list" if count is None else f"{count:,} position{'s' * (count > 1)}"
        deals += f" from {source} ({stamp['list_digest']})"
    return (
        f"{stamp['env']} {options}\n"
        f"{stamp['games']:,} games on {deals}, seed {stamp['seed']}, "
        f"MeadowGym {stamp['meadowgym']}. Brackets hold 95% intervals."
    )


def transcripts_beside(records: PathLike) -> Path:
    """games.jsonl has games.transcripts.jsonl, and games.jsonl.gz has games.transcripts.jsonl.gz."""
    path = Path(records)
    packed = path.suffix if path.suffix.lower() == ".gz" else ""
    stem = path.name.removesuffix(packed).removesuffix(".jsonl")
    return path.with_name(f"{stem}.transcripts.jsonl{packed}")


def refuse_replacing_records(path: PathLike) -> None:
    """Other outputs can be made again, but a file of records may hold games that cannot."""
    if Path(path).is_file() and Path(path).stat().st_size:
        raise FileExistsError(
            f"{path} already exists: choose another name, or replace it (--overwrite, or overwrite=True)"
        )


class Results(Figures):
    """The games of an arena or an evaluation, and their statistics. Printing it shows them as tables.

    An agent's name is its label or its spec. For an object, it is the attribute `name`, or else the class's
    name.

    Attributes:
        standings: A dict from each agent's name to its standing, in the order given.
        ratings: A dict from each agent's name to an estimate of its Bradley-Terry rating, on the Elo scale.
            The ratings average 0. The dict is empty if only one agent played.
        differences: A list with a paired difference for each pair of agents.
        training_seeds: A dict from an agent's name to its number of training seeds. It lists only agents that
            are folders from `meadowgym train --seeds`.
    """

    @property
    def _ranked(self) -> list[Standing]:
        """The standings, best first."""
        return sorted(self.standings.values(), key=lambda each: -self.ratings.get(each.name, UNKNOWN).mean)

    def _label(self, standing: Standing) -> str:
        label = standing.name
        if seeds := self.training_seeds.get(standing.name):
            label += f" ({seeds} training seed{'s' * (seeds > 1)})"
        return f"{label} (sees the future)" if standing.clairvoyant else label

    @property
    def _heading(self) -> str:
        notes = [
            f"They include the spread between the {seeds} training seeds of {printable(name)}."
            if seeds > 1
            else f"They include no spread between training seeds for {printable(name)}, which has only one."
            for name, seeds in self.training_seeds.items()
        ]
        return "\n".join([heading(self.stamp), *notes])

    def _seeds_column(self, name: str) -> dict[str, int | None]:
        """Only results with a folder of training seeds have it."""
        return {"training_seeds": self.training_seeds.get(name)} if self.training_seeds else {}

    def record(self, game: int) -> dict[str, Any]:
        """Make the record of one game.

        Args:
            game: The game's number, counted from 0. Games are ordered by pair of agents, then by deal, then
                by the seat of the pair's first agent.

        Returns:
            The record, a dict that `envs.replay` takes.

        Raises:
            ValueError: There is no game with that number.
        """
        game = whole_number("game", game, 0, self.games - 1)
        for match, played in self._matches:
            if game < match.games:
                return record_of(match, played, game)
            game -= match.games
        raise AssertionError("every game belongs to a match")

    def _distinct_games(self) -> Iterator[tuple[Match, Played, int]]:
        """An agent that meets itself, and has no chance of its own, plays one game in every seating."""
        seen = set()
        for match, played in self._matches:
            sides = {participant.spec or id(participant.loaded) for participant in match.participants}
            for game in range(match.games):
                if match.opponent and len(sides) == 1 and not match.has_language_model:
                    key = *sides, game // len(match.seatings), played.actions_of(game).tobytes()
                    if key in seen:
                        continue
                    seen.add(key)
                yield match, played, game

    def _transcripts(self) -> Iterator[dict[str, Any]]:
        for number, (match, played, game) in enumerate(self._distinct_games(), 1):
            if isinstance(played, Dialogues):
                record, (rules, decisions) = record_of(match, played, game), played.transcripts[game]
                yield {
                    "format": TRANSCRIPT_FORMAT,
                    "record": number,
                    **{key: record[key] for key in ("game", "deal", "agents", "prompt_version")},
                    "rules": rules,
                    "decisions": [decision.plain() for decision in decisions],
                }

    def save_records(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write every game as a record, one per line.

        If an agent plays against itself and repeats a game exactly, that game is written once. A language
        model's transcripts go to a second file, such as `games.transcripts.jsonl` for `games.jsonl`.

        Args:
            path: The file to write. It is gzipped if its name ends in `.gz`.
            overwrite: If True, replace an existing file and its transcripts.

        Raises:
            FileExistsError: The file exists and is not empty, and `overwrite` is False.
        """
        beside = transcripts_beside(path)
        has_model = any(match.has_language_model for match, _ in self._matches)
        for each in () if overwrite else (path, *[beside] * has_model):
            refuse_replacing_records(each)
        write_records(path, (record_of(*game) for game in self._distinct_games()))
        if has_model:
            write_objects(beside, Kind("transcript"), self._transcripts())
        elif overwrite:  # they were those of the games that are gone
            beside.unlink(missing_ok=True)

    def to_dict(self) -> dict[str, Any]:
        """Convert the statistics to plain values, as `--json` prints them.

        Returns:
            A dict that `json.dumps` takes. It has the versions, options, split and seed, and the keys
            `"agents"`, `"head_to_head"`, `"differences"` and `"forfeits"`. Each estimate is a dict of
            `"mean"`, `"low"` and `"high"`.
        """
        lists = {
            "agents": [
                vars(each) | {"rating": self.ratings.get(name)} | self._seeds_column(name)
                for name, each in self.standings.items()
            ],
            "differences": list(map(vars, self.differences)),
            "forfeits": list(map(vars, self.forfeits)),
            "head_to_head": self.head_to_head,
        }
        return {"format": FORMAT, **self.stamp, **json_values(lists)}

    def save_csv(self, path: PathLike) -> None:
        """Write the statistics as CSV, with one row per agent.

        Args:
            path: The file to write or replace.
        """
        stamp = {name: self.stamp[name] for name in ("meadowgym", "env", "split", "seed")}
        listing = self._matches[0][0].listing
        rows = [
            {
                "agent": each.name,
                "rating": self.ratings.get(each.name, UNKNOWN),
                "win_share": each.win_share,
                "score": each.score,
                **each.awards,
                **{name: getattr(each, name) for name in _COUNTS},
                "agent_seed": each.seed,
                "format": FORMAT,
                **stamp,
                "options": json.dumps(self.game.options),
                "weights": each.weights,
                "digest": each.digest,
                **self._seeds_column(each.name),
                **listing,
                **usage_columns(each.usage, (other.usage for other in self.standings.values())),
            }
            for each in self._ranked
        ]
        write_csv(path, rows)

    def _seat_rows(self) -> Iterator[dict[str, Any]]:
        first, has_seeds = 0, bool(self.training_seeds)
        for match, played in self._matches:
            seatings, participants = match.seatings, match.participants
            for deal, seating, seat in np.ndindex(played.scores.shape):
                player = participants[seatings[seating, seat]].playing(match.lanes[deal])
                forfeiter, sides = played.forfeiters[deal, seating], seatings[seating]
                dealt = match.deal(deal)
                same_agent = match.opponent and forfeiter != NOBODY and sides[forfeiter] == sides[seat]
                yield {
                    "game": first + deal * len(seatings) + seating,
                    **{"split": dealt.split, "seed": dealt.seed, "lane": dealt.lane, "seat": seat},
                    "agent": player.name,
                    "score": int(played.scores[deal, seating, seat]),
                    "win_share": float(played.shares[deal, seating, seat]),
                    "truncated": bool(played.truncated[deal, seating]),
                    "forfeited": bool(forfeiter == seat or same_agent),
                    "format": FORMAT,
                    **({"training_seed": player.training_seed} if has_seeds else {}),
                    **({} if match.named is None else {"episode": dealt.episode}),
                    **({} if match.positions is None else {"position": deal % match.position_count}),
                }
            first += match.games

    def save_scores(self, path: PathLike) -> None:
        """Write the raw scores as CSV, with one row per seat of each game.

        Games are numbered as for `record`.

        Args:
            path: The file to write or replace.
        """
        write_csv(path, self._seat_rows())

    def save_table(self, path: PathLike) -> None:
        """Write the standings as a table for a document.

        Args:
            path: The file to write or replace. Its suffix is `.md` for Markdown, or `.tex` for LaTeX.

        Raises:
            ValueError: The file has another suffix.
        """
        write_table(path, self._standing_rows())

    def save_plot(self, path: PathLike) -> None:
        """Plot each agent's rating, win share and mean score, with their intervals.

        Args:
            path: The file to write or replace. Its suffix is `.png`, `.svg` or `.pdf`.

        Raises:
            ValueError: The file has another suffix.
            ImportError: The `plots` extra is not installed.
        """
        ranked = self._ranked
        panels = {
            "Rating (Elo scale)": [self.ratings[each.name] for each in ranked if self.ratings],
            "Win share (%)": [each.win_share for each in ranked],
            "Mean score": [each.score for each in ranked],
        }
        save_panels(path, self._heading, list(map(self._label, ranked)), panels)

    def _forfeit_lines(self) -> list[str]:
        by_agent = defaultdict(list)
        for forfeit in self.forfeits:
            by_agent[forfeit.agent].append(forfeit)
        return [
            f"{printable(name)} forfeited {len(lost):,} of {self.standings[name].games:,} games, "
            f"first in game {lost[0].game}: {lost[0].reason}"
            for name, lost in by_agent.items()
        ]

    def _random_moves_column(self, standing: Standing) -> dict[str, str]:
        """It stands beside the scores, which mean little without it."""
        if not any(each.usage for each in self.standings.values()):
            return {}
        return {"random moves": f"{standing.usage.unanswered_rate:.1%}" if standing.usage else "-"}

    def _standing_rows(self) -> list[dict[str, str]]:
        return [
            {
                "agent": self._label(each),
                **({"rating": f"{self.ratings[each.name]:z.0f}"} if self.ratings else {}),
                "win share": f"{each.win_share:.1%}",
                "score": f"{each.score:z.1f}",
                "a move": duration(each.seconds_per_move),
                "truncated": f"{each.truncations:,}",
                "forfeits": f"{each.forfeits:,}",
                **self._random_moves_column(each),
            }
            for each in self._ranked
        ]

    def _matrix_rows(self) -> list[dict[str, str]]:
        """The columns are numbered, as names can be long."""
        names = [each.name for each in self._ranked]
        title = "deals won against" if self.game.players == 1 else "win share against"
        return [
            {title: f"{rank} {name}"}
            | {
                str(column): f"{shares[other].mean:.1%}" if other in shares else "-"
                for column, other in enumerate(names, 1)
            }
            for rank, name in enumerate(names, 1)
            if (shares := self.head_to_head[name])
        ]

    def _tables(self) -> list[list[dict[str, str]]]:
        weights = [
            {"played by": each.name, "weights": each.weights, "digest": each.digest}
            for each in self._ranked
            if each.weights
        ]
        awards = [
            {"at least": self._label(each)} | {award: f"{rate:.1%}" for award, rate in each.awards.items()}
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
        tables = self._standing_rows(), awards, self._matrix_rows(), differences, weights
        return [rows for rows in tables if rows]

    def __str__(self) -> str:
        usage = usage_text({each.name: each.usage for each in self._ranked})
        return "\n\n".join([self._heading, *map(aligned, self._tables()), *usage, *self._forfeit_lines()])

    __repr__ = __str__


class Evaluation(Results):
    """What `evaluate` returns. It has every attribute and method of an arena's results, and these too.

    Attributes:
        standing: The agent's standing.
        win_share: An estimate of the agent's win share, from 0 to 1.
        score: An estimate of the agent's mean final score, in points.
    """

    def _matrix_rows(self) -> list[dict[str, str]]:
        return []  # it would only repeat the win shares

    @property
    def standing(self) -> Standing:
        return next(iter(self.standings.values()))

    @property
    def win_share(self) -> Estimate:
        return self.standing.win_share

    @property
    def score(self) -> Estimate:
        return self.standing.score
