"""`meadowgym replay`: tell recorded games, trace them, or animate one."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from ..envs import drawing, records
from ..envs.files import check_writable_file
from ..envs.record_files import read_records


def _chosen(file: Path, only: int | None) -> Iterator[tuple[int, records.Record]]:
    number = 0
    for number, record in enumerate(read_records(file), 1):
        if only in (None, number):
            yield number, record
            if only:
                return
    if only:
        raise ValueError(f"--number must be from 1 to {number}, the records in {file}, not {only}")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--number", type=click.IntRange(1), metavar="N", help="Only the file's Nth record.")
@click.option(
    "--trace", is_flag=True, help="Print a JSON line a record: legal moves, seats, scores, winners."
)
@click.option(
    "--gif",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT",
    help="Animate the first record, or the Nth, in this file.",
)
@click.option("--width", default=880, metavar="PIXELS", help="Of the animation.")
@click.option("--frame-ms", default=500, metavar="MS", help="How long the animation shows each move.")
def command(file: Path, number: int | None, trace: bool, gif: Path | None, width: int, frame_ms: int) -> None:
    """Tell the games in a file of records, move by move."""
    if trace and gif:
        raise click.UsageError("give --trace or --gif, not both")
    if gif:
        if gif.suffix.lower() != ".gif":  # so that a slip never overwrites the records
            raise ValueError(f"--gif must name a file that ends in .gif, not {gif}")
        check_writable_file(gif)
        _, record = next(_chosen(file, number or 1))
        drawing.save_gif(record, gif, width=width, frame_ms=frame_ms)
        click.echo(f"Wrote {gif}: {len(record['moves'])} moves.")
        return
    for place, record in _chosen(file, number):
        if trace:
            click.echo(json.dumps(records.trace(record)))
        else:
            click.echo("\n".join([f"=== Record {place} ===", *drawing.tell(record), ""]))
