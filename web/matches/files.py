"""The table's own file of a game: a line of JSON, and for a dealt game a second line with its record."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ... import envs
from ...envs.drawing.narration import headline
from ...envs.drawing.scene import printable
from ...envs.positions.format import Position
from ...envs.records.format import check_record
from ...envs.registry import refuse_files
from ...envs.util.checks import one_of, sequence, whole_number
from ...envs.util.formats import compact_json, format_number, json_object, parse_json
from ...games import TITLES
from ..catalogue import Catalogue
from ..guides import Errand
from .dealt import DealtMatch
from .match import MAX_MOVES, Assistance, Match
from .real import MAX_CORRECTIONS, RealMatch, Undone
from .stretch import Stretch

FORMAT = 1
REAL_FORMAT = 2  # only for a real table. A dealt game's record has its own format
_UNDONE, _ERRANDS = TypeAdapter(list[Undone]), TypeAdapter(list[Errand])
_MOST_REVISIONS = 2**53  # that a page can count


def _summary(match: Match) -> dict[str, Any]:
    """For the list of games, which must not have to play each one through."""
    return {
        "title": TITLES[match.game.name],
        "names": match.names,
        "moves": match.moves_in_all,
        "over": match.over,
        "status": "A draw is to be entered." if match.chance else headline(match.position, match.names),
    }


def _stretch_keys(stretch: Stretch) -> dict[str, Any]:
    start = {"position": stretch.begun_at} if stretch.begun_at else {"options": stretch.live.game.options}
    return start | {
        "correction": stretch.correction,
        "carried": stretch.carried,
        "history": stretch.live.history,
        "untapped": [place for place, entry in enumerate(stretch.entries) if not entry.tapped],
        "stood_in": sorted(stretch.stood_in),
    }


def encode_match(match: Match) -> bytes:
    head = {
        "format": REAL_FORMAT if match.real else FORMAT,
        "game": match.game.name,
        "real": match.real,
        "summary": _summary(match),
        "revision": match.revision,
        "token": match.token,
        "assistance": asdict(match.assistance),
    }
    if isinstance(match, RealMatch):
        stretches = list(map(_stretch_keys, match.stretches))
        shown = {"undone": match.undone, "leftover": match.leftover, "steps_done": match.steps_done}
        lines = [head | {"agents": match.credits, "stretches": stretches} | shown]
    else:
        assert isinstance(match, DealtMatch)
        numbers = {"stood_in": sorted(match.stood_in), "followed": sorted(match.followed)}
        lines = [head | numbers | {"history": match.history}, match.opened]
    return "".join(f"{compact_json(line)}\n" for line in lines).encode()


def _head(line: bytes) -> dict[str, Any]:
    head = json_object("the first line", parse_json(line))
    format_number(head.get("format"), REAL_FORMAT, usual=FORMAT)
    return head


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"text is expected, not {value!r:.60}")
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


def _history(keys: dict[str, Any]) -> list[str]:
    return list(map(str, sequence("history", keys.get("history"), "moves and answers")))


def _numbers(keys: dict[str, Any], name: str, count: int) -> set[int]:
    numbers = sequence(name, keys.get(name, []), "numbers")
    return {whole_number(f"a number in {name}", number, 0, count - 1) for number in numbers}


def _dealt(head: dict[str, Any], rest: bytes, catalogue: Catalogue) -> Match:
    record = parse_json(rest)
    check_record(record)
    match = DealtMatch(record, catalogue)
    for entry in _history(head):
        match.enter(entry, tapped=True)
    match.stood_in = _numbers(head, "stood_in", len(match.positions))
    match.followed = _numbers(head, "followed", len(match.positions))
    return match


def _start(name: str, keys: dict[str, Any]) -> envs.Game | Position:
    if "position" in keys:
        return json_object("position", keys["position"])
    options = json_object("options", keys.get("options"))
    refuse_files(name, options)
    return envs.game(name, **options)


def _stretch(name: str, value: object) -> Stretch:
    keys = json_object("a stretch", value)
    history = _history(keys)
    carried = whole_number("carried", keys.get("carried"), 0, len(history))
    stretch = Stretch(_start(name, keys), _text(keys.get("correction")), carried)
    untapped = _numbers(keys, "untapped", len(history))
    for place, entry in enumerate(history):
        stretch.enter(entry, tapped=place not in untapped)
    stretch.stood_in |= _numbers(keys, "stood_in", len(stretch.positions))
    return stretch


def _real(head: dict[str, Any], catalogue: Catalogue) -> Match:
    name, credits = str(head.get("game")), list(map(str, sequence("agents", head.get("agents"), "names")))
    if head["format"] == FORMAT:  # it has one stretch, whose keys stand in the head, and tells of no taps
        match = RealMatch([Stretch(_start(name, head))], credits, catalogue)
        match.enter_all(_history(head))
        match.stood_in |= _numbers(head, "stood_in", len(match.positions))
        return match
    stored = sequence("stretches", head.get("stretches"), "objects")
    whole_number("the number of stretches", len(stored), 1, MAX_CORRECTIONS + 1)
    stretches = [_stretch(name, keys) for keys in stored]
    if any((each.live.game.name, each.live.game.players) != (name, len(credits)) for each in stretches):
        raise ValueError(f"every stretch must be of {name} for {len(credits)}")
    match = RealMatch(stretches, credits, catalogue)
    match.undone = _UNDONE.validate_python(head.get("undone"))
    match.leftover = _ERRANDS.validate_python(head.get("leftover"))
    match.steps_done = bool(head.get("steps_done"))
    return match


def decode_match(data: bytes, catalogue: Catalogue) -> Match:
    first, _, rest = data.partition(b"\n")
    head = _head(first)
    match = _real(head, catalogue) if head.get("real") else _dealt(head, rest, catalogue)
    match.revision = whole_number("revision", head.get("revision"), 0, _MOST_REVISIONS)
    match.token = _text(head.get("token", ""))
    match.assistance = Assistance(**Assistance().added_to(head.get("assistance")))
    return match
