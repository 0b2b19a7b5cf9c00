"""A researcher's own `torch.nn.Module`, from training to play."""

import functools
import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from meadowgym import agents, cli, envs, training
from meadowgym.agents.policy.agent import PolicyAgent
from meadowgym.agents.weights.files import load_weights

NETWORKS = Path(__file__).with_name("networks.py")
SOURCE = """
import torch

class Net(torch.nn.Module):
    def __init__(self, game):
        super().__init__()
        self.norm = torch.nn.BatchNorm1d(game.layout.size)
        self.drop = torch.nn.Dropout(0.1)
        self.policy = torch.nn.Linear(game.layout.size, game.num_actions)
        self.value = torch.nn.Linear(game.layout.size, game.players)

    def forward(self, observations, masks):
        hidden = self.drop(self.norm(observations))
        return self.policy(hidden).masked_fill(~masks, -torch.inf), self.value(hidden)

class Other(Net):
    def __init__(self, game):
        super().__init__(game)
        self.more = torch.nn.Linear(1, 1)
"""
TINY = {"envs": 8, "rollout": 8, "batch": 32}


def command(*words):
    return CliRunner().invoke(cli.meadowgym, list(map(str, words)))


def run(out, module, **choices):
    usual = {"algo": "selfplay", "steps": 100, "settings": TINY, "evaluations": 0, "progress_bar": False}
    return training.train("dandelions", out=out, module=module, threads=1, **usual | choices)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    return tmp_path / "mine.py"


def test_a_module_trains_plays_resumes_and_starts_another_run(tmp_path, source):
    out, module = tmp_path / "run", f"{source}:Net"
    first = run(out, module, evaluations=1, eval_games=8)
    before = load_weights(out).arrays
    assert command("eval", "dandelions", "--agent", f"{out}:module={module}", "--games", 8).exit_code == 0

    words = "train", "dandelions", "--out", out, "--resume", "--steps", 300, "--evaluations", 0, "--quiet"
    assert command(*words, "--module", module).exit_code == 0
    assert load_weights(out).training["steps"] >= 300 > first.steps
    assert not np.array_equal(
        load_weights(out).arrays["module.policy.weight"], before["module.policy.weight"]
    )

    run(tmp_path / "next", module, init=out, settings=TINY | {"learning_rate": 0})
    kept, old = (load_weights(folder).arrays["module.value.weight"] for folder in (tmp_path / "next", out))
    assert np.array_equal(kept, old)


def test_without_its_class_a_run_says_so_and_imports_nothing(tmp_path, source):
    run(tmp_path / "run", f"{source}:Net")
    source.write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    with pytest.raises(ValueError, match=r"give --module .*mine.py:Net again"):
        run(tmp_path / "run", None, resume=True)
    with pytest.raises(ValueError, match=r"add :module=FILE.py:Class"):
        agents.load(tmp_path / "run").act(envs.batch("dandelions", 2).view())
    assert not (tmp_path / "imported").exists()


def test_another_class_is_refused_by_the_arrays_that_differ(tmp_path, source):
    run(tmp_path / "run", f"{source}:Net")
    with pytest.raises(ValueError, match=r"does not fit Other.*module.more.bias"):
        agents.load(f"{tmp_path / 'run'}:module={source}:Other").act(envs.batch("dandelions", 2).view())


class Returns(torch.nn.Module):
    def __init__(self, outputs):
        super().__init__()
        self.outputs, self.weight = outputs, torch.nn.Parameter(torch.ones(1))

    def forward(self, observations, masks):
        return self.outputs(self.weight * masks, self.weight * observations[:, :2])


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (Returns(lambda logits, values: logits), "must return tensors of logits"),
        (Returns(lambda logits, values: (logits, values[:, 0])), r"values \(2, 2\), not .*\(2,\)"),
        (Returns(lambda logits, values: 1 / 0), "failed: ZeroDivisionError"),
        (Returns(lambda logits, values: (logits * torch.nan, values)), "not finite"),
        (Returns(lambda *outputs: outputs).requires_grad_(False), "no parameters"),
        ("mine.py", "file.py:Class"),
        (dict, "module"),
    ],
)
def test_a_module_that_does_not_fit_is_refused(tmp_path, module, message):
    with pytest.raises(ValueError, match=message):
        run(tmp_path, module)


def test_ppo_points_a_module_to_selfplay(tmp_path, source):
    with pytest.raises(ValueError, match="use --algo selfplay"):
        run(tmp_path, f"{source}:Net", algo="ppo")


ORDINARY = [
    *("Lazy", "Remembers", "HalfLayer", "AllHalf", "Double", "Drops", "Normed", "Attends", "ExtraState"),
    *("Sparse", "Constant", "CompilesItsBody", "HoldsALock"),
]


def played(spec):
    view = envs.batch("dandelions", 6, seed=0).view()
    return agents.load(spec).evaluate(view)[0]


