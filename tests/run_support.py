"""A trainer that only counts, and helpers that drive the run machinery with it."""

import dataclasses

import numpy as np
from click.testing import CliRunner

from meadowgym import agents, cli, training
from meadowgym.agents.weights.files import Weights
from meadowgym.training import trainer
from meadowgym.training.settings import setting


@dataclasses.dataclass(frozen=True)
class CounterSettings:
    stride: int = setting(10, "Steps in a slice.", 1, 100)
    share: float = setting(0.5, "Unused.", 0, 1)
    careful: bool = setting(False, "Unused.")
    plays: str = setting("random", "The agent.", choices=("random", "greedy"))


class Counter(trainer.Trainer):
    def __init__(self, setup, settings):
        super().__init__(setup, settings)
        self.slices = 0

    @classmethod
    def default_settings(cls, game):
        return CounterSettings()

    def meanwhile(self):
        """Tests replace this, to disturb a slice."""

    def advance(self, progress):
        self.slices += 1
        self.meanwhile()
        return trainer.Slice(self.settings.stride, {"slices": self.slices, "progress": progress})

    def weights(self):
        game = self.setup.game
        return Weights("ppo", game.env_id, [game.players], game.options, self.state())

    def agent(self):
        return agents.load(self.settings.plays)

    def state(self):
        return {"slices": np.array(self.slices)}

    def restore(self, state):
        self.slices = int(state["slices"])


def run(out, game="dandelions", **choices):
    usual = {"algo": "td", "steps": 50, "evaluations": 0, "threads": 1, "progress_bar": False}
    return training.train(game, out=out, **usual | choices)


def command(*words):
    return CliRunner().invoke(cli.meadowgym, ["train", *map(str, words)])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
