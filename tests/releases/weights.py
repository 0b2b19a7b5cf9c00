"""Weights of each kind, which must value moves as they did, up to a processor's rounding."""

import itertools
import shutil
import tempfile
from pathlib import Path

import numpy as np
from releases.comparing import demand_kept
from releases.games import table
from releases.playing import choose

from meadowgym import agents, envs, training

QUIETLY = {"evaluations": 0, "progress_bar": False, "threads": 1}
MODULE = "releases.network:Network"
_SMALL = {"envs": 8, "rollout": 8, "batch": 32}
_ROWS, _MLP = {"policy": "rows", "width": 6, "row_width": 6}, {"policy": "mlp", "width": 6}
_PPO = _SMALL | {"learning_rate": 0.1, "baseline": "random"}
_AZ = _SMALL | {"learning_rate": 0.02, "simulations": 2}
_SELFPLAY = _PPO | {"learning_rate": 0.02}
_POOL = {"snapshots": 2, "snapshot_every": 2}
_TD = {"lanes": 1, "samples": 16, "batch": 16, "learning_rate": 0.0}
_TRAINING = {
    "rows": {"algo": "ppo", "steps": 512, "settings": _PPO | _ROWS},
    "mlp": {"algo": "ppo", "steps": 512, "settings": _PPO | _MLP},
    "selfplay": {"algo": "selfplay", "steps": 512, "settings": _SELFPLAY | _ROWS},
    "az": {"algo": "az", "steps": 128, "settings": _AZ | _ROWS},
    "pool": {"algo": "selfplay", "steps": 512, "settings": _SELFPLAY | _MLP | _POOL},
    "module": {"algo": "selfplay", "steps": 512, "settings": _SELFPLAY, "module": f"{MODULE}:width=5"},
    "value": {"algo": "td", "steps": 1, "settings": _TD},
}
_TOLERANCE = {"probability": 1e-4, "points": 1e-2}
_LARGE, _KEPT_SHARE = 10_000, 0.04


def training_case(kind, game, path):
    recipe = _TRAINING[kind]
    if game == "sour_solo":  # which has no opponent
        recipe = recipe | {"settings": {k: v for k, v in recipe["settings"].items() if k != "baseline"}}
    return table(game, {}, training=recipe, moves=[0, 3, 8, 13, 17, 21], files=[path], whole_values=True)


CASES = {
    f"{kind}-{game}": training_case(kind, game, f"files/weights/{kind}-{game}.npz")
    for kind, game in [
        *itertools.product(("rows", "mlp", "selfplay", "az", "value"), ("dandelions", "dreadful_meadows")),
        *[("selfplay", "sour_solo"), ("value", "sour_solo"), ("module", "dandelions")],
    ]
}


def _thin(path):
    """Keep only the largest numbers of each large, dense array, so that the file packs small."""
    with np.load(path) as file:
        arrays = dict(file)
    for array in arrays.values():
        if array.dtype.kind == "f" and array.size > _LARGE and np.mean(array != 0) > 3 * _KEPT_SHARE:
            array[abs(array) < np.quantile(abs(array).astype(float), 1 - _KEPT_SHARE)] = 0
    np.savez(path, **arrays)


def train(case, folder):
    def run(**arguments):
        return training.train(case["game"], **arguments, **QUIETLY)

    if case["training"]["algo"] != "td":
        return run(out=folder, **case["training"])
    # A value network has one size, and its checkpoint takes megabytes. So start from a thinned one, at a
    # rate of 0 that keeps it so, thin the optimiser's state, and have the trainer write each file anew.
    _thin(run(out="start", overwrite=True, init="shipped", **case["training"]).folder / "agent.npz")
    _thin(run(out=folder, init="start", **case["training"]).folder / "checkpoint.npz")
    return run(out=folder, resume=True)


def views(case):
    """Two games, after each of the case's numbers of `moves`."""
    batch = envs.batch(case["game"], 2, seed=case["seed"], **case["options"])
    for step in range(max(case["moves"]) + 1):
        if step in case["moves"]:
            yield batch.view()
        batch.step(choose(batch.masks, step))


def weighed(values):
    """For each game, the value of each action that was weighed."""
    return [{str(a): round(float(row[a]), 6) for a in np.flatnonzero(np.isfinite(row))} for row in values]


def demand_same_play(stored, values, actions, tolerance):
    """The values are close to those stored, and each action was the best or nearly tied with it."""
    for old, new, action in zip(stored, weighed(values), actions, strict=True):
        assert old.keys() == new.keys()
        np.testing.assert_allclose([new[key] for key in old], list(old.values()), rtol=0, atol=tolerance)
        assert old[str(action)] >= max(old.values()) - 2 * tolerance


def module_of(case):
    """The class is named again without its arguments, which the file must supply."""
    return MODULE if "module" in case["training"] else None


def _load(path, case):
    return agents.load(f"{path}:module={MODULE}" if module_of(case) else path)


def _forecasts(agent, view):
    """What a policy expects for each seat."""
    return agent.predict(view.observations, view.masks)[1].astype(float).round(6).tolist()


def opinions(path, case):
    agent, found = _load(path, case), []
    for view in views(case):
        found.append({"unit": agent.value_unit(view), "values": weighed(agent.values(view))})
        if case["training"]["algo"] in ("selfplay", "az"):
            found[-1] |= {"forecasts": _forecasts(agent, view), "payoff": agent.payoff()._asdict()}
    return found


def demand_same_differences(stored, view, values, tolerance):
    """A Meadows value has since lost a part that all moves share, and picks a better card for its Candy."""
    positions = view.sample(0, 1)
    for row, (old, new) in enumerate(zip(stored, weighed(values), strict=True)):
        assert old.keys() == new.keys()
        gains = {key: new[key] - old[key] for key in old}
        for move, action in positions.legal_moves(row).items():
            if str(action) in gains and not move.startswith(("feed", "retrieve", "candy")):
                assert gains[str(action)] < min(gains.values()) + 2 * tolerance


def demand_opinions(path, case, stored):
    agent = _load(path, case)
    for old, view in zip(stored, views(case), strict=True):
        assert agent.value_unit(view) == old["unit"]
        values, tolerance = agent.values(view), _TOLERANCE[old["unit"]]
        if old["unit"] == "points" and case["game"] == "dreadful_meadows" and not case.get("whole_values"):
            demand_same_differences(old["values"], view, values, tolerance)
        else:
            demand_same_play(old["values"], values, agent.act(view), tolerance)
        if "forecasts" in old:
            np.testing.assert_allclose(_forecasts(agent, view), old["forecasts"], rtol=0, atol=1e-3)
            demand_kept(old["payoff"], agent.payoff()._asdict())


def freeze(case):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(train(case, folder).folder / "agent.npz", case["files"][0])
    return opinions(Path(case["files"][0]), case)


def check(case, stored):
    demand_opinions(Path(case["files"][0]), case, stored)
