"""meadowgym review"""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ...agents.review.accounts import Judgement, Totals

FORMAT = 1
_MOVE_KEYS = ("seat", "turn", "move", "value", "best", "charge", "luck")


def _seats(totals: "Totals", players: Sequence[str | None]) -> list[dict[str, Any]]:
    return [{"seat": seat, "agent": players[seat], **sums} for seat, sums in enumerate(totals.by_seat())]


def _text(
    judgements: Sequence["Judgement"], totals: "Totals", names: Sequence[str], top: int, random: set[int]
) -> list[str]:
    from ...agents.review import report
    from ...benchmarks.statistics.tables import aligned

    rows = [
        {"seat": title, **dict(zip(names, figures, strict=True))}
        for title, figures in report.account(totals).items()
    ]
    lines = [*aligned(rows).splitlines(), *report.notes(totals, [f"seat {name}" for name in names])]
    for number, judged, _, size in report.costliest(judgements, totals, range(len(judgements)))[:top]:
        move = judged.move + " (played at random)" * (number + 1 in random)
        worst = f"move {number + 1} was {move}, and {judged.best} was better"
        lines.append(f"Turn {judged.turn}, seat {judged.seat}, lost {size}: {worst}")
    return lines


def _moves(judgements: Sequence["Judgement"], totals: "Totals", random: set[int]) -> list[dict[str, Any]]:
    moves, losses, points_losses = [], totals.losses, totals.points_losses
    for number, judged in enumerate(judgements):
        move = {"number": number + 1} | {key: getattr(judged, key) for key in _MOVE_KEYS}
        move |= {"loss": float(losses[number]), "points_loss": None, "points_best": None}
        move |= {"random": number + 1 in random}
        if judged.in_points and points_losses is not None:
            move |= {"points_loss": float(points_losses[number]), "points_best": judged.in_points.best}
        moves.append(move)
    return moves


def _draw(path: Path, totals: "Totals", names: Sequence[str]) -> None:
    from ...agents.review.chart import chart
    from ...envs.drawing.vector import to_svg
    from ...envs.util.files import replacing

    with replacing(path) as draft:
        draft.write_text(to_svg(chart(totals, names), scale=2), encoding="utf-8")


@click.command("review")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--agent", "spec", default="champion", metavar="SPEC", help="The adviser.")
@click.option("--seed", default=0, metavar="S", help="Fixes the adviser's random choices.")
@click.option("--top", default=3, type=click.IntRange(0), metavar="N", help="Costliest turns to list.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON a record, with every move.")
@click.option(
    "--charts", type=click.Path(path_type=Path), metavar="DIR", help="Draw record N as DIR/review-N.svg."
)
def command(file: Path, spec: str, seed: int, top: int, as_json: bool, charts: Path | None) -> None:
    """Tell skill from luck in each record of FILE."""
    from ... import agents
    from ...agents.review.judging import review_record
    from ...benchmarks.grades import Grades, random_moves
    from ...envs.drawing.scene import printable
    from ...envs.records.files import read_records
    from ...envs.util.files import check_writable

    if charts:
        check_writable(charts)
    with redirect_stdout(sys.stderr):  # whatever an agent prints must not spoil the JSON
        agent = agents.load(spec, seed)
    grades = Grades()
    for number, record in enumerate(read_records(file), 1):
        with redirect_stdout(sys.stderr):
            judgements, totals = review_record(record, agent)
        random = random_moves(record)
        if not as_json:
            grades.add(record, judgements, totals)
        players = record.get("agents") or [None] * totals.mistakes.shape[1]
        names = [printable(f"{seat} {player or ''}").strip() for seat, player in enumerate(players)]
        line = {"format": FORMAT, "record": number, "game": record["game"], "agent": agent.name, "seed": seed}
        line |= {
            "unit": totals.unit,
            "seats": _seats(totals, players),
            "moves": _moves(judgements, totals, random),
        }
        heading = f"Record {number}, in {totals.unit} (says {agent.name})"
        text = "\n  ".join([heading, *_text(judgements, totals, names, top, random)])
        click.echo(json.dumps(line) if as_json else text)
        if charts:
            _draw(charts / f"review-{number}.svg", totals, names)
    if summary := grades.text():
        click.echo(f"\n{summary}")
