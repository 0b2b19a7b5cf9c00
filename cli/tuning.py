"""Train an agent's weights further for one game, for the commands that take --tune."""

import hashlib
import json
from pathlib import Path
from typing import Any

from .. import envs
from ..agents.loading import load, parse
from ..agents.weights.choice import SHIPPED, SHIPPED_SOURCE
from ..agents.weights.coverage import TUNING

_FOLDER = Path("runs", "tuned")


def tune(game: envs.Game, kind: str, init: str, folder: Path, minutes: float, **choices: Any) -> Path:
    """A run that was cut short goes on, and one that has ended is kept."""
    from ..training import train
    from ..training.run.folder import RunFolder

    algo, settings = TUNING[kind]
    if RunFolder(folder).files():
        return train(game, out=folder, minutes=minutes, resume=True, threads=choices["threads"]).folder
    return train(game, out=folder, minutes=minutes, algo=algo, init=init, settings=settings, **choices).folder


def tuned_agent(text: str, game: envs.Game, minutes: float, seed: int, threads: int | None) -> str:
    """The spec of the same agent, with weights that are tuned to this game."""
    spec, weights = parse(text), load(text)._weights_for(game)
    if weights is None or spec.kind == "class":
        raise ValueError(f"{text} has no weights of ours to tune")
    shipped = weights.source.startswith(SHIPPED_SOURCE)
    init = str(SHIPPED / weights.source.removeprefix(SHIPPED_SOURCE)) if shipped else weights.source
    # The folder's name holds all that the run follows from, so that it is found again and never mistaken.
    digest = hashlib.sha256(Path(init).read_bytes() + json.dumps([game.options, seed]).encode()).hexdigest()
    folder = _FOLDER / f"{game.name}-{digest[:8]}"
    tune(
        game,
        weights.kind,
        init,
        folder,
        minutes,
        seed=seed,
        threads=threads,
        module=spec.options.get("module"),
    )
    options = ",".join(f"{name}={value}" for name, value in (spec.options | {"weights": folder}).items())
    return f"{spec.place if spec.kind == 'built-in' else weights.kind}:{options}"
