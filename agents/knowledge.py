"""What generic agents ask of a game. Each game answers in `agents/<game>/heuristics.py`."""

import importlib
from types import ModuleType

from ..envs.base import Game
from ..envs.compiler.jit import Hook, inline
from ..envs.core import Array, State


def game_module(game: Game, name: str) -> ModuleType:
    """Import the game's module of this name, which also registers its hooks."""
    return importlib.import_module(f".{game._folder()}.{name}", __package__)


@Hook
def hunch(s: State, bits: int) -> int:
    """A legal action that is quick to find. `bits` are random."""
    raise NotImplementedError


@Hook
def estimate(s: State, seat: int) -> float:
    """A rough forecast of a seat's final points. It is exact once the game is over."""
    raise NotImplementedError


@Hook
def play_ahead(s: State, key: int, worth: Array) -> None:
    """Play on quickly, then write how good the position is for each seat, on a scale of about 1."""


@Hook
def turns_played(s: State) -> int:
    """Whole turns so far, of all seats. A turn may take several moves."""
    raise NotImplementedError


@inline
def estimated_lead(s: State, seat: int) -> float:
    """A seat's estimate, less the mean of its rivals'."""
    lead = estimate(s, seat)
    for rival in range(s.players):
        if rival != seat:
            lead -= estimate(s, rival) / (s.players - 1)
    return lead
