"""The form that describes a real table, with what its values come to."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from ... import envs
from ...envs.drawing.parts import joined
from ...envs.positions.format import Position
from ..matches.describing import Description, to_join
from ..matches.real import RealMatch


def _figure(total: int | list[int] | dict[str, int]) -> str:
    """Of a number, of one for each seat, or of one for each kind."""
    if isinstance(total, list):
        return joined(list(map(str, total)))
    return str(sum(total.values()) if isinstance(total, dict) else total)


def _totals(position: Position | None) -> str:
    """What the person can count on the table, as a check."""
    totals = position["totals"] if position else {}
    return " · ".join(f"{name.capitalize()}: {_figure(total)}" for name, total in totals.items())


def _shown(described: Description, check: Callable[[], Position | None]) -> dict[str, Any]:
    try:
        totals, problem = _totals(check()), ""
    except ValueError as error:
        totals, problem = "", f"{error}."
    sections = [asdict(section) for section in described.form.sections]
    return {
        "sections": sections,
        "changed": bool(described.form.changed),
        "totals": totals,
        "problem": problem,
    }


def joining(game: envs.Game, players: list[str], values: Mapping[str, str]) -> dict[str, Any]:
    described = to_join(game, players, values)
    return _shown(described, described.position) | {
        "note": "Enter the table as it stands when a turn begins."
    }


def correcting(match: RealMatch, values: Mapping[str, str]) -> dict[str, Any]:
    described = match.described(values)

    def check() -> Position | None:
        start = match.corrected_stretch(described).begun_at
        return None if match.chance else start

    note = "Pick whatever differs from your table."
    if not match.positions:
        note = "During the set-up, only the cards' recipes can be corrected here. Undo takes an entry back."
    elif match.chance:
        note = "A move is half made, so no piece can be moved here. For that, enter the draw or press Undo."
    return _shown(described, check) | {"note": note}
