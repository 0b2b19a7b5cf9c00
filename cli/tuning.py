"""Train an agent's weights further for one game, for the commands that take --tune."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .. import envs
from ..agents.importing import sources_of
from ..agents.loading import load, parse
from ..agents.policy.module import place_and_class
from ..agents.weights.choice import SHIPPED, SHIPPED_SOURCE
from ..agents.weights.coverage import TUNING
from ..training.run.folder import RunFolder
from ..training.run.runs import new_trainer, plan, train

_FOLDER = Path("runs", "tuned")


def tune(game: envs.Game, kind: str, init: str, folder: Path, minutes: float, **choices: Any) -> Path:
    """A run that was cut short goes on, and one that has ended is kept."""
    algo, settings = TUNING[kind]
    if RunFolder(folder).files():
        again: dict[str, Any] = {name: choices.get(name) for name in ("threads", "module")}
        return train(game, out=folder, minutes=minutes, resume=True, **again).folder
    return train(game, out=folder, minutes=minutes, algo=algo, init=init, settings=settings, **choices).folder


def _module_identity(module: str) -> list[str]:
    """A module's code, class and arguments, however its file's path is spelled."""
    place = place_and_class(module)[0]
    return [sources_of(place).digest, module.removeprefix(place)]


def _digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def _tuning(text: str, game: envs.Game, choices: dict[str, Any]) -> tuple[str, str, Path]:
    """Check that an agent can be tuned, and give its weights' kind, their file and the run's folder."""
    weights, module = load(text)._weights_for(game), choices["module"]
    if weights is None or parse(text).kind == "class":
        raise ValueError(f"{text} has no weights of ours to tune")
    if weights.network.get("policy") == "module" and module is None:
        raise ValueError(f"{text} holds only the arrays of your module, so add :module=FILE.py:Class to it")
    shipped = weights.source.startswith(SHIPPED_SOURCE)
    init = str(SHIPPED / weights.source.removeprefix(SHIPPED_SOURCE)) if shipped else weights.source
    algo, settings = TUNING[weights.kind]
    config, start = plan(game, choices | {"algo": algo, "settings": settings, "init": init})
    new_trainer(config, module, start)  # it refuses weights that do not fit this game
    # The folder's name covers all that the run follows from, so that it is found again and never mistaken.
    causes = [config.env, config.options, algo, config.settings, config.seed, config.minutes, _digest(init)]
    causes += _module_identity(module) if module else []
    digest = hashlib.sha256(json.dumps(causes).encode()).hexdigest()
    return weights.kind, init, _FOLDER / f"{game.name}-{digest[:8]}"


def tuned_agents(
    text: str, games: Iterable[envs.Game], minutes: float, seed: int, threads: int | None
) -> list[str]:
    """For each game, the spec of the same agent with weights that are tuned to it. All are checked first."""
    spec, specs = parse(text), []
    choices: dict[str, Any] = {"minutes": minutes, "seed": seed, "threads": threads}
    choices["module"] = spec.options.get("module")
    for game, (kind, init, folder) in [(game, _tuning(text, game, choices)) for game in games]:
        tune(game, kind, init, folder, **choices)
        options = ",".join(f"{name}={value}" for name, value in (spec.options | {"weights": folder}).items())
        specs.append(f"{spec.place if spec.kind == 'built-in' else kind}:{options}")
    return specs
