"""Find the step limit that Gymnasium has put on a single env.

`gymnasium.make` keeps `max_episode_steps` from the env and wraps it in `TimeLimit`, which only sets
`truncated`. The env must know the limit to end the game, give its final info and record it. Gymnasium has no
way to tell it, since a wrapper in the env's spec would rule out the native vector env. But the wrapper's
`reset` is on the call stack when it resets the env.
"""

import inspect
from typing import Any

from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from ..engine.deals import MAX_INDEX

# Any other wrapper might take several steps for one, so a limit outside it does not count the env's steps.
_STEP_FOR_STEP = (OrderEnforcing, PassiveEnvChecker, TimeLimit)
_RESET = TimeLimit.reset.__code__


def _counts_steps_of(wrapper: Any, env: object) -> bool:
    while type(wrapper) in _STEP_FOR_STEP:
        wrapper = wrapper.env
    return wrapper is env


def step_limit(env: object) -> int:
    """Call this within `env.reset`. It gives `MAX_INDEX` if there is no limit."""
    limit, frame = MAX_INDEX, inspect.currentframe()
    while frame is not None:
        if frame.f_code is _RESET and _counts_steps_of(wrapper := frame.f_locals["self"], env):
            limit = min(limit, wrapper._max_episode_steps)
        frame = frame.f_back
    return limit
