"""A run's folder: its configuration and its checkpoint."""

import contextlib
import dataclasses
import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...agents.weights.archives import read_archive, write_archive
from ...agents.weights.files import FILE_NAME
from ...envs.engine.core import Array
from ...envs.registry import refuse_files
from ...envs.util.checks import MAX_SEED, real_number, whole_number
from ...envs.util.files import PathLike, check_writable, replacing
from ...envs.util.formats import at, format_number, json_object, parse_json
from ...envs.util.locks import exclusive_use
from ..trainer import Trainer

FORMAT = 1
_RENAMED_IN_TD = {"rate": "learning_rate", "trace": "td_lambda"}  # release 0.1.0 stored the first names
_CLOCKS = ("steps", "minutes", "cpu_minutes")  # in every row of the log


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
    module: str | None = None  # only to show: it is never imported from here
    module_arguments: dict[str, Any] = field(default_factory=dict)  # for its constructor


@dataclass
class Tally:
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0.0  # of learning alone: no compiling, evaluation or saving
    cpu_seconds: float = 0.0  # the same, summed over threads
    history: list[dict[str, float]] = field(default_factory=list)  # the rows of the log
    init: dict[str, Any] = field(default_factory=dict)  # how the starting weights were trained
    command: str = ""  # that started the run
    resumed: list[dict[str, Any]] = field(
        default_factory=list
    )  # each later command, and the step it began at


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.config, self.checkpoint = self.path / "config.json", self.path / "checkpoint.npz"
        self.agent, self.table = self.path / FILE_NAME, self.path / "progress.csv"
        self.curve, self.events = self.path / "curve.png", self.path / "tensorboard"

    def files(self) -> list[Path]:
        """The files here that a run wrote, those that `--resume` needs last."""
        named = [self.agent, self.table, self.curve, self.checkpoint, self.config]
        return [*self.events.glob("events.out.tfevents.*"), *(path for path in named if path.exists())]

    def refuse_existing(self) -> None:
        if files := self.files():
            resume = "resume it (--resume), " if self.config.exists() and self.checkpoint.exists() else ""
            raise FileExistsError(
                f"{self.path} already holds a run ({files[-1].name}): "
                f"{resume}replace it (--overwrite), or choose another folder"
            )

    @contextlib.contextmanager
    def replaced(self) -> Iterator["RunFolder"]:
        """A folder for a new run's first files. They take the old run's place only once all are written."""
        draft = RunFolder(self.path / ".new")
        try:
            draft.path.mkdir(exist_ok=True)
            yield draft
            for path in self.files():
                path.unlink()
            for path in (draft.config, draft.checkpoint, draft.agent):  # a kill leaves no mix of two runs
                path.replace(self.path / path.name)
        finally:
            shutil.rmtree(draft.path, ignore_errors=True)

    def claimed(self) -> contextlib.AbstractContextManager[None]:
        """Make the folder, and keep other runs out of it."""
        check_writable(self.path)
        return exclusive_use(self.path, f"another run is training in {self.path}")

    def write_config(self, config: Config) -> None:
        with replacing(self.config) as draft:
            draft.write_text(json.dumps({"format": FORMAT} | dataclasses.asdict(config), indent=2) + "\n")

    def read_config(self) -> Config:
        if not self.config.exists():
            raise ValueError(f"{self.path} holds no run to resume: it has no {self.config.name}")
        with _reading(self.config, "configuration"):
            fields = json_object("it", parse_json(self.config.read_bytes()))
            format_number(fields.pop("format", None), FORMAT)
            fields.setdefault("module_arguments", {})
            for name in ("options", "settings", "module_arguments"):
                json_object(name, fields.get(name))
            if fields["algo"] == "td":
                stored = fields["settings"].items()
                fields["settings"] = {_RENAMED_IN_TD.get(name, name): value for name, value in stored}
            refuse_files(fields["game"], fields["options"])
            return Config(**fields)

    def write_checkpoint(self, tally: Tally, state: Mapping[str, Array]) -> None:
        write_archive(self.checkpoint, {"format": FORMAT} | dataclasses.asdict(tally), state, compress=False)

    def read_checkpoint(self, trainer: Trainer) -> tuple[Tally, dict[str, Array]]:
        """The tally and the trainer's state, which must have the names, shapes and dtypes of its own."""
        header, state = read_archive(self.checkpoint, "checkpoint", FORMAT)
        with _reading(self.checkpoint, "checkpoint"):
            tally = Tally(
                whole_number("steps", header["steps"], 0, MAX_SEED),
                real_number("seconds", header["seconds"], 0, MAX_SEED),
                real_number("cpu_seconds", header["cpu_seconds"], 0, MAX_SEED),
                [{name: row[name] + 0 for name in [*_CLOCKS, *row]} for row in header["history"]],
                json_object("init", header["init"]),
                str(header.get("command", "")),
                [json_object("resumed", each) for each in header.get("resumed", [])],
            )
            state = trainer.upgraded(state)
            if _outline(state) != _outline(trainer.state()):
                raise ValueError(f"its arrays do not fit the settings in {self.config.name}")
            return tally, state


def _outline(arrays: Mapping[str, Array]) -> dict[str, Any]:
    return {name: (np.shape(array), np.asarray(array).dtype) for name, array in arrays.items()}


@contextlib.contextmanager
def _reading(path: Path, what: str) -> Iterator[None]:
    with at(f"{path}: cannot resume from this {what}"):
        try:
            yield
        except (TypeError, KeyError) as error:
            raise ValueError(f"a field is wrong or missing ({error})") from None
