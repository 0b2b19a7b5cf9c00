"""`ppo`: sb3-contrib's MaskablePPO on the native `VecEnv`."""

from .exporting import export
from .policies import RowPolicy
from .trainer import PpoTrainer

__all__ = ["PpoTrainer", "RowPolicy", "export"]
