"""How hard is Sour Solo? A study that anyone can rerun, with a module for each of its questions."""

from .run import Study, run_study

__all__ = ["Study", "run_study"]
