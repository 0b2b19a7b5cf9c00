"""`export` saves the policy that was trained, whatever observations it learned on, or refuses."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import RescaleObservation, TransformObservation
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

from meadowgym import agents, training
from meadowgym.training import MeadowVecEnv, RowPolicy


def vec_env(**arguments):
    return MeadowVecEnv("dandelions", 8, seed=0, threads=1, **arguments)


def single_env():
    return gymnasium.make("meadowgym/dandelions-v0")


def trained(env, policy="MlpPolicy"):
    keywords = {"game": env.unwrapped.game} if policy is RowPolicy else {}
    model = MaskablePPO(policy, env, n_steps=4, batch_size=4, n_epochs=1, policy_kwargs=keywords, seed=0)
    return model.learn(4)


def reloaded(model, folder, env=None):
    model.save(folder / "model.zip")
    return MaskablePPO.load(folder / "model.zip", env)


class Halved(VecEnvWrapper):
    def reset(self):
        return self.venv.reset() / 2

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return observations / 2, *rest


@pytest.mark.parametrize(
    ("policy", "observation"),
    [
        *(("MlpPolicy", observation) for observation in ("raw", "int8", "float32")),
        *((RowPolicy, observation) for observation in ("raw", "int8")),
    ],
)
def test_the_exported_policy_is_the_one_that_was_trained(tmp_path, policy, observation):
    env = VecNormalize(vec_env(observation=observation), norm_obs=False)
    model = trained(env, policy)
    for parameter in model.policy.parameters():  # a new policy is nearly uniform
        torch.nn.init.normal_(parameter, std=parameter.shape[-1] ** -0.5)
    observations, view = torch.as_tensor(env.reset()), env.view()
    with torch.no_grad():
        expected = model.policy.get_distribution(observations, view.masks).distribution.probs.numpy()
    assert np.abs(expected - view.masks / view.masks.sum(axis=1, keepdims=True)).max() > 0.01
    for each in (model, reloaded(model, tmp_path), reloaded(model, tmp_path, env)):
        training.export(each, tmp_path / "mine.npz", "dandelions")
        found = np.nan_to_num(agents.load(tmp_path / "mine.npz").values(view))
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    "make",
    [
        lambda: VecNormalize(vec_env()),
        lambda: VecNormalize(vec_env(observation="int8")),
        lambda: VecNormalize(vec_env(observation="float32")),
        lambda: Halved(vec_env()),
        lambda: RescaleObservation(single_env(), np.float32(0), np.float32(1)),
        lambda: TransformObservation(single_env(), np.tanh, None),
    ],
)
def test_a_model_whose_observations_a_wrapper_changed_is_refused_with_or_without_its_env(tmp_path, make):
    model = trained(make())
    for each in (model, reloaded(model, tmp_path)):
        with pytest.raises(ValueError, match=r"change[sd] (its|the) observations"):
            training.export(each, tmp_path / "mine.npz", "dandelions")
    assert not (tmp_path / "mine.npz").exists()


def test_a_wrapper_that_gives_other_whole_numbers_is_refused(tmp_path):
    model = trained(TransformObservation(single_env(), np.sign, None))
    with pytest.raises(ValueError, match="an ObservationWrapper changes"):
        training.export(model, tmp_path / "mine.npz", "dandelions")


def test_a_normalised_model_is_refused_when_it_is_loaded_with_a_plain_env(tmp_path):
    model = reloaded(trained(VecNormalize(vec_env())), tmp_path, vec_env())
    with pytest.raises(ValueError, match="learned under VecNormalize"):
        training.export(model, tmp_path / "mine.npz", "dandelions")


@pytest.mark.parametrize("make", [lambda: vec_env(observation="float32"), lambda: VecNormalize(vec_env())])
def test_the_row_policy_refuses_scaled_observations(make):
    with pytest.raises(ValueError, match='use observation="raw" or "int8"'):
        trained(make(), RowPolicy)
