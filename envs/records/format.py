"""Game records: make one from a deal and its actions, and replay one."""

import hashlib
import json
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from .. import registry
from ..engine.core import RUNNING, Array
from ..engine.deals import Deal, deal_numbers
from ..engine.game import Game, RecordedChance
from ..engine.states import States
from ..positions.format import POSITIONS, parse_positions
from ..util.checks import integer_array, listing, sequence, whole_number
from ..util.formats import Stored, at, compact_json, format_number, json_object
from .history import play_through

FORMAT = 1
FORMAT_FROM_POSITION = 2  # only these records have it, so that all others stay readable by earlier releases
_STRETCH = 256  # moves whose states are held at once
_LOWEST_SCORE = np.iinfo(np.int16).min
Record = dict[str, Any]


def located(record: Mapping[str, Any]) -> AbstractContextManager[None]:
    """Inside this, a ValueError names the record's file and line, if it came from a file."""
    return at(record.place if isinstance(record, Stored) else "")


def begins_at_position(record: Mapping[str, Any]) -> bool:
    return bool(record["format"] == FORMAT_FROM_POSITION)


def chance_keys(game: Game, history: Array) -> Record:
    """The keys that give a record's setup and chance, from its first state on."""
    if history[0]["from_position"]:
        return POSITIONS.of(game).chance_keys(history)
    return game.record_keys(history)


def own_keys(game: Game, record: Mapping[str, Any]) -> set[str]:
    """The keys that a record has or could have for its game, so that a caller cannot add them."""
    fixed = {} if begins_at_position(record) else game.record_options(record)
    return {*record, *fixed, "options", "deal", "result"}


def with_keys(game: Game, record: Record, extra: Mapping[str, Any]) -> Record:
    if taken := extra.keys() & own_keys(game, record):
        raise ValueError(f"a record keeps these keys for itself: {listing(sorted(taken))}")
    _check_agents(game, extra.get("agents"))
    return {**record, **extra}


def _kept(game: Game, history: Array, more: Array) -> Array:
    """The states that `record_keys` needs, once `more` have followed `history`."""
    return history if game.deal_fixes_all else np.concatenate([history, more], dtype=history.dtype)


def _play_on(states: States, history: Array, actions: Iterable[int]) -> tuple[Array, list[str]]:
    """Play `actions` in the one game of `states`. Return its longer history, and the text of each move."""
    listed = actions if isinstance(actions, np.ndarray) else list(actions)
    checked, game = integer_array("actions", listed, len(listed)), states.game
    stretch = np.empty(min(len(checked), _STRETCH) + 1, history.dtype)
    moves: list[str] = []
    for first in range(0, len(checked), _STRETCH):
        some = checked[first : first + _STRETCH]
        stretch[0] = states._state(0)
        if (played := play_through(stretch, some)) < len(some):
            place = first + played
            raise game.illegal_action(stretch[played], int(listed[place]), f" at move {place + 1}")
        moves += map(game.move_text, stretch, some.tolist())
        states._records[0] = stretch[played]
        history = _kept(game, history, stretch[1 : played + 1])
    return history, moves


def _result(last: States, forfeit: bool = False) -> Record:
    """The key `result`, if the game is over."""
    if forfeit:
        last.forfeit()
    return {"result": last.outcome()} if last.done[0] else {}


def first_position(game: Game, deal: Deal, start: States | None) -> States:
    """The first position of a record: a deal's opening, or a parsed position with that deal's chance."""
    return States(game, [deal], threads=1) if start is None else start._dealt(np.array([deal_numbers(deal)]))


