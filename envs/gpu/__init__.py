"""The batch engine on an NVIDIA GPU, a thread a game. `device` and `batch` import torch."""
