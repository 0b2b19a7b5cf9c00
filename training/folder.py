"""A run's folder: its configuration and its checkpoint."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..agents.weights import FILE_NAME
from ..envs.core import Array
from ..envs.files import PathLike, check_writable, replacing

FORMAT = 1


@dataclass(frozen=True)
class Config:
    """All that fixes a run. One of `minutes` and `steps` is its length."""

    game: str
    env: str
    options: dict[str, Any]
    algo: str
    settings: dict[str, Any]
    seed: int
    minutes: float | None
    steps: int | None
    init: str | None
    device: str
    threads: int


@dataclass
class Tally:
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0.0  # of learning alone: no compiling, evaluation or saving
    cpu_seconds: float = 0.0  # the same, summed over threads
    history: list[dict[str, float]] = field(default_factory=list)  # the rows of the log
    init: dict[str, Any] = field(default_factory=dict)  # how the starting weights were trained


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.config, self.checkpoint = self.path / "config.json", self.path / "checkpoint.npz"
        self.agent, self.table = self.path / FILE_NAME, self.path / "progress.csv"
        self.curve, self.events = self.path / "curve.png", self.path / "tensorboard"

    def files(self) -> list[Path]:
        """The files here that a run wrote."""
        named = [self.config, self.checkpoint, self.agent, self.table, self.curve]
        return [path for path in named if path.exists()] + list(self.events.glob("events.out.tfevents.*"))

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder, and keep other runs out of it."""
        import filelock

        check_writable(self.path)
        lock = filelock.FileLock(self.path / ".lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise ValueError(f"another run is training in {self.path}") from None
        try:
            yield
        finally:
            lock.release()

    def write_config(self, config: Config) -> None:
        with replacing(self.config) as draft:
            draft.write_text(json.dumps({"format": FORMAT} | dataclasses.asdict(config), indent=2) + "\n")

    def read_config(self) -> Config:
        if not self.config.exists():
            raise ValueError(f"{self.path} holds no run to resume: it has no {self.config.name}")
        with _reading(self.config):
            config = Config(**_this_format(json.loads(self.config.read_bytes())))
            if not isinstance(config.options, dict) or not isinstance(config.settings, dict):
                raise ValueError("its options and settings must be objects")
            return config

    def write_checkpoint(self, tally: Tally, state: Mapping[str, Array]) -> None:
        _write_arrays(self.checkpoint, {"format": FORMAT} | dataclasses.asdict(tally), state)

    def read_checkpoint(self, like: Mapping[str, Array]) -> tuple[Tally, dict[str, Array]]:
        """The tally and the trainer's state, which must have the names, shapes and dtypes of `like`."""
        with _reading(self.checkpoint):
            header, state = _read_arrays(self.checkpoint)
            saved = Tally(**_this_format(header))
            history = [{name: row[name] + 0 for name in ["steps", "minutes", *row]} for row in saved.history]
            tally = Tally(
                int(saved.steps), float(saved.seconds), float(saved.cpu_seconds), history, saved.init
            )
            if _outline(state) != _outline(like):
                raise ValueError(f"its arrays do not fit the settings in {self.config.name}")
            return tally, state


def _outline(arrays: Mapping[str, Array]) -> dict[str, Any]:
    return {name: (array.shape, array.dtype) for name, array in arrays.items()}


def _this_format(header: Any) -> dict[str, Any]:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError(f"it is not of format {FORMAT}, the one that this version reads")
    return {name: value for name, value in header.items() if name != "format"}


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise ValueError(f"cannot resume from {path}: {error}") from None


def _write_arrays(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    import numpy as np

    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def _read_arrays(path: Path) -> tuple[Any, dict[str, Array]]:
    import zipfile

    import numpy as np

    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
    except (zipfile.BadZipFile, EOFError, ValueError):
        raise ValueError("it is damaged") from None
    return json.loads(arrays.pop("header").tobytes()), arrays
