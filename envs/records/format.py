"""Game records: make one from a deal and its actions, and replay one."""

import hashlib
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
from ..util.checks import integer_array, listing, sequence, whole_number
from ..util.formats import at, compact_json, format_number, json_object
from .history import play_through

FORMAT = 1
_STRETCH = 256  # moves whose states are held at once
_LOWEST_SCORE = np.iinfo(np.int16).min
Record = dict[str, Any]


class StoredRecord(dict[str, Any]):
    """A record that knows the file and line that it came from, so that errors can name them."""

    place = ""


def located(record: Mapping[str, Any]) -> AbstractContextManager[None]:
    """Inside this, a ValueError names the record's file and line, if it came from a file."""
    return at(record.place if isinstance(record, StoredRecord) else "")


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


def make_record(
    game: Game, deal: Deal, actions: Iterable[int], *, forfeit: bool = False, **extra: Any
) -> Record:
    """The record of a game, finished or not. With `forfeit`, the seat to move then gave it up.

    Other keywords become keys of the record, such as `agents`, a name for each seat.
    """
    states = States(game, [deal], threads=1)
    history, moves = _play_on(states, states._records.copy(), actions)
    keys = {"format": FORMAT, "game": game.name, **game.record_keys(history), "moves": moves}
    # The record's own keys already fix some options, and a deck is too long to store twice.
    fixed = game.record_options(keys)
    options = {name: value for name, value in game.options.items() if name not in fixed}
    record = keys | {"env": game.env_id, "options": options, "deal": states.deals[0]._asdict()}
    if taken := extra.keys() & {*record, *fixed, "result"}:
        raise ValueError(f"a record keeps these keys for itself: {listing(sorted(taken))}")
    _check_agents(game, extra.get("agents"))
    return record | extra | _result(states, forfeit)


def extend_record(record: Mapping[str, Any], actions: Iterable[int]) -> Record:
    """A record with more moves, played on from `last_position(record)`. It needs no `deal`."""
    positions = _follow(record)
    last = next(positions)
    history = last._records.copy()
    for last in positions:
        history = _kept(last.game, history, last._records)
    history, moves = _play_on(last, history, actions)
    kept = {key: value for key, value in record.items() if key not in ("expect", "result")}
    return kept | last.game.record_keys(history) | {"moves": [*record["moves"], *moves]} | _result(last)


def _optional_object(record: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {} if record.get(key) is None else json_object(key, record[key])


def _check_agents(game: Game, agents: object) -> None:
    if agents is not None:
        names = sequence("agents", agents, "names")
        if len(names) != game.players or not all(isinstance(name, str) for name in names):
            raise ValueError(f"agents must be {game.players} names, one for each seat, not {agents!r:.60}")


def record_game(record: Mapping[str, Any]) -> Game:
    """The game, with its options, that a record was played in."""
    if not isinstance(record, Mapping):
        raise ValueError(f"a record must be a JSON object, not {record!r:.60}")
    with located(record):
        format_number(record.get("format"), FORMAT)
        kind = registry.game_class(record.get("game"))  # type: ignore[arg-type]
        # The record's own keys win. That also keeps `options` from naming a deck's file for us to open.
        options, fixed = _optional_object(record, "options"), kind.record_options(record)
        game = registry.game(kind.name, **options | fixed)
        for name in options.keys() & fixed.keys():
            if options[name] not in (None, fixed[name], game.options[name]):
                raise ValueError(f"options has {name}={options[name]!r:.60}, unlike the record's own keys")
        if record.get("env") not in (None, game.env_id):
            raise ValueError(
                f"env must be {game.env_id}, not {record['env']!r:.60}; a later version needs an upgrade"
            )
        return game


def _deal(record: Mapping[str, Any], chance: RecordedChance) -> Deal:
    if record.get("deal") is None:
        # The deal keys the agents' chance. It must differ between games, and tell nothing of a hidden order.
        digest = hashlib.sha256(compact_json(chance.in_sight).encode()).digest()
        return Deal("train", int.from_bytes(digest[:6]))
    fields = json_object("deal", record["deal"])
    if not {"split", "seed"} <= fields.keys() <= set(Deal._fields):
        raise ValueError(f"deal must have the keys {listing(Deal._fields)}, not {list(fields)!r:.60}")
    deal = Deal(**fields)
    with at("deal"):
        deal_numbers(deal)
    return deal


class _Setup(NamedTuple):
    game: Game
    chance: RecordedChance
    deal: Deal
    moves: list[Any]
    result: dict[str, Any]


def check_record(record: Mapping[str, Any]) -> _Setup:
    """Check all that can be known of a record without playing its moves."""
    game = record_game(record)
    with located(record):
        chance = game.recorded_chance(record)
        _check_agents(game, record.get("agents"))
        moves = sequence("moves", record.get("moves"), "moves")
        return _Setup(game, chance, _deal(record, chance), moves, _optional_object(record, "result"))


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
    game, chance, deal, moves, result = check_record(record)
    with located(record):
        states = States(game, [deal], threads=1)
        chance.begin(states._records)
        for number, move in enumerate(moves, 1):
            yield states
            with at(f"move {number}"):
                states.step([states.parse_move(move)])
                chance.after_move(states._records)
        if result.get("ended_by") == "forfeit":
            _forfeit(states, result)
        yield states


def replay(record: Mapping[str, Any]) -> Iterator[States]:
    """The opening position of a record, then the position after each move.

    A fault in the record raises ValueError, which names the move, and the file and line if there are any.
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
