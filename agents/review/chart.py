"""The chart of a review: for each seat, its luck and the cost of its mistakes as the game goes on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...envs.drawing.scene import Area, Panel, Pen, mix, shortened
from ...envs.engine.core import Array
from .accounts import Totals
from .units import figure

_WIDTH, _FOOT, _LEFT, _RIGHT = 340, 24, 44, 10
_HEADING, _PLOT, _LONE_PLOT = 52, 70, 120  # heights, for each seat
_NAME_LENGTH = 40


class Palette(NamedTuple):
    paper: str
    ink: str
    luck: str
    mistakes: str


PALETTES = {
    "day": Palette("#fffdf6", "#26382c", "#1f6fb5", "#c93f2b"),
    "night": Palette("#272040", "#fbf1dc", "#6cc4ff", "#ff7d74"),
}


def _curve(pen: Pen, area: Area, heights: Array, colour: str, paper: str) -> None:
    """Steps, since a total changes only at a move. Each keeps its width, so the deal's luck shows too."""
    edges = np.linspace(area.x, area.x + area.width, len(heights) + 1).repeat(2)[1:-1]
    points = list(zip(edges.tolist(), heights.repeat(2).tolist(), strict=True))
    pen.line(points, colour, 2)
    pen.circle(points[-1], 3.5, colour, paper)


def _plot(
    pen: Pen, area: Area, curves: dict[str, Array], ends: list[float], unit: str, palette: Palette
) -> None:
    faint = mix(palette.ink, palette.paper, 0.3)
    rows = [area.y + area.height, area.y]
    zero = float(np.interp(0, ends, rows))
    pen.box(area, mix(palette.paper, palette.ink, 0.06), 3)
    pen.line([(area.x, zero), (area.x + area.width, zero)], mix(palette.ink, palette.paper, 0.6))
    pen.text((area.x - 5, zero), 0, 11, faint, "end")
    for value, y in zip(ends, rows, strict=True):
        if abs(y - zero) > 12:  # or the labels would collide
            pen.text((area.x - 5, y), figure(value, unit, signed=True), 11, faint, "end")
    for colour, values in curves.items():
        _curve(pen, area, np.interp(values, ends, rows), colour, palette.paper)


def chart(totals: Totals, names: Sequence[str], theme: str = "day") -> Panel:
    """All seats share one scale. Mistakes count downward, so that up is good in both curves."""
    palette, unit = PALETTES[theme], totals.unit
    curves = {"luck": totals.luck, "mistakes": -totals.mistakes}
    drawn = {title: values for title, values in curves.items() if values is not None}
    colours = {"luck": palette.luck, "mistakes": palette.mistakes}
    everything = np.concatenate([[0], *(values.ravel() for values in drawn.values())])
    ends = [everything.min(), everything.max()] if everything.any() else [-1, 1]
    height = _LONE_PLOT if len(names) == 1 else _PLOT
    panel = Panel(_WIDTH, len(names) * (_HEADING + height) + _FOOT)
    panel.pen.box((0, 0, panel.width, panel.height), palette.paper)
    area = Area(_LEFT, _HEADING, _WIDTH - _LEFT - _RIGHT, height)
    for seat, name in enumerate(names):
        pen = panel.pen.at(0, seat * (_HEADING + height))
        pen.text((4, 20), shortened(name, _NAME_LENGTH), 14, palette.ink, bold=True)
        for (title, values), x in zip(reversed(drawn.items()), (_WIDTH - _RIGHT, 200), strict=False):
            total = f"{title} {figure(values[-1, seat], unit, signed=True)}"
            pen.text((x, 39), total, 14, colours[title], "end", bold=True)
        own = {colours[title]: values[:, seat] for title, values in drawn.items()}
        _plot(pen, area, own, ends, unit, palette)
    pen, faint = panel.pen.at(0, panel.height - _FOOT / 2), mix(palette.ink, palette.paper, 0.3)
    pen.text((_LEFT, 0), "the deal", 11, faint)
    pen.text((_LEFT + area.width / 2, 0), f"in {unit}", 11, faint, "middle")
    pen.text((_WIDTH - _RIGHT, 0), f"move {len(totals.mistakes) - 1}", 11, faint, "end")
    return panel
