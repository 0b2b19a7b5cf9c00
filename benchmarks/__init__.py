"""Measure agents and engines: evaluations, arenas, comparisons, the difficulty study and throughput."""

if __name__ != "meadowgym.benchmarks":
    raise ImportError("this folder is part of a package: write `from meadowgym import benchmarks`")

from .comparison.compare import compare
from .comparison.results import Comparison
from .solving.results import Solutions
from .solving.search import solve
from .statistics.intervals import Estimate
from .tournament.results import Evaluation, Results
from .tournament.runner import local_ray
from .tournament.standings import Difference, Forfeit, Standing
from .tournament.tournaments import ForfeitWarning, arena, evaluate

__all__ = [
    "Comparison",
    "Difference",
    "Estimate",
    "Evaluation",
    "Forfeit",
    "ForfeitWarning",
    "Results",
    "Solutions",
    "Standing",
    "arena",
    "compare",
    "evaluate",
    "local_ray",
    "solve",
]
