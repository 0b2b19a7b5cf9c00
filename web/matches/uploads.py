"""Files of records or positions that a page sends: a list of their games, and one of them to open."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

from ...envs.drawing.scene import clipped, printable
from ...envs.records.files import PositionError, parse_games
from ...envs.records.format import Record, begins_at_position
from ...games import TITLES
from ..catalogue import Catalogue
from ..refusals import Refusal
from .dealt import DealtMatch, secret_deal
from .match import Match
from .real import RealMatch

MAX_RECORD_NUMBER = 100_000  # how far into a file the table reads
_LISTED = 20
_NAME_LENGTH = 40
_UNREADABLE = "This file cannot be opened: it is damaged, or is not a game that this release can read."


@contextlib.contextmanager
def _in_plain_words(sentence: str) -> Iterator[None]:
    try:
        yield
    except PositionError as error:
        raise Refusal(400, f"This position cannot be played. In {error}.") from None
    except ValueError as error:
        raise Refusal(400, sentence, error) from None


def _records(data: bytes, first: int) -> Iterator[Record]:
    """Those from number `first` on, of which there is at least one."""
    number = 0
    with _in_plain_words(_UNREADABLE):
        for number, record in enumerate(parse_games(data, "the file", secret_deal()), 1):
            if number >= first:
                yield record
    if number < first:
        raise Refusal(400, f"The file holds fewer than {first:,} games: it has {number:,}.")


def _listed(number: int, record: Record) -> dict[str, Any]:
    scores = (record.get("result") or {}).get("scores")
    return {
        "number": number,
        "title": TITLES[record["game"]],
        "agents": [clipped(printable(name), _NAME_LENGTH) for name in record.get("agents") or ()],
        "moves": len(record["moves"]),
        "fromPosition": begins_at_position(record),
        "scores": scores if isinstance(scores, list) and all(type(n) is int for n in scores) else None,
    }


def contents(data: bytes, first: int) -> dict[str, Any]:
    """Some of a file's games. Those before a damaged place can still be chosen."""
    games: list[dict[str, Any]] = []
    try:
        for number, record in enumerate(itertools.islice(_records(data, first), _LISTED + 1), first):
            games.append(_listed(number, record))
    except Refusal:
        if not games:
            raise
        return {"games": games, "more": True}  # asking for more tells what is wrong
    return {"games": games[:_LISTED], "more": len(games) > _LISTED}


def opened(data: bytes, number: int, catalogue: Catalogue) -> Match:
    """A record from a real table goes on there, since its unseen draws are only padding."""
    record = next(_records(data, number))
    assistance = record.get("assistance")
    with _in_plain_words("This game cannot be opened: the table cannot follow its moves."):
        if isinstance(assistance, dict) and "padded" in assistance:
            return RealMatch.from_record(record, catalogue)
        return DealtMatch(record, catalogue)
