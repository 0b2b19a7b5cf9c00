"""The settings in which each game departs from each trainer's defaults. A game need not be listed."""

from typing import Any

from ..envs.engine.game import Game

_MEADOWS_TD = {"temperature": 0.08, "td_lambda": 0.91, "building_bonus": 2.0}
# A Meadow pays late for what is built early, so returns must reach far.
_MEADOWS_SELFPLAY = {"width": 64, "rollout": 64, "gamma": 1.0, "gae_lambda": 0.97, "value_weight": 2.0}

_TUNED: dict[str, dict[str, dict[str, Any]]] = {
    "dandelions": {
        "ppo": {"envs": 1024, "rollout": 8, "entropy": 0.05, "gae_lambda": 0.6, "point_reward": 0.03},
        "selfplay": {
            "envs": 2048,
            "rollout": 8,
            "batch": 4096,
            "learning_rate": 0.014,
            "entropy": 0.25,
            "gae_lambda": 0.6,
            "baseline_share": 0.5,
        },
        "az": {"point_reward": 0.03},
        "td": {"temperature": 1.5, "td_lambda": 0.5},
    },
    "dreadful_meadows": {
        "ppo": {"envs": 1024, "learning_rate": 0.005, "entropy": 0.06},
        "selfplay": _MEADOWS_SELFPLAY,
        "az": {"width": 64, "envs": 128, "rollout": 64, "window": 4, "td_lambda": 0.97},
        "td": _MEADOWS_TD,
    },
    "sour_solo": {"selfplay": _MEADOWS_SELFPLAY | {"entropy": 0.16}, "td": _MEADOWS_TD},
}

# A GPU needs many games in each step to be kept busy. These sizes are estimates, not tuned on one.
_GPU_SELFPLAY = {"envs": 8192, "batch": 16_384}
_GPU_SELFPLAY_BY_GAME = {"dandelions": {"envs": 32_768, "batch": 32_768}}


def tuned_for_gpu(game: Game) -> dict[str, Any]:
    """The settings in which `selfplay` on a GPU departs from its defaults for the game."""
    return _GPU_SELFPLAY | _GPU_SELFPLAY_BY_GAME.get(game.base_name(), {})


def tuned(game: Game, algo: str) -> dict[str, Any]:
    return _TUNED.get(game.base_name(), {}).get(algo, {})
