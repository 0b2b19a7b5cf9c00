"""`selfplay --device cuda` against the same learner on the CPU."""

import json

import numpy as np
import pytest
import torch
from run_support import command
from support import TABLES

from meadowgym import agents, benchmarks, envs, training
from meadowgym.agents.policy.agent import PolicyAgent
from meadowgym.training.neural import trainer as neural
from meadowgym.training.neural.torch_learner import TorchLearner
from meadowgym.training.selfplay.trainer import SelfplayTrainer
from meadowgym.training.settings import changed
from meadowgym.training.trainer import Setup, usual_settings

TINY = {"width": 8, "envs": 12, "rollout": 12, "batch": 48, "baseline_share": 0.5}
# The kernels for 3 and 4 at a Meadows table take long to compile, so only a real GPU is given them.
QUICK_TABLES = [
    (name, options)
    for name, options in TABLES
    if torch.cuda.is_available() or name != "dreadful_meadows" or options["players"] == 2
]


class Mine(torch.nn.Module):
    def __init__(self, game):
        super().__init__()
        self.register_buffer("scale", torch.tensor(game.layout.scale))
        self.sizes = [game.num_actions, game.players]
        self.layer = torch.nn.Linear(game.layout.size, sum(self.sizes))

    def forward(self, observations, masks):
        logits, values = self.layer(observations * self.scale).split(self.sizes, dim=1)
        return logits.masked_fill(~masks, -torch.inf), values


def trainer(game, device="cuda", module=None, **settings):
    setup = Setup(game, seed=0, device=device, threads=1, module=module)
    return SelfplayTrainer(setup, changed(SelfplayTrainer.default_settings(game), TINY | settings))


def run(out, game="dandelions", **choices):
    usual = {"steps": 256, "settings": TINY, "evaluations": 0, "threads": 1, "progress_bar": False}
    return training.train(game, out=out, **usual | {"device": "cuda"} | choices)


@pytest.fixture
def learns_as_the_cpu_does(gpu, monkeypatch):
    """The CPU's torch learner draws the same moves, so each update differs from it by rounding alone."""
    monkeypatch.setattr(neural, "CpuLearner", TorchLearner)

    def compare(game, **settings):
        ours, theirs = trainer(game, **settings), trainer(game, "cpu", **settings)
        before = theirs.state()
        for _ in range(2):
            done, expected = ours.advance(0.5), theirs.advance(0.5)
            assert done.steps == expected.steps
            assert done.metrics == pytest.approx(expected.metrics, rel=0.01, abs=1e-3)
        state, expected = ours.state(), theirs.state()
        assert {name: (a.shape, a.dtype) for name, a in state.items()} == {
            name: (a.shape, a.dtype) for name, a in expected.items()
        }
        learned = [name for name in state if name.startswith("policy/") and name.endswith("weight")]
        assert learned
        for name in learned:
            error, change = (np.abs(each[name] - expected[name]).mean() for each in (state, before))
            assert error < 0.02 * change, name
        return done

    return compare


@pytest.mark.parametrize(("name", "options"), QUICK_TABLES)
@pytest.mark.parametrize("policy", ["rows", "mlp"])
def test_each_policy_learns_as_on_the_cpu(learns_as_the_cpu_does, name, options, policy):
    done = learns_as_the_cpu_does(envs.game(name, **options), policy=policy)
    assert (done.steps < 144) == (name != "sour_solo")  # greedy made the other moves


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("dandelions", {"module": Mine}),
        ("dandelions", {"baseline": "random", "batch": 4, "learning_rate": 1e-3}),
        ("dandelions", {"baseline_share": 0, "epochs": 2}),
        ("sour_solo", {"house_rules": 0.25, "default_options": 0.25}),
    ],
)
def test_so_do_a_module_and_other_settings(learns_as_the_cpu_does, name, settings):
    learns_as_the_cpu_does(envs.game(name), **settings)


@pytest.mark.parametrize(
    "settings", [{"baseline": "mcts:simulations=5"}, {"snapshots": 2, "snapshot_share": 0.5}]
)
def test_other_opponents_play_on_the_cpu_with_a_warning(learns_as_the_cpu_does, settings):
    with pytest.warns(UserWarning, match="play on the CPU"):
        learns_as_the_cpu_does(envs.game("dandelions"), **settings)


