"""What only a game on a real table shows: the draw to enter, and the pieces to move."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

from ...envs.live.dealer import Chance
from ..decks import DECK_GUIDE
from ..guides import Errand, called, owned
from ..matches.real import RealMatch
from ..matches.stretch import Entry


def _answers(match: RealMatch, chance: Chance) -> list[dict[str, Any]]:
    """Outcomes that look alike, such as two cards of one recipe, are one answer."""
    answers = [match.guide.answer(match.game, chance, outcome) for outcome in chance.outcomes]
    distinct = {answer.label: answer for answer in reversed(answers)}.values()
    return [answer._asdict() for answer in sorted(distinct, key=lambda answer: answer.order)]


def _entered(match: RealMatch) -> dict[str, Any] | None:
    """The latest answers of one kind, so that a slip is seen at once."""
    last = match.stretch.entries[-1].chance if match.stretch.entries else None
    if last is None:
        return None

    def is_alike(entry: Entry) -> bool:
        return entry.chance is not None and entry.chance[:2] == last[:2]

    run = list(itertools.takewhile(is_alike, reversed(match.stretch.entries)))
    return {
        "caption": "Entered" if last.seat is None else f"Entered for {called(match.names[last.seat])}",
        "answers": [match.guide.answer(match.game, last, entry.text)._asdict() for entry in reversed(run)],
    }


def _with_name(match: RealMatch, seat: int | None, text: str) -> str:
    """A question names a seat by its number, and the page by its player. No seat begins a sentence."""
    if seat is None:
        return text
    name = match.names[seat]
    return re.sub(rf"Seat {seat}('s)?", lambda found: owned(name) if found[1] else called(name), text)


def _draw(match: RealMatch, chance: Chance) -> dict[str, Any]:
    detail, stop, question = chance.text.rpartition(". ")
    return {
        "kind": chance.kind,
        "question": _with_name(match, chance.seat, question),
        "detail": _with_name(match, chance.seat, detail + stop.strip()),
        "answers": _answers(match, chance),
        "entered": _entered(match),
    }


def _lists(errands: Iterable[Errand]) -> list[dict[str, Any]]:
    runs = itertools.groupby(errands, key=lambda errand: errand.whose)
    return [{"whose": whose, "steps": [errand.text for errand in run]} for whose, run in runs]


def _note(match: RealMatch) -> str:
    if match.undone:
        return match.undone[-1].note
    return f"Corrected: {match.stretch.correction}." if match.is_just_corrected else ""


def real_table(match: RealMatch) -> dict[str, Any]:
    errands = _lists(match.errands())
    earlier = _lists(step for undone in match.undone[:-1] for step in undone.steps if not match.steps_done)
    words = " ".join(step for errand in (*earlier, *errands) for step in errand["steps"])
    legend = [sentence for used, sentence in match.guide.LEGEND.items() if used in words]
    if match.undone and match.undone[-1].steps:
        legend.insert(0, "Put back only what you had really moved.")
    return {
        "draw": match.chance and _draw(match, match.chance),
        "errands": errands,
        "earlierUndos": earlier,
        "legend": " ".join(legend),
        "note": _note(match),
        "canCorrect": not match.over and (not match.chance or DECK_GUIDE.is_in(match.game.name)),
    }
