"""These tests run on a GPU where there is one, and otherwise on stand-ins for its driver and its tensors."""

import functools
import os
from types import SimpleNamespace

import pytest
import stand_in_driver
import torch
from stand_in_cuda import StandInCuda

from meadowgym.envs.compiler import ptx
from meadowgym.envs.gpu import device, driver

_DRIVER, _GPU_AT = stand_in_driver.StandInDriver(), functools.cache(device.Gpu)


@pytest.fixture
def stand_in(monkeypatch):
    """The stand-ins, even beside a real GPU: for tests that count their calls, or make them go wrong."""
    monkeypatch.setattr(driver, "CDLL", lambda name: _DRIVER.library)
    monkeypatch.setattr(ptx, "optimised_module", stand_in_driver.optimised_module)
    monkeypatch.setattr(device, "compile_ptx", _DRIVER.compile_ptx)
    monkeypatch.setattr(device, "_gpu_at", _GPU_AT)
    answers = {
        "current_stream": SimpleNamespace(cuda_stream=stand_in_driver.STREAM),
        "mem_get_info": (8 << 30, 16 << 30),
        "memory_reserved": 0,
        "memory_allocated": 0,
        "get_rng_state": None,
        "set_rng_state": None,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    with StandInCuda() as cuda:
        yield SimpleNamespace(driver=_DRIVER, cuda=cuda)
    assert _DRIVER.contexts == []


@pytest.fixture
def new_card(stand_in, monkeypatch):
    """The stand-ins, as a process first meets them."""
    monkeypatch.setattr(device, "_gpu_at", functools.cache(device.Gpu))
    return stand_in


@pytest.fixture
def gpu(request):
    if not torch.cuda.is_available():
        if os.environ.get("MEADOWGYM_REQUIRE_GPU"):
            pytest.exit("torch finds no GPU here, so nothing can be checked on one", 1)
        request.getfixturevalue("stand_in")
    return device.open_gpu("cuda")
