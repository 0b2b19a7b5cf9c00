"""Which weights a learned agent plays a game with."""

import functools
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from ...envs.engine.game import Game
from ...envs.registry import options_of
from ...envs.util.files import PathLike
from .files import Weights, load_weights

SHIPPED = Path(__file__).parent / "shipped"
SHIPPED_SOURCE = "shipped:"  # their `source` is this and their name, wherever the package is installed
FIRST_RELEASE = "v0"  # its weights stay, as published figures rest on them

WeightsOption: TypeAlias = PathLike | Weights | None


def chosen(weights: WeightsOption) -> Weights | str | None:
    """Read an agent's `weights` now. Shipped ones wait for the game, and stay None or `FIRST_RELEASE`."""
    if weights is None or isinstance(weights, Weights):
        return weights
    return FIRST_RELEASE if weights == FIRST_RELEASE and not Path(weights).exists() else load_weights(weights)


def weights_for(choice: Weights | str | None, kind: str, game: Game) -> Weights:
    return choice if isinstance(choice, Weights) else shipped_weights(kind, game, choice)


@functools.cache
def _load_once(path: Path) -> Weights:
    return replace(load_weights(path), source=SHIPPED_SOURCE + path.relative_to(SHIPPED).as_posix())


def shipped_weights(kind: str, game: Game, release: str | None = None) -> Weights:
    """The newest weights, or a release's: for the game's deck, or its player count, or else all counts."""
    decks = [game.options[option.name] for option in options_of(game.name) if option.kind == "deck"]
    endings = [*(f"-{deck}" for deck in decks if isinstance(deck, str)), f"-{game.players}", ""]
    for folder in [release] if release else ["", FIRST_RELEASE]:
        for ending in endings:
            if (path := SHIPPED / folder / f"{kind}-{game.name}{ending}.npz").exists():
                return _load_once(path)
    raise ValueError(f"no {kind} weights are shipped for {game.name}: train some, and give them as weights")
