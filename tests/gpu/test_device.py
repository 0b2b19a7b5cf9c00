"""The PTX, the driver, the first-use check, and the commands that take a GPU."""

import ctypes
import json
import math
import re
import shutil
import subprocess
import sys

import numba
import pytest
import torch
from click.testing import CliRunner
from stand_in_cuda import CUDA

from meadowgym import envs
from meadowgym.benchmarks.throughput import gpu as gpu_bench
from meadowgym.benchmarks.throughput import peers, report, selfplay
from meadowgym.benchmarks.throughput.timing import Effort
from meadowgym.cli import meadowgym
from meadowgym.envs.compiler import ptx
from meadowgym.envs.compiler.interrupts import heed_interrupts
from meadowgym.envs.compiler.jit import inline
from meadowgym.envs.gpu import driver, kernels
from meadowgym.training import tuned
from meadowgym.training.gpu import estimates, learner, opponents
from meadowgym.training.selfplay.trainer import SelfplayTrainer
from meadowgym.training.settings import changed
from meadowgym.training.trainer import Setup

# Each kernel, and the place among its parameters of an array that it writes.
OUTPUTS = {
    kernels.step: -2,
    kernels.restart: -2,
    kernels.random_action: -2,
    learner._describe: -2,
    opponents._greedy: -2,
    estimates._draw: -2,
    estimates._look_back: -4,
}


def run(*words):
    return CliRunner().invoke(meadowgym, list(map(str, words)), catch_exceptions=False)


def train_once(name="dandelions"):
    game = envs.game(name)
    settings = changed(SelfplayTrainer.default_settings(game), {"envs": 4, "rollout": 2, "batch": 8})
    SelfplayTrainer(Setup(game, 0, "cuda", 1), settings).advance(0)


def spoil(stand_in, monkeypatch, spoilt):
    """From now on, a kernel's output has a wrong bit."""

    def after_launch(kernel, parameters):
        if kernel is spoilt:
            launched = [kinds for each, kinds in stand_in.driver.sources.values() if each is kernel]
            count = 2 + sum(1 + getattr(kind, "ndim", 0) for kind in launched[0])
            address = ctypes.c_void_p.from_address(parameters[count + OUTPUTS[kernel]]).value
            ctypes.c_uint8.from_address(address + 2).value ^= 64

    monkeypatch.setattr(stand_in.driver, "after_launch", after_launch)


@pytest.fixture
def every_ptx(stand_in):
    """Of Dandelions and Sour Solo, and of whatever else this process has loaded."""
    train_once("dandelions")
    train_once("sour_solo")
    assert {kernel for kernel, _ in stand_in.driver.sources.values()} - {_count_up} == OUTPUTS.keys()
    return list(stand_in.driver.sources)


def test_the_ptx_calls_nothing_outside_itself_and_rounds_as_the_cpu_does(every_ptx):
    for text in every_ptx:
        assert ".entry entry(" in text and ".extern" not in text
        assert not re.findall(
            r"\b(?:fma|mad)\.\w+\.f\d+|\.(?:approx|full|ftz)\.|\b(?:add|sub|mul)\.f\d+", text
        )


@pytest.mark.skipif(not shutil.which("ptxas"), reason="it comes with the CUDA toolkit")
def test_ptxas_takes_it(every_ptx, tmp_path):
    for text in every_ptx:
        (tmp_path / "kernel.ptx").write_text(text)
        subprocess.run(["ptxas", "-O0", "-arch=sm_80", "kernel.ptx"], cwd=tmp_path, check=True)


@inline
def _count_up(thread, start, numbers):
    numbers[thread] = start + thread


@inline
def _takes_logarithms(thread, numbers):
    numbers[thread] = math.log(numbers[thread])


@inline
def _asks_python(thread, numbers):
    heed_interrupts(thread, 2)


@pytest.mark.parametrize(("kernel", "lacking"), [(_takes_logarithms, "log"), (_asks_python, "PyImport")])
def test_a_kernel_that_calls_what_a_gpu_lacks_is_refused(kernel, lacking):
    with pytest.raises(ValueError, match=f"cannot run on a GPU, which lacks what it calls: .*{lacking}"):
        ptx.compile_ptx(kernel, (numba.float64[::1],))


def test_ptx_is_cached_on_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("MEADOWGYM_CACHE_DIR", str(tmp_path))
    kinds = numba.int64, numba.int16[::1]
    text = ptx.compile_ptx(_count_up, kinds)
    assert text != ptx.compile_ptx(_count_up, (numba.int64, numba.int8[::1]))
    monkeypatch.setattr(ptx, "optimised_module", None)
    assert ptx.compile_ptx(_count_up, kinds) == text
    assert not _count_up.overloads  # the CPU's code is compiled apart


@pytest.mark.parametrize("threads", [0, 1, 64, 65])
def test_each_thread_runs_once(gpu, threads):
    numbers = gpu.zeros(130)
    gpu.launch(_count_up, threads, 2**62, numbers)
    assert numbers.tolist() == [2**62 + thread for thread in range(threads)] + [0] * (130 - threads)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="bounds checks are off")
def test_a_kernel_that_raises_is_reported_once(gpu):
    gpu.launch(_count_up, 3, 0, gpu.zeros(2))
    with pytest.raises(IndexError, match="out of bounds in a kernel"):
        gpu.wait()
    gpu.wait()


def test_a_kernel_takes_no_tensor_that_it_would_misread(gpu):
    for numbers in (gpu.zeros(8)[::2], torch.zeros(4, dtype=torch.int64)):
        with pytest.raises(ValueError, match="only contiguous tensors on cuda"):
            gpu.launch(_count_up, 4, 0, numbers)


