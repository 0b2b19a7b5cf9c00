import random
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from sb3_contrib import MaskablePPO
from support import DATA, ROOT, every_table

from meadowgym import agents, benchmarks, envs, training
from meadowgym.agents.weights.files import load_weights
from meadowgym.training import MeadowVecEnv, RowPolicy, demo
from meadowgym.training.neural.league import League
from meadowgym.training.neural.muon import orthogonal
from meadowgym.training.ppo import PpoTrainer
from meadowgym.training.ppo.rewards import PointsReward
from meadowgym.training.run.configs import new_config, warn_of_idle_settings
from meadowgym.training.settings import changed, described
from meadowgym.training.trainer import Setup

TINY = {"width": 8, "row_width": 8, "envs": 8, "rollout": 8, "batch": 32, "snapshot_every": 2}
both_policies = pytest.mark.parametrize("policy", ["rows", "mlp"])


def trainer(game, init=None, **settings):
    setup = Setup(game, seed=0, device="cpu", threads=1, init=init)
    return PpoTrainer(setup, changed(PpoTrainer.default_settings(game), TINY | settings))


def run(out, game="dandelions", **choices):
    usual = {"steps": 256, "settings": TINY, "evaluations": 0, "threads": 1, "progress_bar": False}
    return training.train(game, out=out, algo="ppo", **usual | choices)


def midgame(game):
    batch = envs.batch(game, 64, seed=3, threads=1)
    for _ in range(15 if game.name == "dandelions" else 60):
        batch.step(batch.random_actions())
    return batch.view()


def scramble(policy):
    """A new policy is nearly uniform, which would make any two look alike."""
    for parameter in policy.parameters():
        torch.nn.init.normal_(parameter, std=parameter.shape[-1] ** -0.5)


def assert_agent_is_the_policy(agent, policy, view):
    observations = torch.as_tensor(view.observations)
    with torch.no_grad():
        expected = policy.get_distribution(observations, view.masks).distribution.probs.numpy()
        actions, _, drawn = policy(observations, action_masks=view.masks)
        _, scored, entropy = policy.evaluate_actions(observations, actions, torch.as_tensor(view.masks))
    found = agent.values(view)
    assert np.array_equal(np.isnan(found), ~view.masks)
    np.testing.assert_allclose(np.nan_to_num(found), expected, atol=1e-4)
    assert np.abs(expected - view.masks / view.masks.sum(axis=1, keepdims=True)).max() > 0.01
    for log_probs in (drawn, scored):
        np.testing.assert_allclose(log_probs.exp(), found[np.arange(len(view)), actions], atol=1e-4)
    np.testing.assert_allclose(entropy, -np.nansum(found * np.log(found), axis=1), atol=1e-3)


def same_arrays(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name]) for name in one)


@every_table
@both_policies
def test_each_policy_trains_and_its_agent_matches_torch(name, options, policy):
    game = envs.game(name, **options)
    learner = trainer(game, policy=policy)
    before = learner.weights().arrays
    assert learner.advance(0).steps == 64
    assert not same_arrays(before, learner.weights().arrays)
    scramble(learner.model.policy)
    assert_agent_is_the_policy(learner.agent(), learner.model.policy, midgame(game))


def test_a_short_run_beats_random_play(tmp_path):
    settings = {
        "width": 32,
        "row_width": 32,
        "envs": 256,
        "batch": 512,
        "baseline": "random",
        "baseline_share": 1,
    }
    run(tmp_path, steps=20_000, settings=settings)
    assert (
        benchmarks.evaluate("dandelions", tmp_path, opponent="random", games=400, threads=1).win_share.low
        > 0.7
    )


def test_a_run_repeats_from_its_seed_however_it_is_watched(tmp_path):
    watched = {"evaluations": 2, "eval_games": 8, "checkpoint_seconds": 0}
    first, again, other = (
        load_weights(run(tmp_path / str(index), **choices).folder).arrays
        for index, choices in enumerate([{"seed": 1}, {"seed": 1} | watched, {"seed": 2}])
    )
    assert same_arrays(first, again) and not same_arrays(first, other)


@both_policies
def test_state_holds_all_that_learning_depends_on(policy):
    game = envs.game("dandelions")
    first, second = trainer(game, policy=policy), trainer(game, policy=policy)
    for _ in range(3):
        first.advance(0)
    second.restore(first.state())
    first.restore(first.state())  # so that it too deals new games
    for learner in (first, second):
        learner.advance(0.5)
    assert same_arrays(first.state(), second.state())


def test_a_killed_run_resumes(tmp_path):
    words = ["train", "dandelions", "--out", tmp_path, "--minutes", 60, "--checkpoint-seconds", 0]
    words += ["--algo", "ppo", "--evaluations", 0, *(f"--set={name}={value}" for name, value in TINY.items())]
    with subprocess.Popen([sys.executable, "-m", "meadowgym", *map(str, words)]) as process:
        try:
            while not ((tmp_path / "agent.npz").exists() and load_weights(tmp_path).training["steps"]):
                assert process.poll() is None
                time.sleep(0.1)
        finally:
            process.kill()
    reached = load_weights(tmp_path).training["steps"]
    assert run(tmp_path, resume=True, steps=reached + 128).steps == reached + 128
    assert updates_saved(tmp_path) == (reached + 128) // 64


