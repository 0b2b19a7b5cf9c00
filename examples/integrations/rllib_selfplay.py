"""Self-play PPO in RLlib: one masked policy learns in every seat of the PettingZoo env.

Needs ray[rllib] and torch. Run: python examples/integrations/rllib_selfplay.py
"""

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

from meadowgym import benchmarks, envs

GAME = envs.game("dandelions")


class Masked(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.body = nn.Sequential(nn.Linear(GAME.layout.size, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU())
        self.logits, self.value = nn.Linear(128, GAME.num_actions), nn.Linear(128, 1)

    def _forward(self, batch, **_):
        seen = batch[Columns.OBS]
        logits = self.logits(self.body(seen["observation"])).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch, embeddings=None):
        return self.value(self.body(batch[Columns.OBS]["observation"])).squeeze(-1)

    @torch.no_grad()
    def act(self, view):
        """With this, it is an agent."""
        seen = {"observation": view.observations * GAME.layout.scale, "action_mask": view.masks}
        batch = {Columns.OBS: {name: torch.tensor(array) for name, array in seen.items()}}
        return self._forward(batch)[Columns.ACTION_DIST_INPUTS].argmax(dim=1).numpy()


def main(iterations=12, games=2000):
    register_env("meadowgym", lambda _: PettingZooEnv(envs.aec(GAME, observation="float32", infos="numeric")))
    config = (
        PPOConfig()
        .environment("meadowgym", disable_env_checking=True)  # its check plays an unmasked action
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=Masked))
        .training(lr=1e-3, gamma=1.0, lambda_=0.8, num_epochs=3, minibatch_size=512, use_kl_loss=False)
        .debugging(seed=0)
    )
    with benchmarks.local_ray():
        algorithm = config.build_algo()
        for _ in range(iterations):
            algorithm.train()
        agent = algorithm.get_module("shared")
        algorithm.stop()

    results = benchmarks.arena(GAME, [agent, "random", "greedy"], games=games)
    print(results)
    return results


if __name__ == "__main__":
    main()