def test_a_step_waits_for_nothing_and_with_copy_false_allocates_nothing(new_card):
    batch, cuda = envs.batch("dandelions", 8, device="cuda", copy=False, autoreset=False), new_card.cuda
    cuda.waits, loaded = 0, len(new_card.driver.loaded)
    for _ in range(25):
        actions, cuda.allocations = batch.random_actions(), 0
        batch.step(actions)
        assert cuda.allocations == 0
        batch.restart(batch.done)
    assert (cuda.waits, len(new_card.driver.loaded)) == (0, loaded)
    assert batch.states().deals[0].episode == 1 and cuda.waits > 0


@pytest.mark.parametrize("kernel", OUTPUTS, ids=lambda kernel: kernel.__name__)
def test_a_card_that_gets_any_kernel_wrong_is_refused_each_time(new_card, monkeypatch, kernel):
    spoil(new_card, monkeypatch, kernel)
    for _ in range(2):
        with pytest.raises(
            ValueError, match=r"^in a trial of dandelions on the Stand-in GPU, .* differ from the"
        ):
            train_once()


def test_the_trial_is_played_once_for_each_set_of_options(new_card, monkeypatch):
    launches = []
    monkeypatch.setattr(new_card.driver, "after_launch", lambda kernel, _: launches.append(kernel))
    for players, tried in ((2, True), (2, False), (3, True)):
        launches.clear()
        envs.batch("dandelions", 2, device="cuda", players=players)
        assert (kernels.step in launches) == tried


@pytest.mark.parametrize(
    ("errors", "choices", "message"),
    [
        ({"cuModuleLoadData": 222}, {}, "^the NVIDIA driver is too old for MeadowGym's kernels: update it$"),
        ({"cuLaunchKernel": 701}, {}, "^CUDA's cuLaunchKernel failed with error 701: the stand-in's words$"),
        (
            {},
            {"device": "cuda:9"},
            "^torch cannot use the device 'cuda:9' here: CUDA error: invalid device ordinal$",
        ),
        ({}, {"device": "mps"}, "^device must be cpu, cuda or cuda:N, not 'mps'$"),
        ({}, {"in_place": True}, "needs copy=False$"),
    ],
)
def test_what_cannot_work_gets_one_line(new_card, monkeypatch, errors, choices, message):
    monkeypatch.setattr(new_card.driver, "errors", errors)
    with pytest.raises((ValueError, OSError), match=message):
        envs.batch("dandelions", 2, **{"device": CUDA} | choices)


def test_a_batch_that_would_not_fit_is_refused(stand_in, monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (2**27, 2**34))
    with pytest.raises(
        ValueError, match=r"^20,000 games need 0.3 GiB, and the Stand-in GPU has 0.1 GiB free$"
    ):
        envs.batch("sour_solo", 20_000, device="cuda")


def test_a_missing_driver_gets_one_line(monkeypatch):
    monkeypatch.setattr(driver, "LIBRARY", "no-such-driver")
    with pytest.raises(OSError, match=r"^the games need NVIDIA's driver to run on a GPU: .*no-such-driver"):
        driver.Driver(0)
    assert driver.first_card() is None


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
@pytest.mark.parametrize(
    "words", [["soak", "dandelions"], ["bench"], ["train", "dandelions", "--out", "run"]]
)
def test_without_a_gpu_each_command_says_so_in_one_line(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*words, "--device", "cuda")
    assert result.exit_code == 1
    assert re.fullmatch(r"Error: torch cannot use the device 'cuda' here: .+\n", result.stderr)


def test_the_cpu_needs_none_of_this():
    code = (
        "import sys; sys.modules['torch'] = None; from meadowgym import envs\n"
        "envs.batch('dandelions', 2)\n"
        "assert not [name for name in sys.modules if name.endswith(('envs.gpu', 'compiler.ptx'))]\n"
        "envs.batch('dandelions', 2, device='cuda')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "MissingExtraError: this needs the train extra (torch is missing)" in done.stderr


def test_the_soak_holds_a_gpu_to_the_cpu(gpu):
    printed = run("soak", "dandelions", "--moves", 256 * 22, "--device", "cuda").stdout
    assert "no fault in 5,632 moves (256 whole games" in printed and "the same bits on cuda" in printed


def test_the_soak_notices_a_card_that_goes_wrong_later(stand_in, monkeypatch):
    envs.batch("dandelions", 1, device="cuda")
    spoil(stand_in, monkeypatch, kernels.random_action)
    result = run("soak", "dandelions", "--device", "cuda")
    assert "step 1 of 256 games: the GPU's random actions differ from the CPU's" in result.stderr


def test_the_benchmark_measures_a_gpu(gpu, monkeypatch):
    monkeypatch.setattr(report, "QUICK", Effort(rounds=1, seconds=0, most_games=8))
    monkeypatch.setattr(gpu_bench, "TABLES", [selfplay.DANDELIONS])
    monkeypatch.setattr(peers, "installed", lambda peer: False)
    monkeypatch.setattr(tuned, "_GPU_SELFPLAY_BY_GAME", {"dandelions": {"envs": 16, "batch": 64}})
    measured = json.loads(run("bench", "batched", "selfplay", "--quick", "--json", "--device", "cuda").stdout)
    figures = [figure for section in measured["sections"].values() for figure in section["figures"]]
    assert [(figure["details"]["batch"], figure["median"] > 0) for figure in figures] == [
        (8, True),
        (8, True),
        (16, True),
    ]
    assert report.text(measured).startswith(gpu.name) and "jax[cuda13]" in report.text(measured)
    assert "must be one of batched, selfplay," in run("bench", "aec", "--device", "cuda").stderr
