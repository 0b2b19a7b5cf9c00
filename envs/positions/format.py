"""Write and read what the positions of all games share. Each game declares the rest."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeAlias

import numpy as np

from ...games import TITLES
from .. import registry
from ..engine import kernels
from ..engine.core import NOBODY, RUNNING, TERMINATED, TRUNCATED, Array, State
from ..engine.game import Game, RecordedChance
from ..engine.parts import Part
from ..engine.states import States
from ..util.checks import MAX_GAMES, whole_number
from ..util.formats import Stored, at, format_number
from .values import Keys, all_keys, choice, known_keys, needed, plain_number, plain_values, plain_word

FORMAT = 1
Position: TypeAlias = dict[str, Any]
_COMMON_KEYS = ("format", "game", "options", "stopped", "totals")
_STOPS = ("forfeit", "truncated")


class PositionFormat(Protocol):
    KEYS: Sequence[str]  # the game's own
    SHOWN_OPTIONS: Sequence[str]  # those that its own keys show, so that `options` leaves them out

    def write(self, game: Game, state: State) -> Keys:
        """The game's own keys. They must not depend on a hidden order."""

    def totals(self, state: State) -> Keys:
        """What follows from those keys, for a reader's convenience. The scores are added to it."""

    def shown_options(self, game: str, keys: Keys) -> dict[str, Any]:
        """The values of `SHOWN_OPTIONS` in a position."""

    def read(self, game: Game, keys: Keys, states: Array) -> None:
        """Turn one copy of the template into this position, or raise ValueError. Kernels trust the result."""

    def chance_keys(self, history: Array) -> Keys:
        """As `Game.record_keys`, for a game that began at a position: only the chance that came after it."""

    def recorded_chance(self, start: Array, record: Mapping[str, Any]) -> RecordedChance:
        """Check those keys of a record, and prepare to follow them from the one state of `start`."""


POSITIONS = Part[PositionFormat]("positions")


def _totals(game: Game, state: State) -> Keys:
    scores = state["scores"][: game.players].tolist()
    if state["forfeiter"] != NOBODY:  # a record may have given it another deck's score
        scores[state["forfeiter"]] = game.forfeit_score
    return {"scores": scores, **POSITIONS.of(game).totals(state)}


def write_position(game: Game, state: State) -> Position:
    form = POSITIONS.of(game)
    options = {name: value for name, value in game.options.items() if name not in form.SHOWN_OPTIONS}
    position = {"format": FORMAT, "game": game.name, "options": copy.deepcopy(options)}
    position |= form.write(game, state)
    if state["forfeiter"] != NOBODY or state["status"] == TRUNCATED:
        position["stopped"] = "truncated" if state["status"] == TRUNCATED else "forfeit"
    return position | {"totals": _totals(game, state)}


def _game_name(keys: Keys, expected: str | None) -> str:
    names = {plain_word(name): name for name in TITLES}
    given = needed(keys, "game") if expected is None else keys.get("game") or expected
    name = names[choice("game", given, names)]
    if expected not in (None, name):
        raise ValueError(f"it is a position of {name}, not of {expected}")
    return name


def _checked_keys(position: object, game: str | None) -> Keys:
    """The keys of a position, with `game` and `options` as the registry takes them."""
    keys = all_keys("a position", position)
    if "moves" in keys:
        raise ValueError("this is the record of a game, not a position")
    if keys.get("format") is not None:  # first, as a later format may have other keys
        format_number(plain_number(keys["format"]), FORMAT)
    name = _game_name(keys, game)
    keys = known_keys("a position", keys, (*_COMMON_KEYS, *POSITIONS.of(name).KEYS))
    stated = all_keys("options", keys.get("options", {}))
    options = {option: plain_values(value) for option, value in stated.items() if value is not None}
    registry.refuse_files(name, options)
    return keys | {"game": name, "options": options}


def _stop(game: Game, states: Array, how: object) -> None:
    """End a game from outside its rules, as an illegal move or a limit on steps does."""
    stopped, status = choice("stopped", how, _STOPS), states["status"][0]
    if status == TERMINATED or (status != RUNNING and stopped == "forfeit"):
        raise ValueError(f"stopped cannot be {stopped!r}, as the game is over by its rules")
    if stopped == "forfeit":
        kernels.forfeit_rows(states, np.zeros(1, np.int64), game.forfeit_score)
    else:
        states["status"], states["legal"] = TRUNCATED, 0