def make_record(
    game: Game,
    deal: Deal,
    actions: Iterable[int],
    *,
    forfeit: bool = False,
    position: Mapping[str, Any] | None = None,
    **extra: Any,
) -> Record:
    """Make the record of a game, finished or not, from its deal and its actions.

    Args:
        game: A game from `envs.game`. A name is not accepted.
        deal: The game's `envs.Deal`.
        actions: Integers `(moves,)`. Every seat's actions, in the order played.
        forfeit: If True, the seat to move forfeited after the last action.
        position: The position that the game started at, or None for the deal's opening. With a position, the
            deal fixes only what the players could not see.
        **extra: More keys for the record, such as `agents`, a list with a name for each seat.

    Returns:
        The record, as a dict of plain JSON values. It has the key `result` if the game is over.

    Raises:
        IllegalMoveError: An action is illegal. The message gives the move's number.
        TypeError: `game` is a name, or `actions` are not integers.
        ValueError: The deal or the position is invalid, or a key of `extra` is one of the record's own keys.
    """
    start = None if position is None else parse_positions([position], game)
    states = first_position(game, deal, start)
    history, moves = _play_on(states, states._records.copy(), actions)
    keys = {"game": game.name, **chance_keys(game, history), "moves": moves, "env": game.env_id}
    if start is None:
        # The record's own keys already fix some options, and a deck is too long to store twice.
        fixed = game.record_options(keys)
        options = {name: value for name, value in game.options.items() if name not in fixed}
        record = {"format": FORMAT, **keys, "options": options}
    else:
        record = {"format": FORMAT_FROM_POSITION, **keys, "position": start.position()}
    record["deal"] = states.deals[0]._asdict()
    return with_keys(game, record, extra) | _result(states, forfeit)


def record_at(position: Mapping[str, Any], deal: Deal | None = None) -> Record:
    """A record that begins at a position, and has no moves yet. Errors name the position's file, if any.

    `deal` draws what is unseen. Without one, the same position always gets the same draws.
    """
    start = parse_positions([position])
    record = Stored(make_record(start.game, deal or deal_at(start), [], position=start.position()))
    record.place = position.place if isinstance(position, Stored) else ""
    return record


def extend_record(record: Mapping[str, Any], actions: Iterable[int]) -> Record:
    """A record with more moves, played on from `last_position(record)`. It needs no `deal`."""
    positions = _follow(record)
    last = next(positions)
    history = last._records.copy()
    for last in positions:
        history = _kept(last.game, history, last._records)
    history, moves = _play_on(last, history, actions)
    kept = {key: value for key, value in record.items() if key not in ("expect", "result")}
    return kept | chance_keys(last.game, history) | {"moves": [*record["moves"], *moves]} | _result(last)