@pytest.mark.parametrize("network", [{"policy": "rows"}, {"policy": "mlp"}, {"module": Mine}])
def test_no_game_or_rollout_leaves_the_gpu(stand_in, network):
    learning, cuda = trainer(envs.game("dandelions"), **network), stand_in.cuda
    learning.advance(0)
    learning.advance(0)
    cuda.bytes_to_cpu = cuda.bytes_from_cpu = cuda.waits = 0
    learning.advance(0)
    assert (cuda.bytes_to_cpu, cuda.bytes_from_cpu) == (0, 2 * 2 * 4)  # what a point pays each seat
    metrics, lengths = 5, 2  # single numbers, for each step's block
    assert cuda.waits <= TINY["rollout"] * (metrics + lengths) + 12


def test_a_short_run_beats_random_play_on_a_cpu(gpu, tmp_path):
    settings = {"width": 32, "row_width": 32, "envs": 256, "batch": 512, "baseline_share": 0}
    run(tmp_path, steps=30_000, settings=settings)
    result = benchmarks.evaluate("dandelions", tmp_path, opponent="random", games=400, threads=1)
    assert result.win_share.low > 0.7


@pytest.mark.parametrize("module", [None, Mine])
def test_a_run_resumes_on_the_cpu_and_back(gpu, tmp_path, module):
    steps = [run(tmp_path, module=module, settings={"envs": 12, "rollout": 4, "batch": 48}).steps]
    for device in ("cpu", "cuda"):
        resumed = run(tmp_path, module=module, resume=True, device=device, steps=steps[-1] + 1, settings={})
        steps.append(resumed.steps)
    assert steps == sorted(set(steps))
    batch = envs.batch("dandelions", 4)
    batch.step(
        (PolicyAgent(weights=tmp_path, module=module) if module else agents.load(tmp_path)).act(batch.view())
    )


@pytest.mark.parametrize("spoilt", [slice(0, 18), slice(18, 20)], ids=["logits", "values"])
def test_outputs_that_are_not_finite_are_refused(gpu, spoilt):
    module = Mine(envs.game("dandelions"))
    with torch.no_grad():
        module.layer.bias[spoilt] = -torch.inf
    with pytest.raises(ValueError, match="not finite"):
        trainer(envs.game("dandelions"), module=module).advance(0)


def test_a_full_card_is_one_line(stand_in, tmp_path, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(TorchLearner, "update", full)
    sizes = ["--set", "envs=4", "--set", "batch=4", "--evaluations", 0, "--quiet"]
    result = command("dandelions", "--device", "cuda", "--out", tmp_path, *sizes)
    assert result.exit_code == 1
    assert "the Stand-in GPU is full; lower envs, rollout or batch" in result.stderr


def test_a_gpu_has_its_own_default_sizes(stand_in, tmp_path):
    for name in envs.GAMES:
        ours, theirs = (usual_settings("selfplay", envs.game(name), device) for device in ("cuda:1", "auto"))
        assert ours.envs >= 8 * theirs.envs
        assert f"envs={ours.envs} " in command(name, "--device", "cuda", "--list-settings").stdout
    run(tmp_path, steps=1, settings={"envs": 4096, "width": 4, "policy": "mlp"})
    assert json.loads((tmp_path / "config.json").read_text())["settings"]["batch"] == 32_768
    assert "--device cuda --set policy=mlp --set width=4 --set envs=4096" in str(
        agents.load(tmp_path)._weights.training["command"]
    )


@pytest.mark.parametrize(
    ("words", "card", "mentioned"),
    [
        ([], True, True),
        ([], False, False),
        (["--device", "cpu"], True, False),
        (["--algo", "az"], True, False),
    ],
)
def test_auto_stays_on_the_cpu_and_mentions_a_gpu(stand_in, tmp_path, monkeypatch, words, card, mentioned):
    monkeypatch.setattr(stand_in.driver, "errors", {} if card else {"cuInit": 100})
    result = command("dandelions", "--out", tmp_path, "--steps", 1, "--evaluations", 0, "--quiet", *words)
    assert result.exit_code == 0 and stand_in.cuda.allocations == 0
    assert ("To train on the Stand-in GPU, add --device cuda." in result.stderr) == mentioned
