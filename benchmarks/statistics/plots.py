"""Draw estimates with their intervals. This needs the `plots` extra."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.util.checks import one_of
from ...envs.util.extras import require
from ...envs.util.files import PathLike, check_writable_file, write_file
from .intervals import Estimate
from .tables import printable

SUFFIXES = (".png", ".svg", ".pdf")
INK, MUTED = "#2a6f97", "#6b6b6b"
_DPI = 130
_LONGEST_LABEL = 48
_LEAST_LABELLED = 2.5  # a smaller part of a bar has no room for its figure


def check_plot_path(path: PathLike) -> None:
    require("plots")
    one_of("a plot's file type", Path(path).suffix.lower(), SUFFIXES)
    check_writable_file(path)


def new_figure(width: float, height: float) -> Any:
    """A figure that needs no display and leaves pyplot's state alone."""
    require("plots")
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), dpi=_DPI, layout="constrained")


def save_figure(figure: Any, path: PathLike) -> None:
    figure.savefig(file := io.BytesIO(), format=Path(path).suffix.lower()[1:])
    write_file(path, file.getvalue())


def literal(text: str) -> str:
    """A name as a label: short, and never read as mathematics."""
    short = text if len(text) <= _LONGEST_LABEL else "..." + text[-_LONGEST_LABEL:]
    return printable(short).replace("$", r"\$")


def tidy(axes: Any, grid: str = "both") -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis=grid, color="#e4e4e4")
    axes.set_axisbelow(True)


def dots(axes: Any, names: Sequence[str], estimates: Sequence[Estimate], scale: float = 1) -> None:
    """A row for each name, from the top: a dot on the line of its interval."""
    for row, estimate in enumerate(estimates):
        axes.plot([scale * estimate.low, scale * estimate.high], [row, row], color=INK, linewidth=2)
        axes.plot(scale * estimate.mean, row, "o", color=INK)
    axes.set_yticks(range(len(names)), map(literal, names))
    axes.set_ylim(len(names) - 0.5, -0.5)
    tidy(axes, "x")


def stacked_bars(parts: Mapping[str, Mapping[str, float]], label: str, suffix: str = "") -> Any:
    """A figure with a bar for each name, made of its labelled parts. Those below 0 reach to the left."""
    figure = new_figure(9.5, 3.2)
    axes = figure.subplots()
    ends = np.zeros(len(parts))
    for kind in dict.fromkeys(kind for own in parts.values() for kind in own):
        sizes = np.array([own.get(kind, 0.0) for own in parts.values()])
        bars = axes.barh(list(parts), sizes, left=np.where(sizes < 0, 0, ends), label=kind)
        texts = [f"{size:.0f}{suffix}" if abs(size) > _LEAST_LABELLED else "" for size in sizes]
        axes.bar_label(bars, texts, label_type="center", color="white")
        ends += np.maximum(sizes, 0)
    axes.set_xlabel(label)
    axes.invert_yaxis()
    tidy(axes, "x")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def save_panels(
    path: PathLike, title: str, names: Sequence[str], panels: Mapping[str, Sequence[Estimate]]
) -> None:
    """Draw `dots` side by side. A panel whose label ends in (%) holds shares. An empty one is left out."""
    check_plot_path(path)
    figure = new_figure(10, 1.5 + 0.4 * len(names))
    labels = [label for label in panels if panels[label]]
    for axes, label in zip(
        figure.subplots(1, len(labels), sharey=True, squeeze=False)[0], labels, strict=True
    ):
        dots(axes, names, panels[label], 100 if label.endswith("(%)") else 1)
        axes.set_xlabel(label)
    title = title.replace("Brackets hold", "Lines are")
    figure.suptitle(title, fontsize=9, color=MUTED, parse_math=False, wrap=True)
    save_figure(figure, path)
