"""Tell a game in words, from its opening to its result."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..engine.events import Event, reported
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
    if "forfeiter" in outcome and not winners:
        return f"{names[0]} forfeited."
    award = f": the {outcome['award'].title()} Award" if outcome.get("award") else ""
    if not winners:
        return (
            f"{names[0]} scored {scores[0]}{award}, short of the {position.game.options['target']} that wins."
        )
    verb = "won" if len(winners) == 1 else "shared the win"
    best = scores[outcome["winners"][0]]
    if scores.count(best) > len(winners):
        tie_break = NARRATION.of(position.game).tie_break(position)
        return f"{joined(winners)} {verb} with {best} points, on the tie-break of {tie_break}."
    return f"{joined(winners)} {verb} with {best} points{award}."


def ending(position: States) -> str:
    """Why a finished game ended."""
    endings = _COMMON_ENDINGS | NARRATION.of(position.game).ENDINGS
    return f"The game ended because {endings[position.outcome()['ended_by']]}."


def headline(position: States, names: Names) -> str:
    return (
        verdict(position, names) if position.done[0] else NARRATION.of(position.game).status(position, names)
    )


def points_table(position: States) -> dict[str, list[int]]:
    """Each seat's points by source, which add up to its score. A penalty that nobody pays is left out."""
    outcome, titles = position.outcome(), NARRATION.of(position.game).SOURCES
    rows = {source: [points[source] for points in outcome["points"]] for source in titles}
    table = {titles[source]: row for source, row in rows.items() if source != "penalty" or any(row)}
    if "forfeiter" in outcome:
        seats = zip(outcome["scores"], *table.values(), strict=True)
        table["Forfeit"] = [score - sum(points) for score, *points in seats]
    return table


def score_lines(position: States, names: Names) -> Iterator[str]:
    table = points_table(position)
    for seat, score in enumerate(position.scores[0]):
        sources = ", ".join(f"{title} {row[seat]}" for title, row in table.items())
        yield f"{names[seat]}: {score} ({sources})"


class Retelling(NamedTuple):
    positions: list[States]  # the opening, then one after each move
    moves: list[str]  # as the engine spells them
    events: list[list[Event]]  # of each move
    agents: list[str]  # empty if the record names none


def retold(record: Mapping[str, Any]) -> Retelling:
    game = Retelling(list(replay(record)), [], [], list(map(printable, record.get("agents") or ())))
    for position, move in zip(game.positions, record["moves"], strict=False):
        action = position.parse_move(move)
        game.moves.append(position.move_text(action))
        game.events.append(reported(position, action)[1])
    return game


def tell(record: Mapping[str, Any]) -> Iterator[str]:
    """Narrate a recorded game, as `meadowgym replay` does.

    Args:
        record: A record, which is a dict.

    Yields:
        Lines of text without line ends: the opening, each move with its effects, and the final scores.

    Raises:
        ValueError: The record is invalid, or a move is illegal.
    """
    positions, moves, events, agents = retold(record)
    first, last = positions[0], positions[-1]
    narration, names = NARRATION.of(first.game), seat_names(first.game)
    yield from (f"{name} is played by {agent}." for name, agent in zip(names, agents, strict=False))
    yield from (*narration.describe(first, names), "")
    for n, move in enumerate(moves):
        for line, sentence in enumerate(narration.tell(positions[n], events[n], positions[n + 1], names)):
            yield f"{n + 1:>4}  {move:<16}{sentence.text}" if line == 0 else f"{'':<22}{sentence.text}"
    yield from ("", *narration.describe(last, names), "")
    yield ending(last) if last.done[0] else "The record stops before the game ends."
    yield from score_lines(last, names)
    yield headline(last, names)
