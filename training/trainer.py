"""What a learning algorithm gives the run machinery, and the algorithms by name."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ..agents.base import Agent
from ..agents.policy.module import ModuleSpec
from ..agents.weights.files import Weights
from ..envs.engine.core import Array
from ..envs.engine.game import Game
from ..envs.util.checks import is_cuda, one_of
from ..envs.util.extras import require
from .settings import changed

_TRAINERS = {
    "ppo": (".ppo", "PpoTrainer"),
    "td": (".td", "TdTrainer"),
    "selfplay": (".selfplay.trainer", "SelfplayTrainer"),
    "az": (".az.trainer", "AzTrainer"),
}
ALGORITHMS = tuple(_TRAINERS)


@dataclass(frozen=True)
class Setup:
    """What every trainer is given, already checked."""

    game: Game
    seed: int
    device: str  # "auto", or a torch device; a trainer refuses one that it cannot use
    threads: int
    init: Weights | None = None  # weights to start from; None on resuming, when `restore` follows
    module: ModuleSpec | None = None  # the user's own network, for a trainer that `takes_module`
    module_arguments: Mapping[str, Any] = field(default_factory=dict)  # those that the run records for it

    def stream_seed(self, stream: int, update: int) -> int:
        """A seed for one use of chance in one update, so that no generator's state need be saved."""
        return int(np.random.SeedSequence([self.seed, stream, update]).generate_state(1)[0])


@dataclass(frozen=True)
class Slice:
    """What one call of `advance` did."""

    steps: int  # the learner's moves
    metrics: dict[str, float] = field(default_factory=dict)  # logged as train/NAME


class Trainer(ABC):
    """A learning algorithm. All its chance must come from `setup.seed`, so that a run repeats."""

    kind: ClassVar[str] = "ppo"  # the built-in agent that plays its weights
    takes_module: ClassVar[bool] = False

    def __init__(self, setup: Setup, settings: Any) -> None:
        self.setup, self.settings = setup, settings

    @classmethod
    @abstractmethod
    def default_settings(cls, game: Game) -> Any:
        """A frozen dataclass whose fields are made by `settings.setting`."""

    @classmethod
    def gpu_settings(cls, game: Game) -> dict[str, Any]:
        """The defaults that differ on an NVIDIA GPU."""
        return {}

    @classmethod
    def idle_settings(cls, game: Game, settings: Any) -> dict[str, str]:
        """The settings with no effect on this run, each with the reason. Changing one gives a warning."""
        return {}

    @abstractmethod
    def advance(self, progress: float) -> Slice:
        """Learn for a second or less. `progress` is the part of the run that is done, from 0 to 1."""

    @abstractmethod
    def weights(self) -> Weights:
        """The agent as it stands. The run fills in `training`."""

    @abstractmethod
    def agent(self) -> Agent:
        """The agent as it stands, for evaluation. Playing it must not change the trainer."""

    @abstractmethod
    def state(self) -> dict[str, Array]:
        """All that `restore` needs, as numeric arrays. Their shapes must follow from the settings alone."""

    def upgraded(self, state: dict[str, Array]) -> dict[str, Array]:
        """A stored state, which may be an earlier release's or damaged, as `restore` takes it today."""
        return state

    @abstractmethod
    def restore(self, state: Mapping[str, Array]) -> None:
        """Go on from a `state`, whose names, shapes and dtypes match this trainer's own."""


def trainer_class(algo: str) -> type[Trainer]:
    module, name = _TRAINERS[one_of("algo", algo, ALGORITHMS)]
    if algo == "ppo":
        require("train")
    found: type[Trainer] = getattr(importlib.import_module(module, __package__), name)
    return found


def usual_settings(algo: str, game: Game, device: str) -> Any:
    """A trainer's default settings for a game on a device."""
    trainer = trainer_class(algo)
    return changed(trainer.default_settings(game), trainer.gpu_settings(game) if is_cuda(device) else {})
