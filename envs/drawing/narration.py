"""Tell a game in words, from its opening to its result."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..engine.states import States
from ..records.format import replay
from .parts import NARRATION, Names, joined, seat_names
from .scene import printable

_COMMON_ENDINGS = {"max_rounds": "the limit on rounds was reached", "forfeit": "a player forfeited"}


def verdict(position: States, names: Names) -> str:
    """Who won a finished game."""
    outcome = position.outcome()
    winners, scores = [names[seat] for seat in outcome["winners"]], outcome["scores"]
    if outcome["ended_by"] == "max_rounds":
        return "The game was cut short, with no winner."
    if not winners:
        if "forfeiter" in outcome:
            return f"{names[0]} forfeited."
        return f"{names[0]} scored {scores[0]}, short of the {position.game.options['target']} that wins."
    award = f": the {outcome['award'].title()} Award" if outcome.get("award") else ""
    verb = "won" if len(winners) == 1 else "shared the win"
    best = scores[outcome["winners"][0]]
    tie_break = ", on the tie-break" if scores.count(best) > len(winners) else ""
    return f"{joined(winners)} {verb} with {best} points{tie_break}{award}."


def ending(position: States) -> str:
    """Why a finished game ended."""
    endings = _COMMON_ENDINGS | NARRATION.of(position.game).ENDINGS
    return f"The game ended because {endings[position.outcome()['ended_by']]}."


def headline(position: States, names: Names) -> str:
    return (
        verdict(position, names) if position.done[0] else NARRATION.of(position.game).status(position, names)
    )


def points_table(position: States) -> dict[str, list[int]]:
    """Each source's points for every seat. A penalty that nobody pays is left out."""
    seats, titles = position.outcome()["points"], NARRATION.of(position.game).SOURCES
    table = {source: [points[source] for points in seats] for source in titles}
    return {titles[source]: row for source, row in table.items() if source != "penalty" or any(row)}


def position_text(position: States, names: Names) -> str:
    return "\n".join([*NARRATION.of(position.game).describe(position, names), "", headline(position, names)])


def _score_lines(position: States, names: Names) -> Iterator[str]:
    table = points_table(position)
    for seat, score in enumerate(position.scores[0]):
        sources = ", ".join(f"{title} {row[seat]}" for title, row in table.items())
        yield f"{names[seat]}: {score} ({sources})"


class Retelling(NamedTuple):
    positions: list[States]  # the opening, then one after each move
    moves: list[str]  # as the engine spells them
    agents: list[str]  # empty if the record names none


def retold(record: Mapping[str, Any]) -> Retelling:
    positions = list(replay(record))
    pairs = zip(positions, record["moves"], strict=False)
    moves = [position.move_text(position.parse_move(move)) for position, move in pairs]
    return Retelling(positions, moves, list(map(printable, record.get("agents") or ())))


def tell(record: Mapping[str, Any]) -> Iterator[str]:
    """A record's game in lines of text: the opening, each move, and how it stands at the end."""
    positions, moves, agents = retold(record)
    first, last = positions[0], positions[-1]
    words, names = NARRATION.of(first.game), seat_names(first.game)
    yield from (f"{name} is played by {agent}." for name, agent in zip(names, agents, strict=False))
    yield from (*words.describe(first, names), "")
    for number, move in enumerate(moves, 1):
        for line, event in enumerate(words.tell(positions[number - 1], move, positions[number], names)):
            yield f"{number:>4}  {move:<16}{event.text}" if line == 0 else f"{'':<22}{event.text}"
    yield from ("", *words.describe(last, names), "")
    yield ending(last) if last.done[0] else "The record stops before the game ends."
    yield from _score_lines(last, names)
    yield headline(last, names)
