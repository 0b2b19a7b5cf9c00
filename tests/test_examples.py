"""Each example runs at a tiny size, and no game of it ends in a forfeit."""

import re
import runpy

import pytest
from sb3_contrib import MaskablePPO
from support import ROOT

from meadowgym import agents, envs, training

pytestmark = pytest.mark.filterwarnings("error:An illegal action forfeited")


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["main"]


def test_maskable_ppo_reports_what_its_best_model_earns_on_the_test_deals(tmp_path):
    reported = example("maskable_ppo")(steps=4096, num_envs=128, games=128, folder=str(tmp_path))
    training.export(MaskablePPO.load(tmp_path / "best_model.zip"), tmp_path / "best.npz", "dandelions")
    best = agents.load(tmp_path / "best.npz")
    env = training.MeadowVecEnv("dandelions", 128, seed=0, split="test")
    env.reset()
    returns = sum(env.step(best.act(env.view()))[1] for _ in range(11))
    assert reported == pytest.approx(returns.mean())


def test_a_plain_pytorch_loop():
    """Random play wins or shares about half of its games."""
    assert example("pytorch_loop")(steps=600) > 0.58


@pytest.mark.parametrize(("name", "steps"), [("dandelions", 100), ("sour_solo", 400)])
def test_tianshou_on_the_aec_env(name, steps):
    """There are enough steps for final infos to reach its buffer."""
    scores = example("tianshou_dqn")(steps=steps, num_envs=2, games=2, name=name)
    assert len(scores) == envs.game(name).players and scores.any()


def test_a_selfplay_learner_from_the_public_parts():
    """Random play wins a fifth of its games against `greedy`."""
    assert example("selfplay_ppo")(updates=25, num_envs=256, games=400).win_share.low > 0.3
    assert len((ROOT / "examples" / "selfplay_ppo.py").read_text(encoding="utf-8").splitlines()) < 100


def test_openspiels_bot_in_the_arena():
    results = example("openspiel_mcts")(simulations=2, games=2)
    assert len(results.standings) == 3 and not results.forfeits


def test_every_trainer_is_plotted_against_the_clock(tmp_path):
    results = example("compare_trainers")(picture=tmp_path / "plot.png", minutes=0.001, games=8)
    assert list(results) == ["td", "selfplay", "ppo", "az"] and (tmp_path / "plot.png").exists()


def test_search_is_held_against_the_solver():
    agreement = example("search_against_solver")
    assert max(agreement(games=60, simulations=1).values()) < 0.8 < min(agreement(games=60).values())


def test_strength_after_t_is_the_mean_of_its_seeds(capsys):
    means = example("strength_after_t")(t=0.05, seeds=2, cases=[("dandelions", 1, "random", 200)])
    shares = [float(share) / 100 for share in re.findall(r"wins ([\d.]+)%", capsys.readouterr().out)]
    assert len(shares) == 2 and means == {"dandelions": pytest.approx(sum(shares) / 2, abs=0.001)}


def test_a_reviews_mistakes_are_near_the_points_lost_and_below_its_charges():
    """`easy` scores about 50 points less than `value`."""
    easy = example("review_accuracy")(players=["easy"], adviser="value", games=3)["easy"]
    assert easy["lost"] > 20 and easy["mistakes"] == pytest.approx(easy["lost"], rel=0.2)
    assert easy["mistakes"] < easy["charges"]
