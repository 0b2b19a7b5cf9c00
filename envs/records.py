"""Game records: make one from a deal and its actions, and replay one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import registry
from .base import Game
from .checks import sequence
from .deals import Deal
from .states import States

FORMAT = 1
Record = dict[str, Any]


def make_record(
    game: Game, deal: Deal, actions: Iterable[int], *, forfeit: bool = False, **extra: Any
) -> Record:
    """The record of a game, finished or not. With `forfeit`, the seat to move then gave it up."""
    states = States(game, [deal])
    history, moves = [states.copy()._state(0)], []
    for action in actions:
        moves.append(states.move_text(action))
        states.step([action])
        history.append(states.copy()._state(0))
    if forfeit:
        states.forfeit()
    keys = {"format": FORMAT, "game": game.name, **game.record_keys(history), "moves": moves}
    # The record's own keys already fix some options, and a deck is too long to store twice.
    options = {name: value for name, value in game.options.items() if name not in game.record_options(keys)}
    record = keys | {"env": game.env_id, "options": options, "deal": Deal(*deal)._asdict(), **extra}
    if states.done[0]:
        record["result"] = states.outcome()
    return record


def record_game(record: Mapping[str, Any]) -> Game:
    """The game, with its options, that a record was played in."""
    if record.get("format") != FORMAT:
        raise ValueError(f"format must be {FORMAT}, not {record.get('format')!r:.60}")
    kind = registry.game_class(record.get("game", ""))
    return registry.game(kind.name, **record.get("options", {}) | kind.record_options(record))


def replay(record: Mapping[str, Any]) -> Iterator[States]:
    """The opening position of a record, then the position after each move."""
    game = record_game(record)
    script = game.script(record)
    states = States(game, [Deal(**record["deal"]) if "deal" in record else Deal("train", 0)])
    script.begin(states._records)
    for number, move in enumerate(sequence("moves", record.get("moves"), "moves"), 1):
        yield states.copy()
        try:
            states.step([states.parse_move(move)])
            script.after_move(states._records)
        except ValueError as error:
            raise type(error)(f"move {number}: {error}") from None
    if record.get("result", {}).get("ended_by") == "forfeit":
        states.forfeit()
    yield states


def trace(record: Mapping[str, Any]) -> dict[str, Any]:
    """The legal moves and the seat to move before each move, then the scores and the winners."""
    *before, last = replay(record)
    outcome = last.outcome()
    return {
        "legal": [sorted(position.legal_moves()) for position in before],
        "seats": [int(position.seats[0]) for position in before],
        "scores": outcome["scores"],
        "winners": outcome["winners"],
    }
