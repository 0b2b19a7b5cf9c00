"""Train MaskablePPO on Dandelions against random play, and keep the best model.

Needs the train extra. Run: python examples/maskable_ppo.py
"""

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy

from meadowgym.training import MeadowVecEnv


def main(steps=500_000, num_envs=256, games=1024, folder="runs/maskable_ppo"):
    # "float32" scales each input into about -1 to 1, which a plain MLP needs.
    train, validation, test = (
        MeadowVecEnv("dandelions", num_envs, seed=0, split=split, observation="float32")
        for split in ("train", "validation", "test")
    )
    model = MaskablePPO(
        "MlpPolicy", train, learning_rate=1e-3, n_steps=32, batch_size=4 * num_envs, n_epochs=4, seed=0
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
