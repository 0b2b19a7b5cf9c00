"""Store `value`'s games as a Minari dataset, and clone its behaviour from them.

Needs minari[hdf5,create] and torch. Run: python examples/integrations/minari_cloning.py
The dataset goes to MINARI_DATASETS_PATH, or else to Minari's usual folder. A later run reads it again.
"""

import gymnasium
import minari
import numpy as np
import torch
from torch import nn

from meadowgym import agents, benchmarks, envs

GAME = envs.game("dandelions")


def dataset(episodes):
    name = f"meadowgym/dandelions/value-{episodes}-v0"
    if name in minari.list_local_datasets():
        return minari.load_dataset(name)
    settings = {"observation": "int8", "infos": "numeric", "illegal": "raise"}  # int8 keeps the dataset small
    table = gymnasium.make(GAME.env_id, opponent="greedy", **settings)
    env, teacher = minari.DataCollector(table, record_infos=True), agents.load("value")
    for seed in range(episodes):
        env.reset(seed=seed)
        done = False
        while not done:
            _, _, done, _, _ = env.step(teacher.act(table.unwrapped.view())[0])
    return env.create_dataset(name, algorithm_name="value", description="value against greedy, train split")


class Clone(nn.Sequential):
    def __init__(self, width=128):
        super().__init__(nn.Linear(GAME.layout.size, width), nn.ReLU(), nn.Linear(width, GAME.num_actions))

    def logits(self, observations, masks):
        return self(torch.tensor(observations * GAME.layout.scale)).masked_fill(
            torch.tensor(masks == 0), -1e9
        )

    @torch.no_grad()
    def act(self, view):
        """With this, it is an agent."""
        return self.logits(view.observations, view.masks).argmax(dim=1).numpy()


def main(episodes=1500, updates=1500, games=2000):
    torch.manual_seed(0)
    # An episode has one more observation, and mask, than it has actions.
    played = [
        (each.observations[:-1], each.infos["action_mask"][:-1], each.actions) for each in dataset(episodes)
    ]
    observations, masks, actions = map(np.concatenate, zip(*played, strict=True))
    clone = Clone()
    optimizer = torch.optim.AdamW(clone.parameters(), lr=3e-3, weight_decay=0.3)
    for rows in np.random.default_rng(0).integers(len(actions), size=(updates, 256)):
        loss = nn.functional.cross_entropy(
            clone.logits(observations[rows], masks[rows]), torch.tensor(actions[rows])
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    results = benchmarks.arena(GAME, [clone, "random", "value"], games=games)
    print(results)
    return results


if __name__ == "__main__":
    main()
