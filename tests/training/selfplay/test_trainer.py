import subprocess
import sys

import numpy as np
import pytest
from support import every_table

from meadowgym import agents, benchmarks, envs, training
from meadowgym.agents.policy.payoff import Payoff
from meadowgym.agents.weights.coverage import untrained_options
from meadowgym.agents.weights.files import load_weights
from meadowgym.training.neural import trainer as trainer_module
from meadowgym.training.selfplay.trainer import SelfplayTrainer
from meadowgym.training.settings import changed
from meadowgym.training.trainer import Setup

TINY = {"width": 8, "envs": 8, "rollout": 8, "batch": 32}
PURE = {"snapshots": 0, "baseline_share": 0}
both_policies = pytest.mark.parametrize("policy", ["rows", "mlp"])


def trainer(game, init=None, threads=1, **settings):
    setup = Setup(game, seed=0, device="cpu", threads=threads, init=init)
    return SelfplayTrainer(setup, changed(SelfplayTrainer.default_settings(game), TINY | settings))


def run(out, game="dandelions", **choices):
    usual = {"steps": 256, "settings": TINY, "evaluations": 0, "threads": 1, "progress_bar": False}
    return training.train(game, out=out, algo="selfplay", **usual | choices)


def midgame(game):
    batch = envs.batch(game, 32, seed=3, threads=1)
    for _ in range(15 if game.name == "dandelions" else 60):
        batch.step(batch.random_actions())
    return batch.view()


def same_arrays(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)


@every_table
@both_policies
def test_each_policy_trains_all_its_layers(name, options, policy):
    learning = trainer(envs.game(name, **options), policy=policy, **PURE)
    before = learning.weights().arrays
    assert learning.advance(0).steps == 64
    after = learning.weights().arrays
    assert [name for name in before if np.array_equal(before[name], after[name])] in ([], ["logit.bias"])


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_short_run_beats_random_play(tmp_path, precision):
    settings = {"width": 32, "row_width": 32, "envs": 256, "batch": 512, "precision": precision} | PURE
    run(tmp_path, steps=20_000, settings=settings)
    result = benchmarks.evaluate("dandelions", tmp_path, opponent="random", games=400, threads=1)
    assert result.win_share.low > 0.7


def test_only_the_policys_own_moves_count_as_steps():
    learning = trainer(envs.game("dandelions", players=3), envs=30, rollout=32, baseline_share=1)
    assert learning.advance(0).steps == pytest.approx(30 * 32 / 3, abs=20)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_run_repeats_from_its_seed_however_it_is_watched(tmp_path, monkeypatch, threads):
    monkeypatch.setattr(trainer_module, "_LEAST_SHARE", 4)
    watched = {"evaluations": 2, "eval_games": 8, "checkpoint_seconds": 0}
    first, again, other = (
        load_weights(
            run(
                tmp_path / str(index),
                threads=threads,
                settings=TINY | {"snapshots": 2, "snapshot_share": 0.5},
                **choices,
            ).folder
        ).arrays
        for index, choices in enumerate([{"seed": 1}, {"seed": 1} | watched, {"seed": 2}])
    )
    assert same_arrays(first, again) and not same_arrays(first, other)


def test_two_threads_share_the_games_and_an_unchanged_policy_has_ratios_of_1(monkeypatch):
    monkeypatch.setattr(trainer_module, "_LEAST_SHARE", 4)
    learning = trainer(
        envs.game("dandelions"), threads=2, envs=25, rollout=4, batch=10, learning_rate=0, **PURE
    )
    done = learning.advance(0)
    assert [len(shard.own) for shard in learning._shards] == [12, 13]
    assert done.steps == 100
    assert done.metrics["approx_kl"] == pytest.approx(0, abs=1e-9)


def test_the_built_in_policies_train_without_torch(tmp_path):
    code = (
        "import sys; sys.modules['torch'] = None; from meadowgym import training\n"
        "for algo in ('selfplay', 'az'):\n"
        f"    training.train('dandelions', algo=algo, out=algo, steps=64, settings={TINY}, evaluations=0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path)
    assert [load_weights(tmp_path / algo).training["steps"] >= 64 for algo in ("selfplay", "az")] == [
        True
    ] * 2


@both_policies
def test_state_holds_all_that_learning_depends_on(policy):
    game, settings = (
        envs.game("dandelions"),
        {"policy": policy, "snapshots": 3, "snapshot_every": 2, "snapshot_share": 0.5},
    )
    first, second = trainer(game, **settings), trainer(game, **settings)
    for _ in range(3):
        first.advance(0)
    second.restore(first.state())
    first.restore(first.state())  # so that it too deals new games
    for learning in (first, second):
        learning.advance(0.5)
    assert same_arrays(first.state(), second.state())


@pytest.mark.parametrize(("reward", "payoff"), [("win", ("win", 1, 0.5)), ("score", ("score", 0.5, 0))])
def test_weights_record_the_reward_that_their_values_predict(tmp_path, reward, payoff):
    run(tmp_path, reward=reward, settings=TINY | {"point_reward": 0.5})
    assert agents.load(tmp_path).payoff(envs.game("dandelions")) == Payoff(*payoff)


def test_a_run_starts_from_ppos_weights_and_plays_as_they_do():
    game = envs.game("sour_solo")
    old = agents.load("ppo:weights=v0")
    new = trainer(game, old._weights_for(game), width=128, row_width=64).agent()
    np.testing.assert_allclose(new.values(midgame(game)), old.values(midgame(game)), atol=1e-5)


def test_shares_of_the_games_have_house_rules_and_the_default_options():
    game = envs.game("sour_solo", cards="random")
    learning = trainer(game, house_rules=0.25, default_options=0.25)
    assert [learning.advance(0).steps for _ in range(6)] == [64] * 6
    (shard,) = learning._shards
    assert [tables.game.options["cards"] for tables in shard._usual] == ["standard"]
    assert len({str(tables.game.options) for tables in shard._varied}) > 3
    other = envs.game("sour_solo", cards="dear", sour="plain", sour_set=3)
    assert untrained_options(learning.weights(), other) == []
    assert untrained_options(trainer(game).weights(), other) == ["sour", "sour_set"]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"device": "cuda:99"}, "cannot use the device"),
        ({"settings": {"batch": 1000}}, "batch must divide"),
        ({"settings": {"baseline": "ppo:module=mine.py:Net"}}, "baseline must be a built-in agent"),
        ({"settings": {"house_rules": 0.5}}, "dandelions.*training.range"),
        ({"settings": {"house_rules": 0.5, "default_options": 0.5}}, "add up to under 1"),
    ],
)
def test_what_it_cannot_use_is_refused(tmp_path, choices, message):
    with pytest.raises(ValueError, match=message):
        run(tmp_path, **choices)
    assert not (tmp_path / "config.json").exists()
