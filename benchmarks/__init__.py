"""Measure agents and engines: evaluations, arenas, the difficulty study and throughput."""

if __name__ != "meadowgym.benchmarks":
    raise ImportError("this folder is part of a package: write `from meadowgym import benchmarks`")

from .contests import ForfeitWarning, arena, evaluate
from .intervals import Estimate
from .results import Difference, Evaluation, Forfeit, Results, Standing

__all__ = [
    "Difference",
    "Estimate",
    "Evaluation",
    "Forfeit",
    "ForfeitWarning",
    "Results",
    "Standing",
    "arena",
    "evaluate",
]