@pytest.mark.filterwarnings("ignore:.*weight_norm.*deprecated")
@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_module_trains_is_saved_resumes_and_plays(tmp_path, name):
    module, settings = (
        f"{NETWORKS}:{name}",
        TINY | {"snapshots": 2, "snapshot_every": 1, "snapshot_share": 0.5},
    )
    spec = f"{tmp_path}:module={module}"
    run(tmp_path, module, settings=settings, evaluations=1, eval_games=8)
    before = played(spec)
    run(tmp_path, module, settings=settings, resume=True)  # with nothing to learn, it saves what it restored
    np.testing.assert_array_equal(played(spec), before)
    run(tmp_path, module, settings=settings, resume=True, steps=200)
    assert not np.array_equal(played(spec), before)


@pytest.mark.filterwarnings("ignore:.*weight_norm.*deprecated")
@pytest.mark.parametrize(
    "name", ["Lazy", "Remembers", "Normed", "Attends", "ExtraState", "Caches", "compiled"]
)
def test_the_class_plays_as_the_instance_that_was_trained(tmp_path, name):
    game, kind = envs.game("dandelions"), "Plain" if name == "compiled" else name
    module = runpy.run_path(str(NETWORKS))[kind](game)
    run(
        tmp_path,
        torch.compile(module, backend="eager") if name == "compiled" else module,
        evaluations=1,
        eval_games=8,
    )
    view = envs.batch(game, 6, seed=0).view()
    with torch.no_grad():
        logits = module.eval()(torch.tensor(view.observations).float(), torch.tensor(view.masks))[0]
    found = played(f"{tmp_path}:module={NETWORKS}:{kind}")
    np.testing.assert_allclose(found[view.masks], logits[view.masks], atol=1e-5)


def test_dropout_and_batch_norm_are_at_work_and_leave_an_unchanged_policy_unclipped(tmp_path):
    module, seen = runpy.run_path(str(NETWORKS))["Drops"](envs.game("dandelions")), []
    module.body.register_forward_hook(lambda _, inputs, outputs: seen.append((outputs == 0).float().mean()))
    done = run(tmp_path, module, settings=TINY | {"learning_rate": 0})
    assert np.median(seen) == pytest.approx(0.3, abs=0.05)
    assert load_weights(tmp_path).arrays["module.body.1.running_mean"].any()
    assert max(row["train/approx_kl"] for row in done.history[1:]) < 1e-6


def test_a_run_records_its_modules_arguments(tmp_path):
    out, module = tmp_path / "run", f"{NETWORKS}:Plain"
    run(out, f"{module}:width=24,gain=2")
    assert load_weights(out).arrays["module.body.weight"].shape[0] == 24
    np.testing.assert_allclose(played(f"{out}:module={module}"), 2 * played(f"{out}:module={module}:gain=1"))
    with pytest.raises(ValueError, match="a module with gain=2, which cannot change on resuming"):
        run(out, f"{module}:gain=3", resume=True)
    run(out, module, resume=True, steps=200)
    run(tmp_path / "next", module, init=out)
    run(tmp_path / "next", module, resume=True, steps=200)
    assert load_weights(tmp_path / "next").network["arguments"] == {"width": 24, "gain": 2}
    with pytest.raises(ValueError, match="unexpected keyword argument 'depth'"):
        run(tmp_path / "other", f"{module}:depth=3")


def test_a_partial_is_recorded_by_its_class_and_no_argument_is_lost_in_silence(tmp_path):
    plain, spec = runpy.run_path(str(NETWORKS))["Plain"], f":module={NETWORKS}:Plain"
    run(tmp_path / "a", functools.partial(plain, width=24))
    assert "--module FILE.py:Plain" in load_weights(tmp_path / "a").training["command"]
    assert played(f"{tmp_path / 'a'}{spec}").any()
    run(tmp_path / "b", functools.partial(plain, activation=torch.tanh), evaluations=1, eval_games=8)
    with pytest.raises(ValueError, match="could not record the module's activation"):
        played(f"{tmp_path / 'b'}{spec}")
    run(tmp_path / "c", functools.partial(lambda gain, game: plain(game, gain=gain), 2))
    with pytest.raises(ValueError, match="could not record the module's positional arguments"):
        played(f"{tmp_path / 'c'}{spec}")


def test_a_run_that_recorded_no_arguments_resumes_with_them(tmp_path):
    plain = runpy.run_path(str(NETWORKS))["Plain"]
    run(tmp_path, plain(envs.game("dandelions"), width=24))
    config = json.loads((tmp_path / "config.json").read_text())
    del config["module_arguments"]  # as 0.2.0 wrote it
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert run(tmp_path, functools.partial(plain, width=24), resume=True, steps=200).steps >= 200


def test_an_agent_leaves_alone_the_layers_that_it_was_given(tmp_path):
    game = envs.game("dandelions")
    module = runpy.run_path(str(NETWORKS))["Plain"](game)
    run(tmp_path, f"{NETWORKS}:Plain")
    before = module.body.weight.clone()
    PolicyAgent(weights=tmp_path, module=lambda: module).act(envs.batch(game, 2).view())
    assert torch.equal(module.body.weight, before) and module.training


def test_training_a_module_leaves_torchs_generator_and_threads_alone(tmp_path):
    before = torch.get_rng_state(), torch.get_num_threads()
    run(tmp_path, f"{NETWORKS}:Drops", evaluations=1, eval_games=8)
    assert torch.equal(torch.get_rng_state(), before[0]) and torch.get_num_threads() == before[1]
