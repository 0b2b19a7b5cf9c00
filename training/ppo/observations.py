"""Work out which observations a MaskablePPO model learned on, also when it was loaded without its env."""

import numpy as np
from gymnasium import ObservationWrapper
from sb3_contrib import MaskablePPO

from ...envs.adapters.common import OBSERVATION_FORMS, in_form, observation_box
from ...envs.engine.core import Array
from ...envs.engine.game import Game

_REMEDY = (
    'Train on the env\'s own observations (observation="float32" is scaled, and VecNormalize takes '
    "norm_obs=False), or wrap the model in a class with act(view)"
)


def _refusal(cause: str) -> ValueError:
    return ValueError(f"cannot export this model, since {cause}. {_REMEDY}")


def _are_unchanged(observations: Array, game: Game, form: str) -> bool:
    layout = game.layout
    whole = np.rint(observations / layout.scale if form == "float32" else observations)
    whole = np.nan_to_num(whole).clip(layout.low, layout.high).astype(np.int8)
    return np.array_equal(in_form(whole, layout, form), observations)


def learned_form(model: MaskablePPO, game: Game) -> str:
    """The `observation` argument of the model's env. Observations that a wrapper changed are refused.

    Weights cannot hold such a change: `VecNormalize`, for one, clips what it has normalised.
    """
    env, normaliser = model.get_env(), model.get_vec_normalize_env()
    if normaliser is not None and normaliser.norm_obs:
        raise _refusal("VecNormalize changes its observations")
    # A closed SubprocVecEnv cannot be asked.
    is_open = env is not None and not getattr(env.unwrapped, "closed", False)
    if env is not None and is_open and any(env.env_is_wrapped(ObservationWrapper)):
        raise _refusal("an ObservationWrapper changes its observations")
    forms = [one for one in OBSERVATION_FORMS if observation_box(game.layout, one) == model.observation_space]
    if not forms:
        raise _refusal(
            f"its observation space is not that of {game!r}: its game had other options, or a wrapper "
            "changed its observations"
        )
    # A saved model keeps the last observations that it saw, and any that VecNormalize was given.
    if isinstance(model._last_obs, np.ndarray):
        if not _are_unchanged(model._last_obs, game, forms[0]):
            raise _refusal("a wrapper such as VecNormalize changed the observations that it learned on")
    elif model._last_original_obs is not None and normaliser is None:
        raise ValueError(
            "this model learned under VecNormalize and has been given another env, so it is unknown whether "
            "its observations were normalised: load it without an env to export it"
        )
    return forms[0]
