"""Train MaskablePPO on Dandelions against random play, and keep the best model.

Needs the train extra. Run: python examples/maskable_ppo.py
"""

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize

from meadowgym.training.vec_env import MeadowVecEnv


def make_env(num_envs, split):
    # Stable-Baselines3 does not scale int8 observations by itself.
    env = MeadowVecEnv("dandelions", num_envs, split=split)
    return VecNormalize(env, training=split == "train", norm_reward=False)


def main(steps=1_000_000, num_envs=256, games=1024, folder="runs/maskable_ppo"):
    train, validation, test = (make_env(num_envs, split) for split in ("train", "validation", "test"))
    # The plain EvalCallback ignores masks, so its games would end in forfeits.
    callback = MaskableEvalCallback(
        validation, n_eval_episodes=games, eval_freq=steps // num_envs // 4, best_model_save_path=folder
    )
    model = MaskablePPO("MlpPolicy", train, n_steps=32, batch_size=8 * num_envs, n_epochs=4, seed=0)
    model.learn(steps, callback=callback)
    train.save(f"{folder}/scaling.pkl")

    test.obs_rms = train.obs_rms
    reward, _ = evaluate_policy(model, test, n_eval_episodes=games)
    print(f"mean reward over {games} test games, from -1 to 1: {reward:+.2f}")
    return reward


if __name__ == "__main__":
    main()
