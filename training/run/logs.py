"""A run's logs: CSV, TensorBoard and the progress bar."""

import csv
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ...envs.util.files import FileInUseError, replacing


def write_table(path: Path, rows: Sequence[Mapping[str, float]]) -> None:
    """Write the whole CSV anew, since a later row may bring a new column."""
    try:
        with replacing(path, rescue=False) as draft, draft.open("w", newline="") as file:
            table = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
            table.writeheader()
            table.writerows(rows)
    except FileInUseError:  # no reason to stop a run, as its checkpoint holds the rows too
        warnings.warn(f"{path} is open in another program, and is not updated meanwhile", stacklevel=1)


class Events:
    """TensorBoard's log, through its own writer, which needs no torch."""

    def __init__(self, folder: Path, steps: int) -> None:
        from tensorboard.compat.proto import event_pb2, summary_pb2
        from tensorboard.summary.writer.event_file_writer import EventFileWriter

        self._event, self._summary = event_pb2.Event, summary_pb2.Summary
        self._writer = EventFileWriter(str(folder), flush_secs=5)
        # This has TensorBoard drop what a killed run logged after its last checkpoint.
        restart = event_pb2.SessionLog(status=event_pb2.SessionLog.START)
        self._writer.add_event(self._event(wall_time=time.time(), step=steps + 1, session_log=restart))

    def add(self, row: Mapping[str, float]) -> None:
        values = [self._summary.Value(tag=name, simple_value=row[name]) for name in row if name != "steps"]
        summary = self._summary(value=values)
        self._writer.add_event(self._event(wall_time=time.time(), step=int(row["steps"]), summary=summary))

    def close(self) -> None:
        self._writer.close()


class Bar:
    """A progress bar on stderr. Where that is no terminal, each evaluation gets a line instead."""

    def __init__(self, title: str, shown: bool) -> None:
        self._title = title
        self._console = Console(stderr=True, quiet=not shown, markup=False, highlight=False)
        self._progress = Progress(
            TextColumn("{task.description}"),
            BarColumn(bar_width=16),
            TaskProgressColumn(),
            TimeRemainingColumn(compact=True),
            TextColumn("{task.fields[note]}"),
            console=self._console,
            disable=not (shown and self._console.is_terminal),
            refresh_per_second=2,
        )
        self._task = self._progress.add_task(title, total=1.0, note="")
        self._progress.start()

    def advance(self, progress: float) -> None:
        self._progress.update(self._task, completed=progress)

    def note(self, progress: float, steps: int, text: str) -> None:
        self._progress.update(self._task, note=text)
        if not self._console.is_terminal:
            self._console.print(f"{self._title} {progress:4.0%} {steps:>11,} steps  {text}", soft_wrap=True)

    def close(self) -> None:
        if not self._progress.disable:
            self._progress.stop()
