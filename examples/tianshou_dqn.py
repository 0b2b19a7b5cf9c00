"""Train Tianshou's DQN in the first seat of the PettingZoo env, against its random player.

Needs tianshou 2. Run: python examples/tianshou_dqn.py
"""

import torch
from tianshou.algorithm import DQN, MARLRandomDiscreteMaskedOffPolicyAlgorithm, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from meadowgym import envs


class ScaledNet(Net):
    def __init__(self, game):
        super().__init__(state_shape=game.layout.size, action_shape=game.num_actions, hidden_sizes=[128, 128])
        self.scale = game.layout.scale

    def forward(self, obs, state=None, info=None):
        return super().forward(obs * self.scale, state, info)


def main(steps=40_000, num_envs=16, games=400, name="dandelions"):
    torch.manual_seed(0)
    game = envs.game(name)

    def make_env(split="train"):
        return PettingZooEnv(envs.aec(name, split=split, reward="score"))

    env = make_env()
    policy = DiscreteQLearningPolicy(model=ScaledNet(game), action_space=env.action_space, eps_training=0.2)
    learner = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=1e-3),
        n_step_return_horizon=game.players,  # a round, so that the target is the learner's next position
        target_update_freq=100,
    )
    rivals = [MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space) for _ in env.agents[1:]]
    table = MultiAgentOffPolicyAlgorithm(algorithms=[learner, *rivals], env=env)

    train, test = DummyVectorEnv([make_env] * num_envs), DummyVectorEnv([lambda: make_env("test")] * num_envs)
    train.seed(0), test.seed(0)
    collector = Collector(table, train, VectorReplayBuffer(20_000, num_envs), exploration_noise=True)
    table.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=10 * num_envs,
            update_step_num_gradient_steps_per_sample=0.05,
            batch_size=128,
        )
    )

    scores = Collector(table, test).collect(n_episode=games, reset_before_collect=True).returns.mean(axis=0)
    print(f"mean score of each seat over {games} test games, the learner first: {scores.round(1)}")
    return scores


if __name__ == "__main__":
    main()
