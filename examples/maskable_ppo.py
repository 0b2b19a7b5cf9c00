"""Train MaskablePPO on Dandelions against random play, and keep the best model.

Needs the train extra. Run: python examples/maskable_ppo.py
"""

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from meadowgym.training import MeadowVecEnv


class Scaled(BaseFeaturesExtractor):
    """Scale inside the network. VecNormalize's output would be cut back to int8 in the rollout buffer."""

    def __init__(self, observation_space, scale):
        super().__init__(observation_space, len(scale))
        self.register_buffer("scale", torch.tensor(scale))

    def forward(self, observations):
        return observations * self.scale


def main(steps=500_000, num_envs=256, games=1024, folder="runs/maskable_ppo"):
    train, validation, test = (
        MeadowVecEnv("dandelions", num_envs, split=split) for split in ("train", "validation", "test")
    )
    network = {
        "features_extractor_class": Scaled,
        "features_extractor_kwargs": {"scale": train.game.layout.scale},
    }
    model = MaskablePPO(
        "MlpPolicy",
        train,
        learning_rate=1e-3,
        n_steps=32,
        batch_size=4 * num_envs,
        n_epochs=4,
        policy_kwargs=network,
        seed=0,
    )
    # The plain EvalCallback ignores masks, so its games would end in forfeits.
    callback = MaskableEvalCallback(
        validation, n_eval_episodes=games, eval_freq=steps // num_envs // 4, best_model_save_path=folder
    )
    model.learn(steps, callback=callback)

    best = MaskablePPO.load(f"{folder}/best_model.zip")  # this unpickles, so load only your own files
    reward, _ = evaluate_policy(best, test, n_eval_episodes=games)
    print(f"mean reward over {games} test games, from -1 to 1: {reward:+.2f}")
    return reward


if __name__ == "__main__":
    main()
