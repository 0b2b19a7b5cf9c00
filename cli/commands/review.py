"""meadowgym review"""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ...agents.review.judging import Judgement, Totals

FORMAT = 1


def _seats(totals: "Totals", players: Sequence[str | None]) -> list[dict[str, Any]]:
    return [{"seat": seat, "agent": players[seat], **sums} for seat, sums in enumerate(totals.by_seat())]


def _text(line: dict[str, Any], names: Sequence[str], top: int) -> str:
    from ...agents.review.chart import figure
    from ...benchmarks.statistics.tables import aligned

    unit = line["unit"]
    rows = [
        {"seat": name, "mistakes": figure(seat["mistakes"], unit)}
        | ({} if seat["luck"] is None else {"luck": figure(seat["luck"], unit, signed=True)})
        for name, seat in zip(names, line["seats"], strict=True)
    ]
    lines = aligned(rows).splitlines()
    for move in sorted(line["moves"], key=lambda move: -move["loss"])[:top]:
        if (loss := figure(move["loss"], unit)) != figure(0, unit):
            where = f"Move {move['number']}, seat {move['seat']}"
            lines.append(f"{where}: {move['move']} lost {loss} against {move['best']}")
    return "\n  ".join([f"Record {line['record']}, in {unit} (says {line['agent']})", *lines])


def _moves(judgements: Sequence["Judgement"]) -> list[dict[str, Any]]:
    return [{"number": number, **judgement._asdict()} for number, judgement in enumerate(judgements, 1)]


def _draw(path: Path, totals: "Totals", names: Sequence[str]) -> None:
    from ...agents.review.chart import chart
    from ...envs.drawing.vector import to_svg
    from ...envs.util.files import replacing

    with replacing(path) as draft:
        draft.write_text(to_svg(chart(totals, names), scale=2), encoding="utf-8")


@click.command("review")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--agent", "spec", default="champion", metavar="SPEC", help="The adviser.")
@click.option("--seed", default=0, metavar="S", help="Fixes the adviser's own chance.")
@click.option("--top", default=3, type=click.IntRange(0), metavar="N", help="Costliest moves to list.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON a record, with every move.")
@click.option(
    "--charts", type=click.Path(path_type=Path), metavar="DIR", help="Draw record N as DIR/review-N.svg."
)
def command(file: Path, spec: str, seed: int, top: int, as_json: bool, charts: Path | None) -> None:
    """Tell skill from luck in each record of FILE."""
    from ... import agents
    from ...agents.review.judging import review_record
    from ...envs.drawing.scene import printable
    from ...envs.records.files import read_records
    from ...envs.util.files import check_writable

    if charts:
        check_writable(charts)
    with redirect_stdout(sys.stderr):  # whatever an agent prints must not spoil the JSON
        agent = agents.load(spec, seed)
    for number, record in enumerate(read_records(file), 1):
        with redirect_stdout(sys.stderr):
            judgements, totals = review_record(record, agent)
        players = record.get("agents") or [None] * totals.mistakes.shape[1]
        names = [printable(f"{seat} {player or ''}").strip() for seat, player in enumerate(players)]
        line = {"format": FORMAT, "record": number, "game": record["game"], "agent": agent.name, "seed": seed}
        line |= {"unit": totals.unit, "seats": _seats(totals, players), "moves": _moves(judgements)}
        click.echo(json.dumps(line) if as_json else _text(line, names, top))
        if charts:
            _draw(charts / f"review-{number}.svg", totals, names)
