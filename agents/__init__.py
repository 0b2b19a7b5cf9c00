"""Players: baselines, search and learned agents. None needs torch."""

if __name__ != "meadowgym.agents":
    raise ImportError("this folder is part of a package: write `from meadowgym import agents`")

from . import dandelions, dreadful_meadows  # noqa: F401 (each declares what agents know of its games)
from .base import Agent
from .custom import Turn
from .llm.agent import LanguageModel
from .loading import load
from .search.tree.search import tree_search
from .weights.coverage import UntrainedWarning

__all__ = ["Agent", "LanguageModel", "Turn", "UntrainedWarning", "load", "tree_search"]
