"""The reward that the learner is trained on."""

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn, VecEnvWrapper

from ...agents.policy.inputs import Describer
from ...envs.engine.core import Array
from ..vec_env import MeadowVecEnv


class PointsReward(VecEnvWrapper):
    """Pays `point_reward` for each point.

    Under `reward="score"` that scales the game's reward. Under `reward="win"` it is added for each
    change in the lead over the rivals' mean score, since one win at the end says little about 100 moves.

    A game that is cut at `max_rounds` has ended, as its players see the rounds that are left. So it is not
    marked as truncated, for which SB3 would add the value of its last position to the reward.
    """

    def __init__(self, env: MeadowVecEnv, point_reward: float) -> None:
        super().__init__(env)
        self._describe, self._point_reward = Describer(env.game), point_reward
        self._pays_score = env.game.options["reward"] == "score"

    def _lead(self, observations: Array) -> Array:
        scores = self._describe.scores(observations)
        lead: Array = scores[:, 0] - scores[:, 1:].sum(axis=1) / max(scores.shape[1] - 1, 1)
        return lead

    def reset(self) -> Array:
        observations = np.asarray(self.venv.reset())
        self._leads = self._lead(observations)
        return observations

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        ended = np.flatnonzero(dones)
        for row in ended:
            infos[row]["TimeLimit.truncated"] = False
        if self._pays_score:
            return observations, rewards * self._point_reward, dones, infos
        before, self._leads = self._leads, self._lead(np.asarray(observations))
        after = self._leads.copy()
        if len(ended):
            after[ended] = self._lead(np.stack([infos[row]["terminal_observation"] for row in ended]))
        return observations, rewards + self._point_reward * (after - before), dones, infos
