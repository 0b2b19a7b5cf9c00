"""A set of puzzles, and how it is written."""

import hashlib
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from ...envs import Game, States
from ...envs.util.checks import whole_number
from ...envs.util.files import PathLike
from ...envs.util.formats import compact_json
from ...envs.util.json_lines import Kind, write_objects

FORMAT = 1
MAX_PUZZLES = 10_000
PUZZLE = Kind("puzzle", typed=True)


@dataclass(frozen=True)
class Puzzle:
    """A position with a known value for every legal move. Any move of the highest value solves it.

    Attributes:
        values: A dict from the text of each legal move to its value, a float. The unit is win share in
            Dandelions, and points in Sour Solo.
    """

    theme: str
    kind: str  # how the values were found, such as "exact" or "searched"
    values: dict[str, float]
    position: dict[str, Any]
    margin: float = 0.0  # half the widest 95% interval of a move's loss, or 0 if the values are exact
    player: str = ""  # the agent that reached the position

    @property
    def best_moves(self) -> list[str]:
        return [move for move in self.values if self.loss(move) == 0]

    def loss(self, move: str | None) -> float:
        """What a legal move loses against the best. None, an illegal answer, loses what the worst does."""
        values = self.values.values()
        return round(max(values) - (min(values) if move is None else self.values[move]), 12)


def _in_turn(groups: Iterable[list[int]]) -> list[int]:
    """One of each group in turn, for as long as each lasts."""
    return [place for row in itertools.zip_longest(*groups) for place in row if place is not None]


def mixed(puzzles: Sequence[Puzzle]) -> list[int]:
    """The puzzles' places, in an order in which the themes take turns, and within a theme the kinds."""
    themes: dict[str, dict[str, list[int]]] = {}
    for place, puzzle in enumerate(puzzles):
        themes.setdefault(puzzle.theme, {}).setdefault(puzzle.kind, []).append(place)
    by_theme = []
    for number, theme in enumerate(sorted(themes)):
        kinds = [places for _, places in sorted(themes[theme].items())]
        start = number % len(kinds)  # so that the themes do not all begin with the same kind
        by_theme.append(_in_turn(kinds[start:] + kinds[:start]))
    return _in_turn(by_theme)


class PuzzleSet:
    """The puzzles for one game and its options, as `puzzles.load` and `puzzles.make` return them.

    Attributes:
        puzzles: A tuple of the puzzles.
    """

    def __init__(self, name: str, game: Game, unit: str, puzzles: Sequence[Puzzle], made: Any = None) -> None:
        self.name, self.game, self.unit, self.puzzles = name, game, unit, tuple(puzzles)
        self.made = made  # the release, split and seed, if `make` made it

    def __len__(self) -> int:
        return len(self.puzzles)

    def __repr__(self) -> str:
        return f"<{len(self)} puzzles of {self.game.env_id}: {self.name}, digest {self.digest}>"

    @cached_property
    def digest(self) -> str:
        """Changes with any position, value or label, and with nothing else."""
        puzzles = [
            [each.theme, each.kind, sorted((move, float(value)) for move, value in each.values.items())]
            for each in self.puzzles
        ]
        positions = [each.position for each in self.puzzles]
        facts = compact_json([self.game.env_id, self.unit, puzzles, positions])
        return hashlib.sha256(facts.encode()).hexdigest()[:16]

    def states(self, seed: int = 0) -> States:
        """The positions, a row each. The seed draws what is unseen."""
        return States.from_positions([each.position for each in self.puzzles], seed, "test", game=self.game)

    def first(self, count: int) -> list[int]:
        """The places of `count` puzzles, with the themes evenly mixed. A larger count only adds to them."""
        return mixed(self.puzzles)[: whole_number("first", count, 1, len(self))]

    def save(self, path: PathLike) -> None:
        """Write the set as JSON lines.

        Args:
            path: The file to write or replace. It is gzipped if its name ends in `.gz`.
        """
        header = {
            "format": FORMAT,
            "puzzles": len(self),
            "game": self.game.name,
            "options": self.game.options,
            "unit": self.unit,
            "made": self.made,
        }
        write_objects(path, PUZZLE, [header, *map(asdict, self.puzzles)])
