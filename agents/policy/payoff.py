"""The reward that a policy's values predict."""

from typing import Any, NamedTuple

import numpy as np

from ...envs.engine.core import Array
from ...envs.engine.game import REWARDS, Game
from ...envs.util.checks import one_of, real_number
from ...envs.util.formats import json_object

_LARGEST = 1e6


class Payoff(NamedTuple):
    """The reward that a policy was trained on. Its values estimate the sum of this reward still to come.

    For each move, a seat receives `scale` times the game's reward, plus `lead` times the change in its lead.
    A seat's lead is its score minus the mean score of its opponents.

    Attributes:
        reward: The game's option `reward` during training, `"win"` or `"score"`.
        scale: A float, the factor on the game's reward. With `"score"`, it is the reward per point.
        lead: A float, the reward per point of lead.
    """

    reward: str  # the game's option in training: "win" or "score"
    scale: float = 1.0
    lead: float = 0.0

    @classmethod
    def shaped(cls, game: Game, point_reward: float) -> "Payoff":
        """One win at the end says little about a hundred moves, so points are paid too."""
        if game.options["reward"] == "score":
            return cls("score", scale=point_reward)
        return cls("win", lead=point_reward)

    @classmethod
    def read(cls, header: Any) -> "Payoff":
        fields = json_object("its payoff", header)
        scale, lead = (real_number(f"its {n}", fields.get(n), 0, _LARGEST) for n in ("scale", "lead"))
        return cls(one_of("its reward", fields.get("reward"), REWARDS), scale, lead)

    def point_rewards(self, players: int) -> Array:
        """(players, players): what a point for the row's seat pays the column's."""
        own = np.eye(players, dtype=np.float32)
        gains: Array = own - (1 - own) / np.float32(max(players - 1, 1))  # alone, the lead is the score
        return self.lead * gains

    def paid(self, rewards: Array, points: Array) -> Array:
        """From the game's rewards and the changes in score, each with the seats on its last axis."""
        paid: Array = self.scale * rewards + points.astype(np.float32) @ self.point_rewards(rewards.shape[-1])
        return paid
