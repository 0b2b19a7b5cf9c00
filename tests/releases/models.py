"""MaskablePPO models with `RowPolicy`, as Stable-Baselines3 saves them. They play, export and train on."""

import numpy as np
import torch
from releases import weights
from releases.games import table
from sb3_contrib import MaskablePPO

from meadowgym import agents, training

CASES = {
    game: table(game, options, observation="raw", moves=[0, 5, 12, 19], files=[f"files/models/{game}.zip"])
    for game, options in [("dandelions", {"players": 3}), ("sour_solo", {"sour": "luna"})]
}
_TOLERANCE = 1e-4


def _env(case):
    observation = case.get("observation", "int8")  # up to 0.2.0, `RowPolicy` took no other
    return training.MeadowVecEnv(
        case["game"], 2, seed=0, observation=observation, threads=1, **case["options"]
    )


def _probabilities(model, view):
    with torch.no_grad():
        found = model.policy.get_distribution(torch.as_tensor(view.observations), view.masks)
    return np.where(view.masks, found.distribution.probs.numpy(), np.nan)


def freeze(case):
    env = _env(case)
    sizes = {"game": env.game, "width": 6, "row_width": 6}
    model = MaskablePPO(
        training.RowPolicy, env, n_steps=16, batch_size=32, learning_rate=0.03, policy_kwargs=sizes, seed=0
    )
    model.learn(64).save(case["files"][0])
    return [weights.weighed(_probabilities(model, view)) for view in weights.views(case)]


def check(case, stored):
    env, model = _env(case), MaskablePPO.load(case["files"][0], device="cpu")
    training.export(model, "exported.npz", env.game)
    agent = agents.load("exported.npz")
    for old, view in zip(stored, weights.views(case), strict=True):
        actions, _ = model.predict(view.observations, action_masks=view.masks, deterministic=True)
        weights.demand_same_play(old, _probabilities(model, view), actions, _TOLERANCE)
        weights.demand_same_play(old, agent.values(view), agent.act(view), _TOLERANCE)

    model = MaskablePPO.load(case["files"][0], env, device="cpu")
    layer = model.policy.context.weight
    before, kept = layer.detach().clone(), model.policy.optimizer.state[layer]
    steps = int(kept["step"])
    assert steps > 0 and kept["exp_avg"].any()
    model.learn(32)
    assert kept["step"] > steps and not torch.equal(layer, before)
