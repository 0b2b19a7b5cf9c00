"""A whole self-play PPO learner, from `training.Collector` and `training.advantages`.

It plays any game and player count. Needs torch. Run: python examples/selfplay_ppo.py
"""

import torch
from torch import nn

from meadowgym import benchmarks, training

STEPS, MINIBATCHES, CLIP, ENTROPY = 16, 8, 0.2, 0.02


class Network(nn.Module):
    """`meadowgym train --module examples/selfplay_ppo.py:Network` takes it as it is."""

    def __init__(self, game, width=128):
        super().__init__()
        self.register_buffer("scale", torch.tensor(game.layout.scale))
        self.body = nn.Sequential(
            nn.Linear(game.layout.size, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.logits, self.values = nn.Linear(width, game.num_actions), nn.Linear(width, game.players)

    def forward(self, observations, masks):
        hidden = self.body(observations * self.scale)
        return self.logits(hidden).masked_fill(~masks, -1e9), self.values(hidden)

    @torch.no_grad()
    def policy(self, observations, masks):
        return self(torch.from_numpy(observations), torch.from_numpy(masks))

    def act(self, view):
        """With this, it is an agent."""
        return self.policy(view.observations, view.masks)[0].argmax(dim=1).numpy()


def learn(network, optimizer, rollout):
    advantages, returns = training.advantages(rollout, gamma=1.0, gae_lambda=0.8)
    columns = rollout.observations, rollout.masks, rollout.actions, rollout.log_probs, advantages, returns
    moves = [torch.from_numpy(column[rollout.learned]) for column in columns]
    for rows in torch.randperm(len(moves[0])).chunk(MINIBATCHES):
        observations, masks, actions, old_log_probs, gains, targets = (column[rows] for column in moves)
        logits, values = network(observations, masks)
        policy = torch.distributions.Categorical(logits=logits)
        ratios = (policy.log_prob(actions) - old_log_probs).exp()
        gains = (gains - gains.mean()) / (gains.std() + 1e-8)
        clipped = torch.minimum(ratios * gains, ratios.clamp(1 - CLIP, 1 + CLIP) * gains)
        loss = -clipped.mean() - ENTROPY * policy.entropy().mean() + 0.5 * (values - targets).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def main(updates=300, num_envs=1024, games=2000, name="dandelions"):
    torch.manual_seed(0)
    collector = training.Collector(name, num_envs, seed=0)
    network = Network(collector.game)
    optimizer = torch.optim.Adam(network.parameters(), lr=2e-3)
    for _ in range(updates):
        learn(network, optimizer, collector.collect(network.policy, STEPS))

    result = benchmarks.evaluate(name, network, games=games)
    print(result)
    return result


if __name__ == "__main__":
    main()
