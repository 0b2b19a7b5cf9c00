"""The loop that every trainer runs in: learn, log, evaluate, save."""

import contextlib
import dataclasses
import signal
import threading
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from ...agents.weights.files import save_weights
from ...envs.util.clock import Stopwatch
from ..trainer import Trainer
from . import ladder
from .callbacks import Callback, CheckedCallback
from .curves import plot_curves
from .folder import Config, RunFolder, Tally
from .logs import Bar, Events, write_table

LOG_ROWS = 100  # in a whole run
_CUT_SHORT = "stopped"


@dataclasses.dataclass(frozen=True)
class Pace:
    """How a run is watched. None of it changes what is learned."""

    evaluations: int
    eval_games: int
    checkpoint_seconds: float
    progress_bar: bool


@contextlib.contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into a flag, so that the run stops between slices. A second acts at once."""
    asked = threading.Event()
    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not usual or threading.current_thread() is not threading.main_thread():
        yield asked
        return

    def note(*_: object) -> None:
        asked.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def save(trainer: Trainer, tally: Tally, folder: RunFolder) -> None:
    folder.write_checkpoint(tally, trainer.state())
    training = {
        "command": tally.command,
        "steps": tally.steps,
        "seconds": round(tally.seconds, 1),
        "cpu_seconds": round(tally.cpu_seconds, 1),
    }
    training |= {name: told for name, told in (("init", tally.init), ("resumed", tally.resumed)) if told}
    save_weights(dataclasses.replace(trainer.weights(), training=training), folder.agent)


def start_folder(trainer: Trainer, config: Config, tally: Tally, folder: RunFolder) -> None:
    """Write a run's first files, in place of any earlier run."""
    with folder.replaced() as draft:
        draft.write_config(config)
        save(trainer, tally, draft)


def progress(config: Config, tally: Tally) -> float:
    if config.steps is not None:
        return min(tally.steps / config.steps, 1.0)
    assert config.minutes is not None
    return min(tally.seconds / (60 * config.minutes), 1.0)


class Loop:
    def __init__(
        self,
        trainer: Trainer,
        config: Config,
        folder: RunFolder,
        tally: Tally,
        pace: Pace,
        callback: Callback | None,
        replacing: bool,
    ) -> None:
        """With `replacing`, the folder holds an earlier run, which stays until the first checkpoint."""
        self._trainer, self._config, self._folder = trainer, config, folder
        self._tally, self._pace = tally, pace
        self._game = trainer.setup.game
        self._ladder = ladder.Ladder(self._game, pace.eval_games, config.threads)
        reserved = ladder.columns(self._game.players)
        self._callback = None if callback is None else CheckedCallback(callback, reserved)
        self._events = None if replacing else Events(folder.events, tally.steps)  # once the folder is ours
        self._metrics: dict[str, list[float]] = defaultdict(list)  # since the last row of the log

    @property
    def progress(self) -> float:
        return progress(self._config, self._tally)

    def run(self) -> None:
        """Train to the end, or until the callback stops. After Ctrl-C, save and raise `KeyboardInterrupt`."""
        with (
            contextlib.closing(Bar(self._game.name, self._pace.progress_bar)) as self._bar,
            _deferred_interrupt() as interrupted,
        ):
            if not self._tally.history:
                self._log(self._evaluate() if self._pace.evaluations else {})
            saved_at, stopped = time.monotonic(), False
            while self.progress < 1 and not stopped and not interrupted.is_set():
                stopped = self._update()
                if time.monotonic() - saved_at >= self._pace.checkpoint_seconds and not interrupted.is_set():
                    self._save()
                    saved_at = time.monotonic()
            self._save(cut_short=interrupted.is_set())
        if ladder.evaluated(self._tally.history, self._game.players):
            plot_curves(self._folder.curve, self._game, self._config.algo, [self._tally.history])
        if interrupted.is_set():
            raise KeyboardInterrupt

    def _save(self, cut_short: bool = False) -> None:
        """A run that is cut short before its first checkpoint replaces no other: it gets a subfolder."""
        if self._events is not None:
            save(self._trainer, self._tally, self._folder)
            return
        if cut_short:
            earlier, self._folder = self._folder.path, RunFolder(self._folder.path / _CUT_SHORT)
            self._folder.path.mkdir(exist_ok=True)
            warnings.warn(
                f"{earlier} still holds the earlier run, and the new one is in {self._folder.path}",
                stacklevel=1,
            )
        start_folder(self._trainer, self._config, self._tally, self._folder)
        self._events = Events(self._folder.events, 0)
        self._write_logs(self._tally.history)

    def _update(self) -> bool:
        """Learn once, and then evaluate and log if they are due. True if the callback ends the run."""
        before = self.progress
        metrics = self._learn()
        self._bar.advance(self.progress)
        results = self._evaluate() if self._passed_mark(before, self._pace.evaluations) else {}
        try:
            stopped = self._call_back(metrics | results)
        except BaseException:  # such as Optuna's TrialPruned. The update is whole, so it is kept
            self._log(results)
            self._save(cut_short=True)
            raise
        if stopped and self._pace.evaluations and not results:
            results = self._evaluate()
        if stopped or results or self._passed_mark(before, LOG_ROWS):
            self._log(results)
        return stopped

    def _passed_mark(self, before: float, marks: int) -> bool:
        return int(self.progress * marks) > int(before * marks)

    def _learn(self) -> dict[str, float]:
        with Stopwatch() as spent:
            done = self._trainer.advance(self.progress)
        self._tally.seconds += spent.seconds
        self._tally.cpu_seconds += spent.cpu_seconds
        self._tally.steps += int(done.steps)
        metrics = {f"train/{name}": float(value) for name, value in done.metrics.items()}
        self._collect(metrics)
        return metrics

    def _evaluate(self) -> dict[str, float]:
        results = self._ladder.measure(self._trainer.agent())
        self._bar.note(self.progress, self._tally.steps, ladder.summary(self._game.players, results))
        return results

    def _call_back(self, metrics: dict[str, float]) -> bool:
        if self._callback is None:
            return False
        added, stopped = self._callback(self._clocks() | {"progress": self.progress} | metrics)
        self._collect(added)
        return stopped

    def _collect(self, metrics: dict[str, float]) -> None:
        for name, value in metrics.items():
            self._metrics[name].append(value)

    def _clocks(self) -> dict[str, float]:
        tally = self._tally
        return {"steps": tally.steps, "minutes": tally.seconds / 60, "cpu_minutes": tally.cpu_seconds / 60}

    def _log(self, results: dict[str, float]) -> None:
        row = self._clocks() | {name: fmean(values) for name, values in self._metrics.items()} | results
        self._metrics.clear()
        self._tally.history.append(row)
        self._write_logs([row])

    def _write_logs(self, new_rows: list[dict[str, float]]) -> None:
        if self._events is not None:
            for row in new_rows:
                self._events.add(row)
            write_table(self._folder.table, self._tally.history)