def updates_saved(folder):
    with np.load(folder / "checkpoint.npz") as checkpoint:
        return checkpoint["updates"]


def test_a_run_of_format_1_resumes(tmp_path):
    shutil.copytree(DATA / "formats" / "run-1", tmp_path / "run")
    done = training.train("dandelions", out=tmp_path / "run", resume=True, steps=192, evaluations=0)
    assert [row["steps"] for row in done.history] == [0, 64, 128, 192]


def test_row_weights_start_any_table_of_their_game():
    solo = trainer(envs.game("sour_solo")).weights()
    assert same_arrays(trainer(envs.game("dreadful_meadows", players=4), solo).weights().arrays, solo.arrays)
    with pytest.raises(ValueError, match=r"meadows-2.*not for.*dandelions-1"):
        trainer(envs.game("dandelions"), solo)
    with pytest.raises(ValueError, match=r"must have shape \(16,"):
        trainer(envs.game("sour_solo"), solo, width=16)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", envs.GAMES)
def test_init_shipped_starts_from_the_policy_that_ships_today(tmp_path, name):
    settings = {"envs": 8, "rollout": 4, "batch": 32, "learning_rate": 0}
    run(tmp_path, name, init="shipped", steps=1, settings=settings)
    view = midgame(envs.game(name))
    np.testing.assert_allclose(agents.load(tmp_path).values(view), agents.load("ppo").values(view), atol=1e-5)


def test_a_run_leaves_the_callers_generators_and_thread_count_alone(tmp_path):
    def draws(between):
        random.seed(5), np.random.seed(5), torch.manual_seed(5)
        between()
        return random.random(), np.random.random(), torch.rand(1).item(), torch.get_num_threads()

    threads = torch.get_num_threads() + 1
    assert draws(lambda: run(tmp_path, steps=128, threads=threads)) == draws(lambda: None)


def test_a_game_that_is_cut_at_max_rounds_is_taken_as_ended():
    learner = trainer(envs.game("dreadful_meadows", max_rounds=1), point_reward=0, baseline="random")
    torch.nn.init.constant_(learner.model.policy.value.bias, 100)  # what a bootstrap would add
    assert "return" in learner.advance(0).metrics  # some games ended
    assert not learner.model.rollout_buffer.rewards.any()


def test_an_mlp_starts_from_its_own_weights():
    game = envs.game("dandelions")
    first = trainer(game, policy="mlp")
    scramble(first.model.policy)
    second = trainer(game, first.weights(), policy="mlp")
    assert_agent_is_the_policy(second.agent(), first.model.policy, midgame(game))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"device": "toaster"}, "cannot use the device 'toaster'"),
        ({"device": "cuda:99"}, "cannot use the device"),
        ({"settings": {"batch": 1000}}, "batch must divide"),
        ({"settings": {"baseline": "mine.py:Agent"}}, "baseline must be a built-in agent"),
    ],
)
def test_what_ppo_cannot_use_is_refused(tmp_path, choices, message):
    with pytest.raises(ValueError, match=message):
        run(tmp_path, **choices)


class Member:
    def __init__(self, met):
        self.met = met

    def act(self, view):
        for tag in view.tags.tolist():
            self.met.setdefault(tag, set()).add(self)
        return view.random_actions()


def test_a_game_keeps_its_opponent_while_the_pool_changes():
    met = {}
    baseline, pool = Member(met), [Member(met), Member(met)]
    league = League(baseline, baseline_share=0.25)
    batch = envs.batch("dandelions", 400, threads=1)
    for move in range(22 * 3):
        if move % 5 == 0:  # several times in each game
            pool = [pool[-1], Member(met)]
            league.renew(pool, batch.view().tags)
        batch.step(league.act(batch.view()))
    assert len(met) == 1200 and all(len(members) == 1 for members in met.values())
    assert len(set.union(*met.values())) == 1 + 3 * 2
    assert 0.2 < np.mean([baseline in members for members in met.values()]) < 0.3


@pytest.mark.parametrize(("name", "players"), [("dandelions", 3), ("dreadful_meadows", 2)])
def test_shaped_rewards_add_up_to_the_win_and_the_gain_in_lead(name, players):
    def lead(scores, seat):
        return scores[seat] - (sum(scores) - scores[seat]) / (players - 1)

    inner = MeadowVecEnv(name, 1, seed=0, players=players, seat=0, observation="int8", threads=1)
    env = PointsReward(inner, point_reward=0.5)
    env.reset()
    for _ in range(2):
        start, total, done = lead(inner.states().scores[0].tolist(), 0), 0, False
        while not done:
            _, (reward,), (done,), (info,) = env.step(inner.states().random_actions())
            total += reward
        assert total == pytest.approx(info["episode"]["r"] + 0.5 * (lead(info["scores"], 0) - start))


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_evens_out_an_update_and_keeps_its_directions(shape):
    torch.manual_seed(0)
    gradient = torch.randn(shape) * torch.logspace(0, 1.5, shape[1])
    left, _, right = torch.linalg.svd(gradient, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonal(gradient) - left @ right, 2) < 0.35


