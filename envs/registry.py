"""The games by name. A game's code is imported, and compiled, only when it is used."""

import importlib
import inspect
from typing import Any

from .base import Game
from .checks import listing, one_of

_CLASSES = {
    "dandelions": (".dandelions.game", "Dandelions"),
    "dreadful_meadows": (".dreadful_meadows.game", "DreadfulMeadows"),
    "sour_solo": (".dreadful_meadows.game", "SourSolo"),
}
GAMES = tuple(_CLASSES)


def game_class(name: str) -> type[Game]:
    module, class_name = _CLASSES[one_of("game", name, GAMES)]
    found: type[Game] = getattr(importlib.import_module(module, __package__), class_name)
    return found


def game(name: str | Game, /, **options: Any) -> Game:
    """A game with these options. An option given as None counts as not given."""
    options = {option: value for option, value in options.items() if value is not None}
    if isinstance(name, Game):
        return game(name.name, **name.options | options) if options else name
    kind = game_class(name)
    valid = inspect.signature(kind).parameters
    for option in options:
        if option not in valid:
            raise ValueError(f"{name} has no option {option!r:.60}; its options are {listing(valid)}")
    return kind(**options)
