"""Tune `selfplay`'s settings with Optuna, which prunes a trial as soon as it falls behind the others.

Trials are scored on validation deals, so the test split stays unseen until the end.
Needs optuna, and a few minutes. Run: python examples/optuna_tuning.py
"""

from pathlib import Path

import optuna

from meadowgym import benchmarks, training

GAME, RESULT = "dandelions", "eval/win_share_against_greedy"


def objective(trial, folder, steps, games, fixed):
    settings = {
        "learning_rate": trial.suggest_float("learning_rate", 3e-4, 3e-2, log=True),
        "entropy": trial.suggest_float("entropy", 3e-3, 0.3, log=True),
        "gae_lambda": trial.suggest_float("gae_lambda", 0.3, 1.0),
    }

    def report(metrics):
        if RESULT in metrics:  # an evaluation followed this update
            trial.report(metrics[RESULT], metrics["steps"])
            if trial.should_prune():
                raise optuna.TrialPruned  # the run is saved first, so it can still be resumed

    run = training.train(
        GAME,
        out=Path(folder, f"trial-{trial.number}"),
        overwrite=True,
        steps=steps,  # not minutes, so that every trial is evaluated at the same steps
        settings=fixed | settings,
        evaluations=4,
        eval_games=games,
        progress_bar=False,
        callback=report,
    )
    return run.history[-1][RESULT]


def main(trials=20, steps=2_000_000, games=1000, folder="runs/optuna", fixed=None):
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=0),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=4),
    )
    study.optimize(lambda trial: objective(trial, folder, steps, games, fixed or {}), n_trials=trials)
    best = Path(folder, f"trial-{study.best_trial.number}")
    result = benchmarks.evaluate(GAME, best, opponent="greedy", games=games)
    print(f"{best}, with {study.best_params}, wins {result.win_share:.1%} against greedy on the test split")
    return study


if __name__ == "__main__":
    main()
