"""Run sections of the benchmark, and write their figures as JSON or as a table."""

import contextlib
import platform
from collections.abc import Callable, Iterable, Mapping
from importlib import metadata
from typing import Any, TypeAlias

from ... import __version__
from ...envs.engine.threads import available_cores
from ...envs.factories import gpu_named
from ...envs.util.checks import games_on_gpu, listing, one_of
from ..machine import processor
from ..statistics.tables import aligned
from . import peers
from .gpu import gpu_sections
from .sections import PERCENT, SECONDS, SECTIONS
from .timing import FULL, QUICK

Report: TypeAlias = dict[str, Any]  # plain values, as `--json` prints them

FORMAT = 1
_LIBRARIES = ("numba", "numpy", "pettingzoo", "pgx", "mctx", "jax", "open_spiel", "sb3_contrib", "torch")
_DETAILS = {
    "batch": "batch",
    "threads": "threads",
    "observation": "observation",
    "actions": "actions",
    "mean_score": "mean score",
    "bytes_a_game": "bytes a game",
}
_NOT_ALIKE = (
    "No peer has these games, so each plays connect four; the sizes of observations and actions show how "
    "the work differs.\nA step is the observation, the mask, a random legal action, its check, and restarts."
)


def _versions() -> dict[str, str]:
    versions = {"meadowgym": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def run(
    names: Iterable[str] = (),
    quick: bool = False,
    starting: Callable[[str], object] = str,
    device: str = "cpu",
) -> Report:
    """Measure the named sections, or the usual ones. `starting` is given each title in turn."""
    machine = {"processor": processor(), "cores": available_cores(), "system": platform.system()}
    offered = SECTIONS
    if games_on_gpu(device):
        gpu = gpu_named(device)
        offered, machine["gpu"] = gpu_sections(str(gpu.device)), gpu.name
    chosen = {one_of("a section", name, offered): offered[name] for name in names}
    chosen = chosen or {name: section for name, section in offered.items() if section.quick or not quick}
    needed = {peer for section in chosen.values() for peer in section.needs}
    sections = {}
    for name, section in chosen.items():
        starting(section.title)
        figures = section.measure(QUICK if quick else FULL)
        sections[name] = {"title": section.title, "figures": [figure.plain() for figure in figures]}
    return {
        "format": FORMAT,
        "machine": machine,
        "versions": _versions(),
        "quick": quick,
        "not_installed": sorted(peer for peer in needed if not peers.installed(peer)),
        "sections": sections,
    }


def amount(value: float, unit: str) -> str:
    """Three digits, such as 41.3M or 0.52."""
    if unit in (SECONDS, PERCENT):
        return f"{value:.2f}" if unit == SECONDS else f"{value:.1f}"
    rounded = float(f"{value:.3g}")
    suffix, size = ("M", 1e6) if rounded >= 1e6 else ("k", 1e3) if rounded >= 1e3 else ("", 1)
    return f"{rounded / size:#.3g}".rstrip(".") + suffix


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 2 else f"{ratio:.1f}x"


def rows(section: Mapping[str, Any]) -> list[dict[str, str]]:
    """A section's table, with only the columns that it uses."""
    table = []
    for figure in section["figures"]:
        unit, details = figure["unit"], figure["details"]
        spread = f"{amount(figure['low'], unit)} to {amount(figure['high'], unit)}"
        row = {
            section["title"]: figure["name"],
            "median": f"{amount(figure['median'], unit)} {unit}",
            "range": spread if len(figure["samples"]) > 1 else "",
            "ratio": "" if figure["ratio"] is None else times(figure["ratio"]),
        }
        table.append(
            row | {head: f"{details[key]:,}" if key in details else "" for key, head in _DETAILS.items()}
        )
    return [{head: cell for head, cell in row.items() if any(r[head] for r in table)} for row in table]


def hardware(report: Report) -> str:
    machine = report["machine"]
    cpu = f"{machine['processor']}, {machine['cores']} {'core' if machine['cores'] == 1 else 'cores'}"
    return f"{machine['gpu']}, {cpu}" if "gpu" in machine else cpu


def text(report: Report) -> str:
    versions = listing(f"{name} {version}" for name, version in report["versions"].items())
    parts = [f"{hardware(report)}, {report['machine']['system']}\n{versions}"]
    parts += [aligned(rows(section)) for section in report["sections"].values() if section["figures"]]
    notes = [_NOT_ALIKE]
    if report["quick"]:
        notes.append("A quick run takes short samples and small batches, so its figures are rough.")
    if report["not_installed"]:
        for_gpu = ' "jax[cuda13]"' if "gpu" in report["machine"] else ""
        notes.append(
            f"Not installed, so not measured: {listing(report['not_installed'])}. "
            f'Run pip install ".[bench]"{for_gpu} in a clone of MeadowGym.'
        )
    return "\n\n".join([*parts, "\n".join(notes)])
