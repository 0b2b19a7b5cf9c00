"""A run's logs: CSV, TensorBoard and the progress bar."""

import csv
import io
import time
import warnings
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ...envs.util.files import FileInUseError, append, replacing


def write_table(path: Path, rows: Sequence[Mapping[str, float]]) -> None:
    """Write the whole CSV anew, since a later row may bring a new column."""
    try:
        with replacing(path, rescue=False) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            table = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
            table.writeheader()
            table.writerows(rows)
    except FileInUseError:  # no reason to stop a run, as its checkpoint holds the rows too
        warnings.warn(f"{path} is open in another program, and is not updated meanwhile", stacklevel=1)


class Events:
    """TensorBoard's log, which is kept only if tensorboard is installed.

    Its own writer works on a thread, which would answer a full disk with a traceback.
    """

    def __init__(self, folder: Path, steps: int) -> None:
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"  # it reads files in the order of names
        self._installed = find_spec("tensorboard") is not None
        if self._installed:
            folder.mkdir(exist_ok=True)
            self._write(file_version="brain.Event:2")
            # This has TensorBoard drop what a killed run logged after its last checkpoint.
            self._write(step=steps + 1, session_log={"status": "START"})

    def add(self, row: Mapping[str, float]) -> None:
        if self._installed:
            values = [{"tag": name, "simple_value": row[name]} for name in row if name != "steps"]
            self._write(step=int(row["steps"]), summary={"value": values})

    def _write(self, **fields: Any) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        RecordWriter(record := io.BytesIO()).write(Event(wall_time=time.time(), **fields).SerializeToString())
        append(self._path, record.getvalue())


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
