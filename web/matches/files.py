"""The table's own file of a game: a line of JSON, and for a dealt game a second line with its record."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ... import envs
from ...envs.drawing.narration import headline
from ...envs.records.format import check_record
from ...envs.registry import refuse_files
from ...envs.util.checks import sequence, whole_number
from ...envs.util.files import replacing
from ...envs.util.formats import compact_json, format_number, json_object, parse_json
from ...games import TITLES
from ..catalogue import Catalogue
from .dealt import DealtMatch
from .match import Assistance, Match
from .real import RealMatch

FORMAT = 1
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


def write_match(path: Path, match: Match) -> None:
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
    else:
        lines = [head | {"options": match.game.options, "agents": match.credits}]
    with replacing(path) as draft:
        draft.write_text("".join(f"{compact_json(line)}\n" for line in lines), encoding="utf-8")


def _head(line: bytes) -> dict[str, Any]:
    head = json_object("the first line", parse_json(line))
    format_number(head.get("format"), FORMAT)
    return head


def read_summary(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        head = _head(file.readline())
    return json_object("summary", head.get("summary")) | {"game": head.get("game"), "real": head.get("real")}


def _start(head: dict[str, Any], rest: bytes, catalogue: Catalogue) -> Match:
    if not head.get("real"):
        record = parse_json(rest)
        check_record(record)
        return DealtMatch(record, catalogue)
    name, options = str(head.get("game")), json_object("options", head.get("options"))
    refuse_files(name, options)
    credits = list(map(str, sequence("agents", head.get("agents"), "names")))
    return RealMatch(envs.game(name, **options), credits, catalogue)


def read_match(path: Path, catalogue: Catalogue) -> Match:
    first, _, rest = path.read_bytes().partition(b"\n")
    head = _head(first)
    match = _start(head, rest, catalogue)
    for entry in sequence("history", head.get("history"), "moves and answers"):
        match.enter(str(entry))
    match.revision = whole_number("revision", head.get("revision"), 0, _MOST_REVISIONS)
    match.assistance = Assistance(**Assistance().added_to(head.get("assistance")))
    numbers, last = sequence("stood_in", head.get("stood_in"), "numbers"), len(match.positions) - 1
    match.stood_in = {whole_number("a move in stood_in", number, 0, last) for number in numbers}
    return match
