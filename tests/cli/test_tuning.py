"""`compare --tune`."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from meadowgym import cli, training
from meadowgym.training import tuned
from meadowgym.training.run.folder import RunFolder

TINY = {"envs": 8, "rollout": 8, "batch": 32}
NETWORK = """
import torch


class Mine(torch.nn.Module):
    def __init__(self, game):
        super().__init__()
        self.sizes = [game.num_actions, game.players]
        self.bias = torch.nn.Parameter(torch.zeros(sum(self.sizes)))

    def forward(self, observations, masks):
        return (observations[:, :1] / 100 + self.bias).split(self.sizes, dim=1)
"""


@pytest.fixture(autouse=True)
def small_runs_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(tuned._TUNED["dandelions"], "selfplay", TINY)


def train(**choices):
    training.train("dandelions", out="run", steps=1, evaluations=0, threads=1, progress_bar=False, **choices)


def compare(flags):
    words = f"compare dandelions --tune 0.0001 --games 6 --threads 1 {flags}".split()
    return CliRunner().invoke(cli.meadowgym, words, catch_exceptions=False)


def tuned_runs():
    return set(Path("runs", "tuned").glob("*"))


@pytest.fixture
def no_evaluations(monkeypatch):
    monkeypatch.setitem(training.train.__kwdefaults__, "evaluations", 0)


def test_a_run_of_another_width_is_tuned(no_evaluations):
    train(settings={"width": 12})
    assert compare("--agent run --vary players=2,3").exit_code == 0
    assert [RunFolder(folder).read_config().settings["width"] for folder in tuned_runs()] == [12, 12]


def test_a_tuned_module_is_found_again_unless_its_code_or_the_length_changes(no_evaluations):
    Path("net.py").write_text(NETWORK)
    train(module="net.py:Mine")
    assert "add :module=" in compare("--agent run --vary reward=win,score").output
    flags = "--agent run:module=net.py:Mine --vary reward=win,score"
    assert compare(flags).exit_code == 0
    first = tuned_runs()
    assert compare(flags.replace("net.py", "./net.py")).exit_code == 0
    assert tuned_runs() == first and len(first) == 2
    assert compare(f"{flags} --tune 0.0002").exit_code == 0
    assert len(tuned_runs()) == 4
    Path("net.py").write_text(NETWORK.replace("100", "50"))
    assert compare(flags).exit_code == 0
    assert len(tuned_runs()) == 6


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--games 1", "games must be"),
        ("--opponent nobody", "there is no agent 'nobody'"),
        ("--pieces run/agent.npz", "Not a directory"),
        ("--tune 0", "minutes must be"),
        ("", "must have shape"),  # an MLP for two players cannot start a table of three
    ],
)
def test_a_mistake_is_refused_before_any_training(flags, message):
    train(settings={"policy": "mlp", "width": 8})
    result = compare(f"--agent run --vary players=2,3 {flags}")
    assert result.exit_code == 1 and message in result.output
    assert not Path("runs").exists()
