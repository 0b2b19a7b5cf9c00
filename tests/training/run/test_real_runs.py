"""The run machinery with the real trainers: the default one, starting weights, and callbacks."""

import random
import runpy

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from support import ROOT
from threadpoolctl import threadpool_info

from meadowgym import cli, training
from meadowgym.agents.weights.files import load_weights
from meadowgym.training.run.folder import RunFolder

TINY = {"envs": 8, "rollout": 8, "batch": 32}
NARROW = {"width": 12, "row_width": 6}


def run(out, **choices):
    usual = {"steps": 1, "settings": TINY, "evaluations": 0, "threads": 1, "progress_bar": False}
    return training.train("dandelions", out=out, **usual | choices)


def test_selfplay_is_the_default_and_names_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ["train", "dandelions", "--evaluations", "0", "--threads", "1", "--quiet"]
    settings = [f"--set={name}={value}" for name, value in TINY.items()]
    for more in (["--steps", "1", *settings], ["--steps", "100", "--resume"]):
        assert CliRunner().invoke(cli.meadowgym, words + more, catch_exceptions=False).exit_code == 0
    config = RunFolder("runs/dandelions-selfplay").read_config()
    assert (config.algo, config.steps) == ("selfplay", 100)


TRAINERS = [
    ("selfplay", TINY),
    ("az", TINY | {"simulations": 2}),
    ("ppo", TINY),
    ("td", {"lanes": 1, "samples": 16, "batch": 16}),
]


@pytest.mark.parametrize(
    ("algo", "settings", "module"),
    [*((*each, None) for each in TRAINERS), ("selfplay", TINY, f"{ROOT}/examples/selfplay_ppo.py:Network")],
)
def test_a_run_leaves_the_callers_generators_and_threads_alone(tmp_path, algo, settings, module):
    def callers():
        generators = random.getstate(), np.random.get_state()[1:3], torch.get_rng_state().tolist()
        pools = [pool["num_threads"] for pool in threadpool_info()]
        return repr((generators, torch.get_num_threads(), pools))

    run(tmp_path / "first", algo=algo, settings=settings, module=module)  # it may load further libraries
    random.random(), np.random.random(), torch.rand(1)
    before, threads = callers(), 1 + (torch.get_num_threads() == 1)
    watched = {"evaluations": 1, "eval_games": 8, "threads": threads}
    run(tmp_path / "second", algo=algo, settings=settings, module=module, **watched)
    assert callers() == before


@pytest.mark.parametrize(("algo", "settings"), TRAINERS)
def test_a_callback_stops_each_trainer_which_resumes_without_being_named(tmp_path, algo, settings):
    first = run(tmp_path, algo=algo, settings=settings, steps=10**6, callback=lambda _: True)
    second = run(tmp_path, resume=True, settings=None, steps=None, callback=lambda _: True)
    assert 0 < first.steps < second.steps < 1000
    assert RunFolder(tmp_path).read_config().algo == algo


@pytest.mark.parametrize("network", [NARROW, {"policy": "mlp", "width": 12}])
def test_init_takes_the_networks_settings_from_the_weights(tmp_path, network):
    first = run(tmp_path / "first", settings=TINY | network).folder
    second = run(tmp_path / "second", init=first, settings=TINY | {"learning_rate": 0}).folder
    assert RunFolder(second).read_config().settings.items() >= network.items()
    for name, array in load_weights(first).arrays.items():
        np.testing.assert_allclose(load_weights(second).arrays[name], array, atol=1e-6)
    listed = CliRunner().invoke(
        cli.meadowgym, ["train", "dandelions", "--list-settings", "--init", str(first)]
    )
    assert "\nwidth=12 " in listed.output
    (first / "agent.npz").unlink()
    assert run(second, resume=True, steps=100).steps >= 100


def test_a_setting_that_disagrees_with_the_weights_is_refused(tmp_path):
    first = run(tmp_path / "first", settings=TINY | NARROW).folder
    with pytest.raises(ValueError, match="has width=12, so a run with width=128 cannot"):
        run(tmp_path / "second", init=first, settings=TINY | {"width": 128})
    with pytest.raises(ValueError, match="has policy=rows"):
        run(tmp_path / "second", init=first, settings=TINY | {"policy": "mlp"})
    assert not (tmp_path / "second").exists()
    assert run(tmp_path / "second", init=first, settings=TINY | {"width": "12"}).steps > 0


def test_the_optuna_example_prunes_a_trial_and_keeps_its_run(tmp_path, monkeypatch):
    monkeypatch.setattr("optuna.pruners.MedianPruner.prune", lambda self, study, trial: trial.number == 1)
    main = runpy.run_path(str(ROOT / "examples" / "optuna_tuning.py"))["main"]
    whole, pruned = main(trials=2, steps=256, games=8, folder=tmp_path, fixed=TINY | NARROW).trials
    assert (whole.state.name, pruned.state.name) == ("COMPLETE", "PRUNED")
    assert whole.value == whole.intermediate_values[whole.last_step]
    assert 0 < load_weights(tmp_path / "trial-1").training["steps"] == pruned.last_step < whole.last_step
