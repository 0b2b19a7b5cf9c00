"""The settings of `selfplay`: those of `ppo`, and a few more."""

from dataclasses import dataclass

from ...envs.engine.game import Game
from ..neural.settings import NetworkSettings, PpoSettings
from ..settings import setting


@dataclass(frozen=True)
class SelfplaySettings(NetworkSettings, PpoSettings):
    batch: int = setting(2048, "Moves in a minibatch, with the opponents'; it must divide envs * rollout.", 2)
    baseline_share: float = setting(0.05, "The share of games against it.", 0, 1)
    snapshots: int = setting(0, "How many of the latest snapshots are in the pool.", 0, 100)
    snapshot_share: float = setting(0.1, "The share of the other games that are against the pool.", 0, 1)
    value_weight: float = setting(0.5, "The weight of the values' squared error in the loss.", 0, 100)
    house_rules: float = setting(0.0, "The share of games with house rules drawn at random.", 0, 1)
    default_options: float = setting(0.0, "The share of games with the default deck and rules.", 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.house_rules + self.default_options >= 1:
            raise ValueError(
                "house_rules and default_options are shares of the games, and must add up to under 1"
            )

    @property
    def opponent_share(self) -> float:
        """In the rest of the games, the learner has every seat."""
        return self.baseline_share + (1 - self.baseline_share) * self.snapshot_share * bool(self.snapshots)

    def idle(self, game: Game) -> dict[str, str]:
        idle = super().idle(game)
        if "snapshots" in idle:
            return idle | {"snapshot_share": idle["snapshots"]}
        if not self.snapshots:
            return idle | dict.fromkeys(("snapshot_share", "snapshot_every"), "snapshots is 0")
        if not self.snapshot_share:
            return idle | dict.fromkeys(("snapshots", "snapshot_every"), "snapshot_share is 0")
        return idle
