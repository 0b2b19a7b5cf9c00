"""A review in words, for the command line and the table alike."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from .accounts import Judgement, Totals, turns_of
from .units import POINTS, WIN_SHARE, amount, explained, figure, shows

_UNEXPLAINED = "What is unexplained is the adviser's own error, or play that is better than it knows."
_TRUNCATED = "The game was cut short by its limit of rounds. What that cost counts as unexplained."


class Mistake(NamedTuple):
    """A turn that cost something, shown by its worst move."""

    number: int  # of that move, counted from 0
    judged: Judgement
    loss: float  # of the whole turn
    size: str  # the loss in words


def notes(totals: Totals, names: Sequence[str]) -> list[str]:
    """What goes under the account."""
    lines = [explained(totals.unit, len(names), totals.win_points)]
    if totals.result is not None:
        lines.append(_TRUNCATED if totals.ending == "truncated" else _UNEXPLAINED)
    if totals.ending == "forfeited":
        lines.append("The game was forfeited, so the account stops just before that.")
    if totals.points_mistakes is not None:
        lines += [
            f"{name} gave up {amount(points, POINTS)} more once the game was lost."
            for name, points in zip(names, totals.points_mistakes[-1], strict=True)
            if shows(points, POINTS)
        ]
    return lines


def account(totals: Totals) -> dict[str, list[str]]:
    """Lines that add up to the result, each with a figure for every seat."""
    seats, unit = totals.by_seat(), totals.unit

    def line(key: str, sign: int = 1, signed: bool = True) -> list[str]:
        return [figure(sign * (seat[key] or 0), unit, signed) for seat in seats]

    if totals.result is None:
        return ({} if totals.luck is None else {"Luck": line("luck")}) | {"Mistakes": line("mistakes", -1)}
    is_lead = len(seats) > 1 and unit != WIN_SHARE
    lines = {"Expected": line("expected", signed=is_lead), "Luck": line("luck")}
    lines["Mistakes"] = line("mistakes", -1)
    if len(seats) > 1:
        lines["Rivals' mistakes"] = line("rivals_mistakes")
    lines["Unexplained"] = line("unexplained")
    lines["Result" if totals.ending in ("finished", "truncated") else "Outlook"] = line(
        "result", signed=is_lead
    )
    return lines


def costliest(judgements: Sequence[Judgement], totals: Totals, moves: Container[int]) -> list[Mistake]:
    """The mistakes among these moves, worst first. Those in a game that was already lost come last."""
    found = []
    for losses, in_points in ((totals.losses, False), (totals.points_losses, True)):
        if losses is None:
            continue
        unit, mistakes = POINTS if in_points else totals.unit, []
        for turn in turns_of(judgements):
            own = [move for move in turn.moves if move in moves]
            if shows(loss := float(losses[own].sum()), unit):
                worst = own[int(losses[own].argmax())]
                judged = (judgements[worst].in_points if in_points else None) or judgements[worst]
                size = amount(loss, unit) + " in a game that was already lost" * in_points
                mistakes.append(Mistake(worst, judged, loss, size))
        found += sorted(mistakes, key=lambda mistake: -mistake.loss)
    return found
