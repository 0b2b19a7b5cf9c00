"""What only a game on a real table shows: the draw to enter, and the pieces to move."""

import itertools
import re
from typing import Any

from ...envs.live.dealer import Chance
from ..matches.real import Entry, RealMatch


def _answers(match: RealMatch, chance: Chance) -> list[dict[str, Any]]:
    """Outcomes that look alike, such as two cards of one recipe, are one answer."""
    answers = [match.guide.answer(match.game, chance, outcome) for outcome in chance.outcomes]
    distinct = {answer.label: answer for answer in reversed(answers)}.values()
    return [answer._asdict() for answer in sorted(distinct, key=lambda answer: answer.order)]


def _entered(match: RealMatch) -> dict[str, Any] | None:
    """The latest answers of one kind, so that a slip is seen at once."""
    last = match.entries[-1].chance if match.entries else None
    if last is None:
        return None

    def is_alike(entry: Entry) -> bool:
        return entry.chance is not None and entry.chance[:2] == last[:2]

    run = list(itertools.takewhile(is_alike, reversed(match.entries)))
    return {
        "caption": "Entered" if last.seat is None else f"Entered for {_named(match, last.seat)}",
        "answers": [match.guide.answer(match.game, last, entry.text)._asdict() for entry in reversed(run)],
    }


def _named(match: RealMatch, seat: int) -> str:
    return "you" if match.names[seat] == "You" else match.names[seat]


def _with_name(match: RealMatch, seat: int | None, text: str) -> str:
    """A question names a seat by its number, and the page by its player."""
    if seat is None:
        return text
    name = _named(match, seat)
    own = f"{name}'s" if name != "you" else "Your" if text.startswith("Seat") else "your"
    return re.sub(rf"Seat {seat}('s)?", lambda found: own if found[1] else name, text)


def _draw(match: RealMatch, chance: Chance) -> dict[str, Any]:
    detail, stop, question = chance.text.rpartition(". ")
    return {
        "kind": chance.kind,
        "question": _with_name(match, chance.seat, question),
        "detail": _with_name(match, chance.seat, detail + stop.strip()),
        "answers": _answers(match, chance),
        "entered": _entered(match),
    }


def _taken_back(match: RealMatch, entry: Entry) -> str:
    if entry.chance:
        return f"Taken back: {match.guide.answer(match.game, entry.chance, entry.text).label}."
    labels = {choice.move: choice.label for choice in match.guide.prompt(match.position).choices}
    return f"Taken back, with all that followed: {labels[entry.text]}."


def real_table(match: RealMatch) -> dict[str, Any]:
    """After an undo there are no errands, as those that led here have been done."""
    undone = match.taken_back
    runs = itertools.groupby(() if undone else match.errands(), key=lambda errand: errand.whose)
    return {
        "draw": match.chance and _draw(match, match.chance),
        "errands": [{"whose": whose, "steps": [errand.text for errand in run]} for whose, run in runs],
        "note": _taken_back(match, undone) if undone else "",
    }
