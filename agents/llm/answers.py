"""Answers on disk, a file each, so that a run that was killed pays for no call twice."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

import platformdirs

from ...envs.util.files import PathLike, check_writable, write_file
from ...envs.util.formats import compact_json, parse_json
from .chat import Answer

FORMAT = 1
FOLDER_VARIABLE = "MEADOWGYM_ANSWERS_DIR"
_TYPES = {"text": str, "cut_off": bool, "served_as": str, "seconds": float, "failed_calls": int}
_TYPES |= dict.fromkeys(("prompt_tokens", "completion_tokens"), int | None)  # type: ignore[arg-type]


def usual_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or platformdirs.user_data_path("meadowgym") / "answers")


class SavedAnswers:
    """A file is named by its `question`: plain values that say who was asked what, in which game."""

    def __init__(self, folder: PathLike) -> None:
        check_writable(folder)
        self.folder = Path(folder)
        self._used: set[Path] = set()

    def _path(self, question: object) -> Path:
        path = self.folder / f"{hashlib.sha256(compact_json(question).encode()).hexdigest()[:32]}.json"
        self._used.add(path)
        return path

    def get(self, question: object) -> Answer | None:
        """None if it is missing, or is damaged and must be asked for again."""
        with contextlib.suppress(FileNotFoundError, KeyError, TypeError, ValueError):
            saved = parse_json(self._path(question).read_bytes())
            if saved["format"] == FORMAT and all(isinstance(saved[key], _TYPES[key]) for key in _TYPES):
                return Answer(**{key: saved[key] for key in _TYPES}, reused=True)
        return None

    def put(self, question: object, answer: Answer) -> None:
        saved = {"format": FORMAT} | {key: getattr(answer, key) for key in _TYPES}
        write_file(self._path(question), compact_json(saved))

    def release(self) -> None:
        """Delete those that this run has used, unless `kept_until_done` still needs them."""
        if (kept := _kept.get()) is not None:
            kept.append(self)
            return
        for path in self._used:
            path.unlink(missing_ok=True)


_kept: ContextVar[list[SavedAnswers] | None] = ContextVar("kept", default=None)


@contextlib.contextmanager
def kept_until_done() -> Iterator[None]:
    """For a command, whose run has not finished until its outputs are written."""
    kept: list[SavedAnswers] = []
    token = _kept.set(kept)
    try:
        yield
    finally:
        _kept.reset(token)
    for saved in kept:
        saved.release()
