"""The settings of `az`."""

from dataclasses import dataclass

from ...agents.search.tree.settings import METHODS
from ..neural.settings import NetworkSettings
from ..settings import setting


@dataclass(frozen=True)
class AzSettings(NetworkSettings):
    method: str = setting("gumbel", "The search's rule.", choices=tuple(METHODS))
    simulations: int = setting(16, "Of the search, for each move.", 1, 100_000)
    envs: int = setting(512, "Games that are played at once.", 2, 65_536)
    rollout: int = setting(8, "Moves in each game between updates.", 1, 4096)
    window: int = setting(8, "How many of the latest rollouts are learned from.", 1, 1000)
    batch: int = setting(1024, "Moves in a minibatch.", 2)
    epochs: int = setting(2, "How often each move is learned from, on average.", 1, 100)
    learning_rate: float = setting(0.005, "It falls in a straight line to 0 at the run's end.", 0, 1)
    td_lambda: float = setting(0.7, "1 learns values from results, and 0 from the search's values.", 0, 1)
    value_weight: float = setting(2.0, "The weight of the values' squared error in the loss.", 0, 100)
    point_reward: float = setting(0.1, "The reward for a point of score or of lead; a win pays 1.", 0, 100)
