"""The `td` trainer: self-play learning of the value of the position after a move."""

from .trainer import TdSettings, TdTrainer

__all__ = ["TdSettings", "TdTrainer"]
