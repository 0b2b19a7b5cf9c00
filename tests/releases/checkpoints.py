"""Training runs, packed as archives. They must resume with their network and their history."""

import tarfile
import tempfile
from pathlib import Path

from releases import weights
from releases.comparing import demand_kept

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
        ("az", "az", "dandelions"),
    ]
}


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def freeze(case):
    with tempfile.TemporaryDirectory() as folder, tarfile.open(case["files"][0], "w:xz") as archive:
        run = weights.train(case, folder)
        for name in _FILES:
            archive.add(run.folder / name, name, filter=_anonymous)
        return {"steps": run.steps, "history": run.history, "opinions": weights.opinions(run.folder, case)}


def check(case, stored):
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(case["files"][0]) as archive:
        archive.extractall(folder := Path(scratch), filter="data")
        weights.demand_opinions(folder, case, stored["opinions"])

        # With nothing left to learn, resuming writes the checkpoint's network as the agent.
        (folder / "agent.npz").unlink()
        run = training.train(case["game"], out=folder, resume=True, **weights.QUIETLY)
        assert run.steps == stored["steps"]
        weights.demand_opinions(folder, case, stored["opinions"])

        run = training.train(case["game"], out=folder, resume=True, steps=2 * run.steps, **weights.QUIETLY)
        assert run.steps >= 2 * stored["steps"]
        demand_kept(stored["history"], run.history[: len(stored["history"])])
