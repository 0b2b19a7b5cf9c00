"""`meadowgym replay`: tell recorded games, trace them, or draw one."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from ...envs import drawing
from ...envs.drawing import films
from ...envs.records.files import read_records
from ...envs.records.format import Record
from ...envs.records.format import trace as trace_of
from ..options import check_outputs

_FILE = click.Path(dir_okay=False, path_type=Path)


def _chosen(file: Path, only: int | None) -> Iterator[tuple[int, Record]]:
    number = 0
    for number, record in enumerate(read_records(file), 1):
        if only in (None, number):
            yield number, record
            if only:
                return
    if only:
        raise ValueError(f"--number must be from 1 to {number}, the records in {file}, not {only}")


def _cut(record: Record, moves: int | None) -> Record:
    if moves is not None and moves < len(record["moves"]):
        record.update(moves=record["moves"][:moves], result=None)
    return record


@click.command()
@click.argument("file", type=_FILE)
@click.option("--number", type=click.IntRange(1), metavar="N", help="Only the file's Nth record.")
@click.option("--until", type=click.IntRange(0), metavar="N", help="Stop after N moves.")
@click.option(
    "--trace", is_flag=True, help="Print a JSON line a record: legal moves, seats, scores, winners."
)
@click.option("--gif", type=_FILE, metavar="OUT", help="Animate the first record, or the Nth.")
@click.option("--picture", type=_FILE, metavar="OUT", help="Draw its last position, as .png or .svg.")
@click.option("--width", default=films.WIDTH, metavar="PIXELS", help="Of the animation or the picture.")
@click.option("--frame-ms", default=films.FRAME_MS, metavar="MS", help="How long each frame is shown.")
@click.option("--by-turn", is_flag=True, help="Animate with a frame for each turn, not for each move.")
def command(
    file: Path,
    number: int | None,
    until: int | None,
    trace: bool,
    gif: Path | None,
    picture: Path | None,
    width: int,
    frame_ms: int,
    by_turn: bool,
) -> None:
    """Tell the games in a file of records, move by move."""
    if sum(map(bool, (trace, gif, picture))) > 1:
        raise click.UsageError("give only one of --trace, --gif and --picture")
    if gif and gif.suffix.lower() != ".gif":  # so that a slip never overwrites the records
        raise ValueError(f"--gif must name a file that ends in .gif, not {gif}")
    if out := gif or picture:
        check_outputs(out, reads=[file])
        record = _cut(next(_chosen(file, number or 1))[1], until)
        if gif:
            drawing.save_gif(record, out, width=width, frame_ms=frame_ms, by_turn=by_turn)
        else:
            films.save_still(record, out, width)
        click.echo(f"Wrote {out}: {len(record['moves'])} moves.")
        return
    for place, record in _chosen(file, number):
        if trace:
            click.echo(json.dumps(trace_of(_cut(record, until))))
        else:
            click.echo("\n".join([f"=== Record {place} ===", *drawing.tell(_cut(record, until)), ""]))
