"""The parts that a game declares, such as its picture. Each is imported only when it is first used."""

import functools
import pkgutil
from typing import Generic, TypeVar, cast

from ...games import PARTS, split_version
from .game import Game

T = TypeVar("T")

_imported = functools.cache(pkgutil.resolve_name)


class Part(Generic[T]):
    """A kind of part, with the protocol that it follows. A later version of a game inherits version 0's."""

    def __init__(self, name: str, default: str | None = None) -> None:
        self.name, self._default = name, default

    def _place(self, game: str) -> str | None:
        return PARTS.get((game, self.name)) or PARTS.get((split_version(game)[0], self.name), self._default)

    def is_in(self, game: str) -> bool:
        return self._place(game) is not None

    def of(self, game: Game | str) -> T:
        """Import the game's part, which also registers its hooks."""
        name = game if isinstance(game, str) else game.name
        if (place := self._place(name)) is None:
            raise ValueError(f"{name} declares no {self.name}, which this needs")
        return cast(T, _imported(place))
