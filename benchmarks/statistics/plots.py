"""Draw estimates with their intervals. This needs the `plots` extra."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...envs.util.checks import one_of
from ...envs.util.extras import require
from ...envs.util.files import PathLike, check_writable_file, replacing
from ..tournament.reports import heading, label, ranked
from .intervals import Estimate
from .tables import printable

if TYPE_CHECKING:
    from ..tournament.results import Results

SUFFIXES = (".png", ".svg", ".pdf")
INK, MUTED = "#2a6f97", "#6b6b6b"
_DPI = 130
_LONGEST_LABEL = 48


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
    with replacing(path) as draft:
        figure.savefig(draft, format=Path(path).suffix.lower()[1:])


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


def save_results(results: "Results", path: PathLike) -> None:
    check_plot_path(path)
    standings = ranked(results)
    panels = {
        "Rating (Elo scale)": ([results.ratings[each.name] for each in standings if results.ratings], 1),
        "Win share (%)": ([each.win_share for each in standings], 100),
        "Mean score": ([each.score for each in standings], 1),
    }
    panels = {title: panel for title, panel in panels.items() if panel[0]}
    figure = new_figure(10, 1.5 + 0.4 * len(standings))
    for axes, (title, panel) in zip(
        figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True
    ):
        dots(axes, [label(each) for each in standings], *panel)
        axes.set_xlabel(title)
    figure.suptitle(heading(results).replace("Brackets hold", "Lines are"), fontsize=9, color=MUTED)
    save_figure(figure, path)