def _optional_object(record: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {} if record.get(key) is None else json_object(key, record[key])


def _check_agents(game: Game, agents: object) -> None:
    if agents is not None:
        names = sequence("agents", agents, "names")
        if len(names) != game.players or not all(isinstance(name, str) for name in names):
            raise ValueError(f"agents must be {game.players} names, one for each seat, not {agents!r:.60}")


def _game_by_keys(record: Mapping[str, Any]) -> Game:
    kind = registry.game_class(record.get("game"))  # type: ignore[arg-type]
    # The record's own keys win. That also keeps `options` from naming a deck's file for us to open.
    options, fixed = _optional_object(record, "options"), kind.record_options(record)
    game = registry.game(kind.name, **options | fixed)
    for name in options.keys() & fixed.keys():
        if options[name] not in (None, fixed[name], game.options[name]):
            raise ValueError(f"options has {name}={options[name]!r:.60}, unlike the record's own keys")
    return game


def _start(record: Mapping[str, Any]) -> States:
    kind = registry.game_class(record.get("game"))  # type: ignore[arg-type]
    if record.get("options") is not None:
        raise ValueError("a record that begins at a position has its options in that position")
    with at("position"):
        return parse_positions([json_object("it", record.get("position"))], kind.name)


def _game_and_start(record: Mapping[str, Any]) -> tuple[Game, States | None]:
    if not isinstance(record, Mapping):
        raise ValueError(f"a record must be a JSON object, not {record!r:.60}")
    with located(record):
        if "seats" in record and "moves" not in record:
            raise ValueError("this is a position, not the record of a game")
        if "decisions" in record and "moves" not in record:
            raise ValueError("this is a language model's transcript: the records are in the file beside it")
        format_number(record.get("format"), FORMAT_FROM_POSITION, usual=FORMAT)
        start = _start(record) if begins_at_position(record) else None
        game = _game_by_keys(record) if start is None else start.game
        if record.get("env") not in (None, game.env_id):
            raise ValueError(
                f"env must be {game.env_id}, not {record['env']!r:.60}; a later version needs an upgrade"
            )
        return game, start


def record_game(record: Mapping[str, Any]) -> Game:
    """The game, with its options, that a record was played in."""
    return _game_and_start(record)[0]


def _deal_by_sight(in_sight: object) -> Deal:
    """A deal keys the agents' chance. It must differ between games, and tell nothing of a hidden order."""
    digest = hashlib.sha256(compact_json(in_sight).encode()).digest()
    return Deal("train", int.from_bytes(digest[:6]))


def deal_at(start: States) -> Deal:
    """A deal for a parsed position that has none. The order of its keys plays no part."""
    return _deal_by_sight(json.dumps(start.position(), sort_keys=True))


def deal_from(fields: Mapping[str, Any]) -> Deal:
    if not {"split", "seed"} <= fields.keys() <= set(Deal._fields):
        raise ValueError(f"deal must have the keys {listing(Deal._fields)}, not {list(fields)!r:.60}")
    deal = Deal(**fields)
    with at("deal"):
        deal_numbers(deal)
    return deal


def _deal(record: Mapping[str, Any], chance: RecordedChance, start: States | None) -> Deal:
    if record.get("deal") is None:
        return _deal_by_sight(chance.in_sight) if start is None else deal_at(start)
    return deal_from(json_object("deal", record["deal"]))


class _Setup(NamedTuple):
    game: Game
    start: States | None  # the position that the record begins at, if any
    chance: RecordedChance
    deal: Deal
    moves: list[Any]
    result: dict[str, Any]


def check_record(record: Mapping[str, Any]) -> _Setup:
    """Check all that can be known of a record without playing its moves."""
    game, start = _game_and_start(record)
    with located(record):
        if start is None:
            chance = game.recorded_chance(record)
        else:
            chance = POSITIONS.of(game).recorded_chance(start._records, record)
        _check_agents(game, record.get("agents"))
        moves = sequence("moves", record.get("moves"), "moves")
        deal = _deal(record, chance, start)
        return _Setup(game, start, chance, deal, moves, _optional_object(record, "result"))


def _forfeit(states: States, result: Mapping[str, Any]) -> None:
    state = states._state(0)
    if state["status"] != RUNNING:
        raise ValueError("result tells of a forfeit, but the moves finish the game")
    seat = whole_number("forfeiter", result.get("forfeiter", state["seat"]), 0, states.game.players - 1)
    if seat != state["seat"]:
        raise ValueError(f"result says that seat {seat} forfeited, but seat {state['seat']} is to move")
    states.forfeit()
    # Where each deal draws its own setup, a forfeit scores below any of them, and so below this one's.
    scores = result.get("scores")
    told = scores[seat] if isinstance(scores, list) and seat < len(scores) else None
    if isinstance(told, int) and _LOWEST_SCORE <= told < states.game.forfeit_score:
        states._records["scores"][0, seat] = told


def _follow(record: Mapping[str, Any]) -> Iterator[States]:
    """One `States`, at the opening and again after each move."""
    game, start, chance, deal, moves, result = check_record(record)
    with located(record):
        states = first_position(game, deal, start)
        chance.begin(states._records)
        for number, move in enumerate(moves, 1):
            yield states
            with at(f"move {number}"):
                states.step([states.parse_move(move)])
                chance.after_move(states._records)
        if result.get("ended_by") == "forfeit" and not (start is not None and start.done[0]):
            _forfeit(states, result)
        yield states


def replay(record: Mapping[str, Any]) -> Iterator[States]:
    """Replay a record, move by move.

    Args:
        record: A record, which is a dict.

    Yields:
        An `envs.States` of one row: first the opening, and then the state after each move.

    Raises:
        ValueError: The record is invalid, or a move is illegal. The message gives the move's number, and the
            file and the line if the record was read from a file.
    """
    return (states.copy() for states in _follow(record))


def last_position(record: Mapping[str, Any]) -> States:
    """The position after a record's last move. An unfinished game can be played on from there."""
    return deque(_follow(record), maxlen=1)[0]


def trace(record: Mapping[str, Any]) -> dict[str, Any]:
    """The legal moves and the seat to move before each move, then the scores and the winners."""
    legal, seats = [], []
    for states in _follow(record):
        legal.append(sorted(states.legal_moves()))
        seats.append(int(states.seats[0]))
    outcome = states.outcome()
    return {
        "legal": legal[:-1],
        "seats": seats[:-1],
        "scores": outcome["scores"],
        "winners": outcome["winners"],
    }
