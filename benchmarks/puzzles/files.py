"""Read a set of puzzles: a shipped one by its name, or a file of JSON lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ... import envs
from ...envs.registry import refuse_files
from ...envs.util.checks import listing, one_of, real_number, whole_number
from ...envs.util.files import PathLike
from ...envs.util.formats import Stored, at, format_number, json_object
from ...envs.util.json_lines import objects
from .sets import FORMAT, MAX_PUZZLES, PUZZLE, Puzzle, PuzzleSet

MAX_VALUE = 10**6
_LONGEST_LABEL = 40
_SHIPPED, _SUFFIX = Path(__file__).with_name("shipped"), ".jsonl.gz"


def shipped_names(game: str | None = None) -> list[str]:
    """The shipped sets, or those of one game, the oldest first. A name is GAME-VERSION."""
    names = [path.name.removesuffix(_SUFFIX).rpartition("-") for path in _SHIPPED.glob(f"*{_SUFFIX}")]
    versions = sorted((name, int(version)) for name, _, version in names if game in (None, name))
    return [f"{name}-{version}" for name, version in versions]


def _label(name: str, value: object) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= _LONGEST_LABEL or not value.isprintable():
        raise ValueError(f"{name} must be text of 1 to {_LONGEST_LABEL} characters, not {value!r:.60}")
    return value


def _check_keys(what: str, line: dict[str, Any], needed: tuple[str, ...], optional: tuple[str, ...]) -> None:
    for key in needed:
        if key not in line:
            raise ValueError(f'{what} needs the key "{key}"')
    for key in line:
        one_of(f"a key of {what}", key, needed + optional)


def _game(header: dict[str, Any]) -> envs.Game:
    """Check the header, and make the game that it names."""
    if "puzzles" not in header:
        raise ValueError('this is no set of puzzles, which begins with a header that has the key "puzzles"')
    format_number(header.get("format"), FORMAT)
    _check_keys("the header", header, ("format", "puzzles", "game", "unit"), ("options", "made"))
    whole_number("puzzles", header["puzzles"], 1, MAX_PUZZLES)
    _label("unit", header["unit"])
    options = json_object("options", header.get("options", {}))
    refuse_files(header["game"], options)
    return envs.game(header["game"], **options)


def _values(given: object, states: envs.States) -> dict[str, float]:
    """By each move's own spelling."""
    legal, values = states.legal_moves(), {}
    for text, value in json_object("values", given).items():
        move = text if text in legal else states.move_text(states.parse_move(text))
        if move in values:
            raise ValueError(f"values has the move {move!r} twice")
        values[move] = real_number(f"the value of {move!r}", value, -MAX_VALUE, MAX_VALUE)
    if missing := [move for move in legal if move not in values]:
        raise ValueError(f"values needs every legal move, and lacks {missing[0]!r}")
    return values


def _puzzle(line: dict[str, Any], game: envs.Game) -> Puzzle:
    _check_keys("a puzzle", line, ("theme", "kind", "values", "position"), ("margin", "player"))
    position = json_object("position", line["position"])
    states = envs.States.from_positions([position], game=game)
    if states.done[0]:
        raise ValueError("the game is over in this position, so there is no move to find")
    return Puzzle(
        theme=_label("theme", line["theme"]),
        kind=_label("kind", line["kind"]),
        values=_values(line["values"], states),
        position=position,
        margin=real_number("margin", line.get("margin", 0), 0, MAX_VALUE),
        player=_label("player", line["player"]) if line.get("player", "") != "" else "",
    )


def _read(lines: Iterator[Stored], name: str) -> PuzzleSet:
    header = next(lines)
    with at(header.place):
        game = _game(header)
    count, puzzles = header["puzzles"], list[Puzzle]()
    for line in lines:
        with at(line.place):
            if len(puzzles) == count:
                raise ValueError(f"the header promises {count:,} puzzles, and this is one more")
            puzzles.append(_puzzle(line, game))
    if len(puzzles) < count:
        raise ValueError(
            f"{header.place}: the header promises {count:,} puzzles, but {len(puzzles):,} follow"
        )
    return PuzzleSet(name, game, header["unit"], puzzles, header.get("made"))


def file_of(source: PathLike) -> Path:
    """A shipped set's name wins over a file of that name, which is written `./NAME`."""
    return (
        _SHIPPED / f"{source}{_SUFFIX}"
        if isinstance(source, str) and source in shipped_names()
        else Path(source)
    )


def load(source: PathLike) -> PuzzleSet:
    """Read a set of puzzles.

    Args:
        source: A shipped set's name, such as `"sour_solo-1"`, or the path of a file of puzzles.

    Returns:
        A puzzle set.

    Raises:
        ValueError: There is no such set or file, or the file is damaged.
    """
    if not (path := file_of(source)).exists():
        names = listing(shipped_names())
        raise ValueError(f"there is no set of puzzles {str(source)!r:.200}; give a file, or one of {names}")
    with path.open("rb") as raw:
        return _read(objects(raw, str(source), PUZZLE), str(source))
