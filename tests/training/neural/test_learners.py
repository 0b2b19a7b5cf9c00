"""The fast path against its plain twin in torch."""

import numpy as np
import pytest
from support import every_table

from meadowgym import envs
from meadowgym.agents.policy.agent import PolicyAgent
from meadowgym.agents.policy.payoff import Payoff
from meadowgym.training.az import trainer as az
from meadowgym.training.neural.cpu_learner import CpuLearner
from meadowgym.training.neural.learner import Block, Loss
from meadowgym.training.neural.settings import NetworkSettings
from meadowgym.training.neural.torch_learner import TorchLearner
from meadowgym.training.selfplay import trainer as ppo
from meadowgym.training.selfplay.collector import sample_actions
from meadowgym.training.trainer import Setup

both_policies = pytest.mark.parametrize("policy", ["rows", "mlp"])


def midgame(game, games, seed=3):
    batch = envs.batch(game, games, seed=seed, threads=1)
    for _ in range(9 if game.name == "dandelions" else 60):
        batch.step(batch.random_actions())
    return batch.view()


def twins(game, policy, width=72, row_width=40):
    """Both learners, with the same parameters, none of which is near 0."""
    settings, rng = NetworkSettings(policy, width, row_width), np.random.default_rng(0)
    fast, plain = (
        kind(Setup(game, 0, "cpu", 2), settings, Payoff("win")) for kind in (CpuLearner, TorchLearner)
    )
    state = fast.state()
    for name, array in state.items():
        if name.startswith("policy/"):
            state[name] = rng.normal(0, 1.5 * array.shape[-1] ** -0.5, array.shape).astype(np.float32)
    fast.restore(state)
    plain.restore(state)
    return fast, plain


def ppo_targets(inputs, logits, values, rng):
    chosen, log_probs = sample_actions(inputs.legal, logits, 0)
    drift, advantages = rng.standard_normal((2, len(values)), np.float32)
    return ppo.Targets(
        chosen, log_probs + 0.3 * drift, advantages, rng.standard_normal(values.shape, np.float32)
    )


def az_targets(inputs, logits, values, rng):
    policy = inputs.legal.softmax(rng.standard_normal(len(logits), np.float32)).astype(np.float32)
    return az.Targets(policy, rng.standard_normal(values.shape, np.float32))


ALGORITHMS = {
    "ppo": (
        ppo_targets,
        Loss(ppo.ppo_loss, ppo.ppo_gradients, {"clip": 0.2, "entropy_weight": 0.3, "value_weight": 0.7}),
    ),
    "az": (az_targets, Loss(az.az_loss, az.az_gradients, {"value_weight": 0.7})),
}


def minibatch(learner, game, targets):
    blocks, rng = [], np.random.default_rng(1)
    for games in (1, 17, 30):
        view = midgame(game, games, seed=games)
        inputs = learner.inputs(game, view.observations, view.masks)
        blocks.append(Block(inputs, targets(inputs, *learner.predict(inputs), rng)))
    return blocks


def demand_autograds_gradients(game, algorithm, *network):
    (fast, plain), (targets, loss) = twins(game, *network), ALGORITHMS[algorithm]
    blocks = minibatch(fast, game, targets)
    gradients, logged = fast.gradients(blocks, loss)
    expected = plain.backward(blocks, loss)
    parameters = dict(plain.network.named_parameters())
    assert gradients.keys() == parameters.keys()
    for name, parameter in parameters.items():
        assert name == "logit.bias" or parameter.grad.abs().max() > 1e-4
        np.testing.assert_allclose(gradients[name], parameter.grad, rtol=1e-3, atol=2e-5, err_msg=name)
    for ours, theirs in zip(logged, expected, strict=True):
        assert ours == pytest.approx({name: float(value) for name, value in theirs.items()}, abs=1e-4)
    assert algorithm == "az" or 0 < logged[-1]["clip_fraction"] < 1


@every_table
@both_policies
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_fast_paths_gradients_are_autograds(name, options, policy, algorithm):
    demand_autograds_gradients(envs.game(name, **options), algorithm, policy)


@both_policies
@pytest.mark.parametrize("widths", [(7, 6), (64, 128), (128, 64), (200, 33)])
def test_they_are_for_layers_of_any_width(policy, widths):
    demand_autograds_gradients(envs.game("dandelions"), "ppo", policy, *widths)


@both_policies
def test_both_take_the_same_steps_and_keep_the_same_checkpoint(policy):
    game, (targets, loss) = envs.game("dandelions"), ALGORITHMS["ppo"]
    fast, plain = twins(game, policy)
    before, blocks = fast.state(), minibatch(fast, game, targets)
    for learner in (fast, plain) * 2:
        learner.update(blocks, loss, 0.01)
    ours, theirs = fast.state(), plain.state()
    assert {name: (a.shape, a.dtype) for name, a in ours.items()} == {
        n: (a.shape, a.dtype) for n, a in theirs.items()
    }
    for name in ours.keys() - {"policy/logit.bias"}:  # whose gradient is rounding alone
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-3, atol=2e-4, err_msg=name)
        assert "logit.bias" in name or not np.array_equal(ours[name], before[name])


@every_table
@both_policies
def test_an_agent_plays_the_weights_as_torch_does(name, options, policy):
    game = envs.game(name, **options)
    _, plain = twins(game, policy)
    view = midgame(game, 32)
    logits, values = plain.predict(plain.inputs(game, view.observations, view.masks))
    found_logits, found_values = PolicyAgent(weights=plain.weights()).evaluate(view)
    np.testing.assert_allclose(found_logits[view.masks], logits, atol=1e-3)
    np.testing.assert_allclose(found_values, values, atol=1e-3)
    np.testing.assert_allclose(plain.values(game, view.observations, view.masks), values, atol=1e-5)
    assert values.shape == (len(view), game.players) and logits.std() > 0.01
