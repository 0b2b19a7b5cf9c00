import numpy as np
import pytest
import torch
from support import every_table

from meadowgym import agents, benchmarks, envs, training
from meadowgym.agents.weights.files import load_weights
from meadowgym.training.az.trainer import AzTrainer
from meadowgym.training.settings import changed
from meadowgym.training.trainer import Setup

TINY = {"width": 8, "envs": 8, "rollout": 4, "batch": 16, "simulations": 4}


class Linear(torch.nn.Module):
    def __init__(self, game):
        super().__init__()
        self.actions = game.num_actions
        self.layer = torch.nn.Linear(game.layout.size, game.num_actions + game.players)

    def forward(self, observations, masks):
        outputs = self.layer(observations / 10)
        return outputs[:, : self.actions], outputs[:, self.actions :]


def trainer(game, **settings):
    return AzTrainer(Setup(game, 0, "cpu", 1), changed(AzTrainer.default_settings(game), TINY | settings))


def run(out, algo="az", **choices):
    usual = {"steps": 64, "settings": TINY, "evaluations": 0, "threads": 1, "progress_bar": False}
    return training.train("dandelions", out=out, algo=algo, **usual | choices)


@every_table
@pytest.mark.parametrize("method", ["gumbel", "puct"])
def test_its_targets_are_a_policy_for_each_position_and_a_value_for_each_seat(name, options, method):
    game = envs.game(name, **options)
    learning = trainer(game, method=method, window=2)
    before = learning.weights().arrays["row.weight"]
    assert [learning.advance(0).steps for _ in range(3)] == [32] * 3
    assert not np.array_equal(before, learning.weights().arrays["row.weight"])
    assert len(learning._window) == 2
    for inputs, targets, _ in learning._window[-1]:
        np.testing.assert_allclose(np.bincount(inputs.legal.games, targets.policy), 1, atol=1e-5)
        assert targets.values.shape == (8, game.players)


def test_a_short_run_beats_random_play_without_search(tmp_path):
    settings = {"width": 32, "row_width": 32, "envs": 128, "batch": 256, "simulations": 8}
    run(tmp_path, steps=10_000, settings=settings)
    result = benchmarks.evaluate("dandelions", tmp_path, opponent="random", games=400, threads=1)
    assert result.win_share.low > 0.7


def test_a_run_repeats_from_its_seed_and_resumes(tmp_path):
    first, again, other = (
        load_weights(run(tmp_path / str(index), seed=seed).folder).arrays["row.weight"]
        for index, seed in enumerate([1, 1, 2])
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert run(tmp_path / "0", seed=1, steps=128, resume=True).steps == 128


def test_it_starts_from_a_selfplay_run(tmp_path):
    start = run(tmp_path / "start", "selfplay", settings={"width": 8, "envs": 8, "rollout": 8, "batch": 32})
    still = run(tmp_path / "az", init=start.folder, settings=TINY | {"learning_rate": 0})
    first, second = (load_weights(each.folder).arrays for each in (start, still))
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_it_trains_a_module_that_then_searches(tmp_path):
    settings = {name: value for name, value in TINY.items() if name != "width"}
    run(tmp_path, module=Linear, settings=settings)
    agent = agents.load(f"{tmp_path}:module={__file__}:Linear,simulations=8")
    view = envs.batch("dandelions", 5).view()
    assert view.masks[np.arange(5), agent.act(view)].all()
