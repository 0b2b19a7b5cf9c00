"""Stable-Baselines3 draws from the global generators, which belong to the program that calls us."""

import contextlib
from collections.abc import Iterator

import numpy as np
import torch


@contextlib.contextmanager
def borrowed_global_state(seed: int, device: torch.device, threads: int) -> Iterator[None]:
    """Seed numpy's and torch's generators and set torch's thread count, and put all back afterwards."""
    with contextlib.ExitStack() as restore:
        restore.callback(np.random.set_state, np.random.get_state(legacy=False))
        np.random.seed(seed)
        restore.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would seed every GPU too
        if device.type != "cpu":
            backend = torch.get_device_module(device)
            restore.callback(backend.set_rng_state, backend.get_rng_state(device), device)
            backend.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
        if (callers := torch.get_num_threads()) != threads:
            restore.callback(torch.set_num_threads, callers)
            torch.set_num_threads(threads)
        yield
