"""A panel for each section of a report. This needs the `plots` extra."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from ...envs.util.files import PathLike
from ..statistics.plots import INK, MUTED, new_figure, save_figure, tidy
from .ours import TABLES
from .prompts import MILLISECONDS
from .report import Report, amount, hardware, times
from .sections import SECONDS

_TIMES = {SECONDS: "seconds (less is better)", MILLISECONDS: "milliseconds (less is better)"}

_PEER = "#b9b9b9"
_LINES = (INK, "#d98032", "#5a9a52")
_PANEL_WIDTH, _BAR_HEIGHT, _FRAME_HEIGHT = 7, 0.3, 0.9  # inches
_CURVE_BARS = 6  # the height of the panel of curves
_LABEL_ROOM, _NAME_WIDTH = 1.4, 38


def _bars(axes: Any, figures: Sequence[dict[str, Any]]) -> None:
    unit = figures[0]["unit"]
    baselines = {figure["baseline"] for figure in figures}
    for row, figure in enumerate(figures):
        ours = figure["name"].startswith(tuple(table.title for table in TABLES))
        axes.barh(
            row, figure["median"], 0.7, color=INK if ours and figure["name"] not in baselines else _PEER
        )
        axes.plot([figure["low"], figure["high"]], [row, row], color="black", linewidth=1)
        label = amount(figure["median"], unit) + (f"  ({times(figure['ratio'])})" if figure["ratio"] else "")
        axes.annotate(label, (figure["high"], row), (5, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(len(figures)), [textwrap.fill(figure["name"], _NAME_WIDTH) for figure in figures])
    axes.set_ylim(len(figures) - 0.5, -0.5)
    axes.set_xlim(0, _LABEL_ROOM * max(figure["high"] for figure in figures))
    axes.set_xticks([])
    axes.set_xlabel(_TIMES.get(unit, unit), color=MUTED)
    tidy(axes, grid="x")


def _curves(axes: Any, figures: Sequence[dict[str, Any]]) -> None:
    for table, colour in zip(TABLES, _LINES, strict=True):
        points = [(f["details"]["batch"], f["median"]) for f in figures if f["name"] == table.title]
        axes.loglog(*zip(*points, strict=True), "o-", color=colour, markersize=4, label=table.title)
    axes.set_xlabel("games in the batch", color=MUTED)
    axes.set_ylabel(figures[0]["unit"], color=MUTED)
    axes.legend(frameon=False, fontsize="small", loc="lower right")
    tidy(axes)


def save_plot(report: Report, path: PathLike) -> None:
    panels = []
    for name, section in report["sections"].items():
        if figures := [f for f in section["figures"] if f["unit"] == section["figures"][0]["unit"]]:
            draw, height = (_curves, _CURVE_BARS) if name == "scaling" else (_bars, len(figures))
            panels.append((section["title"], figures, draw, _FRAME_HEIGHT + _BAR_HEIGHT * height))
    if not panels:
        raise ValueError("nothing was measured, so there is nothing to plot")
    half = math.ceil(len(panels) / 2)
    columns = [column for column in (panels[:half], panels[half:]) if column]
    heights = [[height for *_, height in column] for column in columns]
    figure = new_figure(_PANEL_WIDTH * len(columns), max(map(sum, heights)) + _BAR_HEIGHT)
    figure.suptitle(f"meadowgym bench on {hardware(report)}: medians, with their ranges")
    sides = figure.subfigures(1, len(columns), squeeze=False)[0]
    for side, column, ratios in zip(sides, columns, heights, strict=True):
        stack = side.subplots(len(column), squeeze=False, height_ratios=[h - _FRAME_HEIGHT for h in ratios])
        for axes, (title, figures, draw, _) in zip(stack[:, 0], column, strict=True):
            axes.set_title(title, loc="left", fontsize="medium", fontweight="bold")
            draw(axes, figures)
    save_figure(figure, path)