def _check_totals(game: Game, state: State, given: object) -> None:
    totals = _totals(game, state)
    for name, value in known_keys("totals", given, totals).items():
        if plain_values(value) != totals[name]:
            raise ValueError(
                f"totals has {name} {value!r:.90}, but the rest of the position gives {totals[name]}: "
                'correct it, or leave "totals" out'
            )


def _read(game: Game, keys: Keys) -> Array:
    states: Array = game.template.copy()
    states["from_position"] = True
    POSITIONS.of(game).read(game, keys, states)
    if "stopped" in keys:
        _stop(game, states, keys["stopped"])
    if "totals" in keys:
        _check_totals(game, states[0], keys["totals"])
    return states


def _check_options(game: Game, stated: Mapping[str, Any], unstated: Mapping[str, Any]) -> None:
    meant = registry.game(game.name, **{**unstated, **stated}).options
    for name, value in meant.items():
        if value != game.options[name] and (name in stated or name not in POSITIONS.of(game).SHOWN_OPTIONS):
            has = "has the option" if name in stated else "leaves out an option, which then is"
            raise ValueError(
                f"the position {has} {name}={value!r:.60}, "
                f"but the game that it is to be played in has {game.options[name]!r:.60}"
            )


def _place(positions: Sequence[object], index: int) -> AbstractContextManager[None]:
    """Inside this, an error names the position's file and line, or else its place in the list."""
    position = positions[index]
    if isinstance(position, Stored):
        return at(position.place)
    return at(f"position {index}" if len(positions) > 1 else "")


def _common_game(
    positions: Sequence[object], checked: Mapping[int, Keys], options: Mapping[str, Any]
) -> Game:
    """The game of the first position. What the positions show is left open where they differ in it."""
    name, shown = checked[0]["game"], []
    for index, keys in checked.items():
        with _place(positions, index):
            shown.append(POSITIONS.of(name).shown_options(name, keys))
    same = {option: value for option, value in shown[0].items() if all(one[option] == value for one in shown)}
    with _place(positions, 0):
        return registry.game(name, **{**same, **checked[0]["options"], **options})


def _listed(positions: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    if isinstance(positions, Mapping | str) or not isinstance(positions, Iterable):
        raise ValueError(f"positions must be a list of positions, not {positions!r:.60}")
    listed = list(positions)
    whole_number("the number of positions", len(listed), 1, MAX_GAMES)
    return listed


def parse_positions(
    positions: Iterable[Mapping[str, Any]], game: str | Game | None = None, /, **options: Any
) -> States:
    """The positions as states that have no future yet: `States._start_at` gives them one.

    With a `Game`, the options that a position leaves out are that game's. Otherwise they are the keywords,
    or else the defaults. An option that a position does state must agree with them.
    """
    listed = _listed(positions)
    first_index: dict[int, int] = {}  # by identity, so that `[position] * 1000` is read once
    sources = [first_index.setdefault(id(position), index) for index, position in enumerate(listed)]
    name, checked = game.name if isinstance(game, Game) else game, {}
    for index in first_index.values():
        with _place(listed, index):
            checked[index] = _checked_keys(listed[index], name)
        name = checked[0]["game"]
    unstated = {option: value for option, value in options.items() if value is not None}
    if isinstance(game, Game):
        rules = registry.game(game, **unstated)
        unstated = rules.options
    else:
        rules = _common_game(listed, checked, unstated)
    empty, agreed = States(rules, [], threads=1), set()
    states = empty._like(empty._room(len(listed)))
    for index, keys in checked.items():
        with _place(listed, index):
            if (stated := repr(keys["options"])) not in agreed:
                _check_options(rules, keys["options"], unstated)
                agreed.add(stated)
            states._records[index] = _read(rules, keys)[0]
    return states[sources]


def starts_from(positions: Iterable[Mapping[str, Any]], game: str | Game, /, **options: Any) -> States:
    """`parse_positions`, for games that are about to be played."""
    listed = _listed(positions)
    starts = parse_positions(listed, game, **options)
    if (done := starts.done).any():
        with _place(listed, int(done.argmax())):
            raise ValueError("the position is of a game that is over, so there is nothing to play")
    return starts
