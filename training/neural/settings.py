"""The settings of `ppo`, on which other trainers build."""

from dataclasses import dataclass

from ...agents.policy.networks import POLICIES
from ...envs.engine.game import Game
from ..settings import setting


@dataclass(frozen=True)
class PolicySettings:
    policy: str = setting(
        "rows", "rows scores each legal action with shared weights; mlp is plain.", choices=POLICIES
    )
    width: int = setting(128, "Units that read the context, or in each of the MLP's two layers.", 2, 4096)
    row_width: int = setting(64, "Units that read each action's row.", 2, 4096)

    def idle(self, game: Game) -> dict[str, str]:
        """The settings that have no effect, each with the reason."""
        return {} if self.policy == "rows" else {"row_width": "only policy=rows has rows"}


@dataclass(frozen=True)
class NetworkSettings(PolicySettings):
    """For a `Learner`."""

    precision: str = setting(
        "auto",
        "Of the products in training. auto is float32. bfloat16 trains through torch's autocast.",
        choices=("auto", "float32", "bfloat16"),
    )


@dataclass(frozen=True)
class PpoSettings(PolicySettings):
    envs: int = setting(512, "Games that are played at once.", 2, 65_536)
    rollout: int = setting(16, "Moves in each game between updates.", 1, 4096)
    batch: int = setting(2048, "Moves in a minibatch; it must divide envs * rollout.", 2)
    epochs: int = setting(1, "Passes over each rollout.", 1, 100)
    learning_rate: float = setting(0.008, "It falls in a straight line to 0 at the run's end.", 0, 1)
    entropy: float = setting(0.1, "The entropy bonus. It falls with the learning rate.", 0, 10)
    gamma: float = setting(0.999, "The discount for each move.", 0, 1)
    gae_lambda: float = setting(0.9, "Lower trusts the critic more.", 0, 1)
    clip: float = setting(0.2, "PPO's clipping range.", 1e-3, 10)
    point_reward: float = setting(0.1, "The reward for a point of score or of lead; a win pays 1.", 0, 100)
    baseline: str = setting("greedy", "The fixed opponent in self-play: a built-in agent, or weights.")
    baseline_share: float = setting(0.25, "The share of games against it. Snapshots play the rest.", 0, 1)
    snapshots: int = setting(3, "How many of the latest snapshots are in the pool.", 1, 100)
    snapshot_every: int = setting(30, "Updates between snapshots.", 1)

    def __post_init__(self) -> None:
        if self.envs * self.rollout % self.batch:
            raise ValueError(
                f"batch must divide envs * rollout ({self.envs * self.rollout:,}), not be {self.batch:,}"
            )

    def idle(self, game: Game) -> dict[str, str]:
        idle, pool = super().idle(game), ("snapshots", "snapshot_every")
        if game.players == 1:
            return idle | dict.fromkeys(("baseline", "baseline_share", *pool), "this game has no opponent")
        if self.baseline_share == 1:
            idle |= dict.fromkeys(pool, "baseline_share is 1")
        return idle if self.baseline_share else idle | {"baseline": "baseline_share is 0"}
