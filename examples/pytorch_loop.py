"""A plain actor-critic loop in PyTorch, on the Gymnasium vector env.

Needs torch. Run: python examples/pytorch_loop.py
"""

import gymnasium
import numpy as np
import torch

import meadowgym  # noqa: F401  (registers the envs)


def main(steps=5000, num_envs=256):
    torch.manual_seed(0)
    # With SameStep, every observation belongs to a running game, so no mask is empty.
    env = gymnasium.make_vec("meadowgym/dandelions-v0", num_envs, autoreset_mode="SameStep")
    scale = torch.from_numpy(env.game.layout.scale)
    network = torch.nn.Sequential(
        torch.nn.Linear(env.game.layout.size, 128),
        torch.nn.ReLU(),
        torch.nn.Linear(128, env.game.num_actions + 1),  # a logit for each action, then the value
    )
    optimizer = torch.optim.Adam(network.parameters(), lr=2e-3)

    observations, info = env.reset(seed=0)
    wins = []
    for _ in range(steps):
        output = network(torch.from_numpy(observations) * scale)
        illegal = torch.from_numpy(info["action_mask"] == 0)
        policy = torch.distributions.Categorical(logits=output[:, :-1].masked_fill(illegal, -torch.inf))
        actions = policy.sample()
        observations, rewards, terminated, truncated, info = env.step(actions.numpy())
        ended = terminated | truncated
        if ended.any():
            wins += info["final_info"]["is_success"][ended].tolist()

        with torch.no_grad():
            next_values = network(torch.from_numpy(observations) * scale)[:, -1]
        advantages = torch.from_numpy(rewards) + next_values * torch.from_numpy(~ended) - output[:, -1]
        loss = advantages**2 - policy.log_prob(actions) * advantages.detach() - 0.01 * policy.entropy()
        optimizer.zero_grad()
        loss.mean().backward()
        optimizer.step()

    recent = wins[-2000:]
    print(f"won or shared {np.mean(recent):.0%} of the last {len(recent)} training games against random play")
    return np.mean(recent)


if __name__ == "__main__":
    main()
