"""A real table, as a person describes it in a guide's form: to join a game, or to put one right."""

import re
from collections.abc import Mapping, Sequence

from ... import envs
from ...envs.drawing.parts import Names, joined
from ...envs.positions.format import POSITIONS, Position
from ..guides import GUIDE, called
from ..guides.forms import Form
from .match import names_of


class Description:
    """`values` are the fields that differ from `was`, which is empty if there is no position yet.

    Without `pieces`, only the game's options can be changed.
    """

    def __init__(
        self, game: envs.Game, names: Names, was: Position, values: Mapping[str, str], pieces: bool = True
    ) -> None:
        self.form, self._game, self._names = Form(values, pieces), game, names
        self._keys = GUIDE.of(game).edit(self.form, game, names, was)
        self._options = game.revised(self._keys.get("options", {}))

    def game(self) -> envs.Game:
        return envs.game(self._game.name, **self._options)

    def position(self) -> Position:
        """Raise ValueError, in the form's words, if no game can stand so."""
        if self.form.missing:
            raise ValueError(f"choose {joined(self.form.missing)}")
        shown = POSITIONS.of(self._game).SHOWN_OPTIONS
        options = {name: value for name, value in self._options.items() if name not in shown}
        try:
            keys = self._keys | {"game": self._game.name, "options": options}
            return envs.States.from_positions([keys], seed=0).position()
        except ValueError as error:
            cause = re.sub(r'"(\w+)"', lambda key: key[0].replace("_", " "), str(error))
            raise ValueError(re.sub(r"seat (\d)(:?)", self._name, cause)) from None

    def _name(self, seat: re.Match[str]) -> str:
        name = self._names[int(seat[1])]
        return f"for {called(name)}:" if seat[2] else "the player" if called(name) != name else name


def to_join(game: envs.Game, players: Sequence[str], values: Mapping[str, str]) -> Description:
    """Of a game that is under way, which the page has not followed."""
    envs.LiveGame(game)  # it refuses a game that cannot lie on a table
    return Description(game, names_of(players), {}, values)
