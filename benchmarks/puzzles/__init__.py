"""Puzzles: positions with a value for every legal move, on which an agent is scored in seconds."""

from .files import load
from .making import make
from .results import PuzzleResults
from .scoring import IllegalAnswerWarning, score
from .sets import Puzzle, PuzzleSet

__all__ = ["IllegalAnswerWarning", "Puzzle", "PuzzleResults", "PuzzleSet", "load", "make", "score"]
