"""The table's own file of a game: a line of JSON, and for a dealt game a second line with its record."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ... import envs
from ...envs.drawing.narration import headline
from ...envs.drawing.scene import printable
from ...envs.records.format import check_record
from ...envs.registry import refuse_files
from ...envs.util.checks import one_of, sequence, whole_number
from ...envs.util.formats import compact_json, format_number, json_object, parse_json
from ...games import TITLES
from ..catalogue import Catalogue
from .dealt import DealtMatch
from .match import MAX_MOVES, Assistance, Match
from .real import RealMatch

FORMAT = 1
FORMAT_FROM_POSITION = 2  # only for a real table that began at one. A dealt game's record has its own format
_MOST_REVISIONS = 2**53  # that a page can count


def _summary(match: Match) -> dict[str, Any]:
    """For the list of games, which must not have to play each one through."""
    return {
        "title": TITLES[match.game.name],
        "names": match.names,
        "moves": len(match.moves),
        "over": match.over,
        "status": "A draw is to be entered." if match.chance else headline(match.position, match.names),
    }


def encode_match(match: Match) -> bytes:
    head = {
        "format": FORMAT,
        "game": match.game.name,
        "real": match.real,
        "summary": _summary(match),
        "revision": match.revision,
        "assistance": asdict(match.assistance),
        "stood_in": sorted(match.stood_in),
        "history": match.history,
    }
    if isinstance(match, DealtMatch):
        lines = [head, match.opened]
    elif isinstance(match, RealMatch) and match.begun_at:
        lines = [head | {"format": FORMAT_FROM_POSITION, "position": match.begun_at, "agents": match.credits}]
    else:
        lines = [head | {"options": match.game.options, "agents": match.credits}]
    return "".join(f"{compact_json(line)}\n" for line in lines).encode()


def _head(line: bytes) -> dict[str, Any]:
    head = json_object("the first line", parse_json(line))
    format_number(head.get("format"), FORMAT_FROM_POSITION, usual=FORMAT)
    return head


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"a summary must have text, not {value!r:.60}")
    return printable(value)


def read_summary(path: Path) -> dict[str, Any]:
    """Only the fields that the list shows, each checked, so that one game cannot spoil the list."""
    with path.open("rb") as file:
        head = _head(file.readline())
    summary = json_object("summary", head.get("summary"))
    return {
        "game": one_of("game", head.get("game"), TITLES),
        "real": bool(head.get("real")),
        "title": _text(summary.get("title")),
        "names": [_text(name) for name in sequence("names", summary.get("names"), "names")],
        "moves": whole_number("moves", summary.get("moves"), 0, MAX_MOVES),
        "over": bool(summary.get("over")),
        "status": _text(summary.get("status")),
    }


def _start(head: dict[str, Any], rest: bytes, catalogue: Catalogue) -> Match:
    if not head.get("real"):
        record = parse_json(rest)
        check_record(record)
        return DealtMatch(record, catalogue)
    credits = list(map(str, sequence("agents", head.get("agents"), "names")))
    if head["format"] == FORMAT_FROM_POSITION:
        return RealMatch(json_object("position", head.get("position")), credits, catalogue)
    name, options = str(head.get("game")), json_object("options", head.get("options"))
    refuse_files(name, options)
    return RealMatch(envs.game(name, **options), credits, catalogue)


def decode_match(data: bytes, catalogue: Catalogue) -> Match:
    first, _, rest = data.partition(b"\n")
    head = _head(first)
    match = _start(head, rest, catalogue)
    for entry in sequence("history", head.get("history"), "moves and answers"):
        match.enter(str(entry))
    match.revision = whole_number("revision", head.get("revision"), 0, _MOST_REVISIONS)
    match.assistance = Assistance(**Assistance().added_to(head.get("assistance")))
    numbers, last = sequence("stood_in", head.get("stood_in"), "numbers"), len(match.positions) - 1
    match.stood_in = {whole_number("a move in stood_in", number, 0, last) for number in numbers}
    return match
