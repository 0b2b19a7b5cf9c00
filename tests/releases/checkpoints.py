"""Training runs, packed as archives. They must resume with their network, optimiser and history."""

import tempfile

import numpy as np
from releases import weights
from releases.archives import pack, unpacked
from releases.comparing import demand_kept, demand_none

from meadowgym import training

_FILES = ("config.json", "checkpoint.npz", "agent.npz", "progress.csv")
CASES = {
    name: weights.training_case(kind, game, f"files/checkpoints/{name}.tar.xz")
    for name, kind, game in [
        ("td", "value", "dandelions"),
        ("ppo-rows", "rows", "dandelions"),
        ("ppo-rows-solo", "rows", "sour_solo"),
        ("ppo-mlp", "mlp", "dandelions"),
        ("selfplay", "selfplay", "dandelions"),
        ("selfplay-mlp-pool", "pool", "dandelions"),
        ("az", "az", "dandelions"),
        ("module", "module", "dandelions"),
    ]
}


def _sizes(folder):
    """The sum of each array's magnitudes. It survives a migration that renames the array or adds zeros."""
    with np.load(folder / "checkpoint.npz") as arrays:
        return {name: abs(array.astype(float)).sum() for name, array in arrays.items() if name != "header"}


def _lost(stored, today):
    unmatched = list(today.values())
    for name, size in stored.items():
        if same := [each for each in unmatched if np.isclose(each, size, atol=0)]:
            unmatched.remove(same[0])
        elif size:
            yield f"the checkpoint's array {name} is gone"


def freeze(case):
    with tempfile.TemporaryDirectory() as folder:
        run = weights.train(case, folder)
        pack(case["files"][0], run.folder, _FILES)
        return {"steps": run.steps, "history": run.history, "opinions": weights.opinions(run.folder, case)}


def check(case, stored):
    resuming = {"resume": True, "module": weights.module_of(case), **weights.QUIETLY}
    with unpacked(case["files"][0]) as folder:
        sizes = _sizes(folder)
        weights.demand_opinions(folder, case, stored["opinions"])

        # With nothing left to learn, resuming writes the checkpoint's network as the agent.
        (folder / "agent.npz").unlink()
        run = training.train(case["game"], out=folder, **resuming)
        assert run.steps == stored["steps"]
        demand_none(_lost(sizes, _sizes(folder)))
        weights.demand_opinions(folder, case, stored["opinions"])

        run = training.train(case["game"], out=folder, steps=2 * run.steps, **resuming)
        assert run.steps >= 2 * stored["steps"]
        demand_kept(stored["history"], run.history[: len(stored["history"])])
