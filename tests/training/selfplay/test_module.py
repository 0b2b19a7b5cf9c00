"""A researcher's own `torch.nn.Module`, from training to play."""

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from meadowgym import agents, cli, envs, training
from meadowgym.agents.weights.files import load_weights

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
        (torch.nn.ReLU(), "no parameters"),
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