@pytest.mark.parametrize("rows", [False, True])
def test_a_users_model_survives_saving_and_becomes_an_agent(tmp_path, rows):
    env = MeadowVecEnv("dandelions", 4, players=3, threads=1)
    keywords = {"game": env.game} if rows else {"net_arch": {"pi": [16, 12, 8], "vf": [4]}}
    model = MaskablePPO(RowPolicy if rows else "MlpPolicy", env, n_steps=16, policy_kwargs=keywords, seed=0)
    scramble(model.learn(64).policy)
    model.save(tmp_path / "model.zip")
    training.export(MaskablePPO.load(tmp_path / "model.zip"), tmp_path / "mine.npz", "dandelions", players=3)
    agent, view = agents.load(tmp_path / "mine.npz"), midgame(env.game)
    assert_agent_is_the_policy(agent, model.policy, view)
    predicted, _ = model.predict(view.observations, action_masks=view.masks, deterministic=True)
    assert np.array_equal(agent.act(view), predicted)


def test_a_model_that_would_play_differently_is_not_exported(tmp_path):
    env, path = MeadowVecEnv("dandelions", 4, threads=1), tmp_path / "mine.npz"
    with pytest.raises(ValueError, match="but the model has"):
        training.export(MaskablePPO("MlpPolicy", env), path, "dandelions", players=3)
    with pytest.raises(ValueError, match="ReLU or Tanh"):
        training.export(
            MaskablePPO("MlpPolicy", env, policy_kwargs={"activation_fn": torch.nn.ELU}), path, env.game
        )
    clipping = MaskablePPO("MlpPolicy", env)
    clipping.policy.pi_features_extractor = torch.nn.Hardtanh(-5, 5)
    with pytest.raises(ValueError, match="at most scales each input"):
        training.export(clipping, path, env.game)
    normed = MaskablePPO("MlpPolicy", env, seed=0)
    scramble(normed.policy)
    normed.policy.mlp_extractor.policy_net.insert(1, torch.nn.LayerNorm(64))
    with pytest.raises(ValueError, match="would choose other moves"):
        training.export(normed, path, env.game)
    assert not path.exists()


def test_the_docs_list_every_setting_with_its_defaults():
    page = (ROOT / "docs" / "training.md").read_text()
    defaults = [PpoTrainer.default_settings(envs.game(name)) for name in envs.GAMES]
    for name, _, _ in described(defaults[0]):
        values = [str(getattr(settings, name)) for settings in defaults]
        assert f"| `{name}` | {', '.join(values) if len(set(values)) > 1 else values[0]} |" in page


def test_the_demo_trains_saves_and_reports_beside_an_earlier_one(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "GAMES", 40)
    (tmp_path / "demo").mkdir()
    result = CliRunner().invoke(
        demo.main, ["--minutes", "0.001", "--out", str(tmp_path)], catch_exceptions=False
    )
    assert "against random play" in result.output and "random play scores" in result.output
    for game in ("dandelions", "sour_solo"):
        assert load_weights(tmp_path / "demo-2" / game).env == f"meadowgym/{game}-v0"


@pytest.mark.parametrize("name", ["policy.onnx", "policy.PT", "policy.safetensors"])
def test_export_refuses_the_name_of_another_format(tmp_path, name):
    model = MaskablePPO("MlpPolicy", MeadowVecEnv("dandelions", 4, threads=1))
    with pytest.raises(ValueError, match=f"cannot write .{name.lower().partition('.')[2]}"):
        training.export(model, tmp_path / name, "dandelions")
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("game", "algo", "settings"),
    [
        ("sour_solo", "ppo", {"baseline": "random"}),
        ("dandelions", "ppo", {"policy": "mlp", "row_width": 8}),
        ("dandelions", "ppo", {"baseline_share": 0, "baseline": "random"}),
        ("dandelions", "ppo", {"baseline_share": 1, "snapshots": 5}),
        ("dandelions", "td", {"building_bonus": 1}),
        ("sour_solo", "td", {"building_bonus": 0, "building_share": 0.5}),
    ],
)
def test_a_setting_that_can_have_no_effect_gives_a_warning(game, algo, settings):
    rules = envs.game(game)
    with pytest.warns(UserWarning, match=f"{list(settings)[-1]} has no effect") as caught:
        warn_of_idle_settings(new_config(rules, {"algo": algo, "settings": settings}), rules)
    assert len(caught) == 1


def test_the_row_policy_warns_of_arguments_that_it_has_no_use_for():
    env = MeadowVecEnv("dandelions", 4, threads=1)
    with pytest.warns(UserWarning, match="no use for net_arch"):
        MaskablePPO(RowPolicy, env, policy_kwargs={"game": env.game, "net_arch": [8]})
