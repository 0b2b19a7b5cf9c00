"""Masked PPO in TorchRL, on the native vector env, against `greedy`.

TorchRL's `PettingZooWrapper(use_mask=True)` works too, a game at a time.
Needs torchrl. Run: python examples/integrations/torchrl_ppo.py
"""

import gymnasium
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from meadowgym import benchmarks, envs

GAME = envs.game("dandelions")


class Games(EnvBase):
    def __init__(self, count):
        super().__init__(batch_size=[count])
        settings = {"opponent": "greedy", "observation": "float32", "illegal": "raise"}
        self.vector = gymnasium.make_vec(GAME.env_id, count, autoreset_mode="Disabled", **settings)
        mask = Binary(GAME.num_actions, (count, GAME.num_actions), dtype=torch.bool)
        self.observation_spec = Composite(
            observation=Unbounded((count, GAME.layout.size)), mask=mask, shape=[count]
        )
        self.action_spec = Categorical(GAME.num_actions, (count,))

    def _seen(self, observations, info):
        seen = {"observation": torch.tensor(observations), "mask": torch.tensor(info["action_mask"] > 0)}
        return TensorDict(seen, self.batch_size)

    def _set_seed(self, seed):
        self.vector.reset(seed=seed)

    def _reset(self, data):
        ended = None if data is None else data.get("_reset", None)
        return self._seen(
            *self.vector.reset(options=None if ended is None else {"reset_mask": ended[:, 0].numpy()})
        )

    def _step(self, data):
        observations, rewards, terminated, _, info = self.vector.step(data["action"].numpy())
        outcome = {
            "reward": torch.tensor(rewards).float()[:, None],
            "done": torch.tensor(terminated)[:, None],
        }
        return self._seen(observations, info).update(outcome)


class Player:
    name = "torchrl"

    def __init__(self, network):
        self.network = network

    @torch.no_grad()
    def act(self, view):
        logits = self.network(torch.tensor(view.observations * GAME.layout.scale))
        return logits.masked_fill(~torch.tensor(view.masks), -torch.inf).argmax(dim=1).numpy()


def main(updates=80, count=1024, games=2000):
    torch.manual_seed(0)
    env = Games(count)
    env.set_seed(0)
    network, value = (MLP(GAME.layout.size, size, num_cells=[128, 128]) for size in (GAME.num_actions, 1))
    actor = ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(value)
    loss, estimate = (
        ClipPPOLoss(actor, critic, normalize_advantage=True),
        GAE(gamma=1, lmbda=0.8, value_network=critic),
    )
    optimizer = torch.optim.Adam(loss.parameters(), lr=2e-3)
    for _ in range(updates):
        with torch.no_grad():
            moves = estimate(env.rollout(11, actor, break_when_any_done=False)).reshape(-1)
        for rows in torch.randperm(len(moves)).chunk(8):
            losses = loss(moves[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()

    results = benchmarks.arena(GAME, [Player(network), "random", "greedy"], games=games)
    print(results)
    return results


if __name__ == "__main__":
    main()
