"""A study's folder: which study may replace the report in it, and how the files are replaced."""

import contextlib
import hashlib
import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ... import agents, envs
from ...envs.util.files import PathLike, check_writable, replacing
from ...envs.util.formats import format_number, json_object, parse_json
from ...envs.util.locks import exclusive_use
from .plan import Plan
from .wording import in_words

FORMAT = 1  # of study.json and of the CSV files
REPORT, SUMMARY, FIGURES, SHARDS, TUNED = "report.html", "study.json", "figures", "pieces", "tuned"
# Every other output is written by every study, and so replaces its earlier version.
_OPTIONAL_OUTPUTS = (
    "abilities.csv",
    "cards.csv",
    "decks.csv",
    "searched_deals.csv",
    "searched_deals.jsonl",
    f"{FIGURES}/abilities.png",
    f"{FIGURES}/recipes.png",
)


class Request(NamedTuple):
    """All that a study's results depend on."""

    game: envs.Game
    plan: Plan
    seed: int
    weights: str | None

    @property
    def weights_digest(self) -> str | None:
        if self.weights is None:
            return None
        weights = agents.load(f"value:weights={self.weights}")._weights_for(self.game)
        arrays = {} if weights is None else weights.arrays
        return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()[:16]


def _has_same_weights(stored: dict[str, Any], request: Request, folder: Path) -> bool:
    if "weights_digest" in stored:
        return bool(stored["weights_digest"] == request.weights_digest)
    # Without a digest, the weights are known only by the path that was typed, perhaps in another directory.
    words = shlex.split(stored["command"])
    if "--weights" not in words or request.weights is None:
        return "--weights" not in words and request.weights is None
    old, new = Path(words[words.index("--weights") + 1]), Path(request.weights).resolve()
    return old.resolve() == new or (old.name == TUNED and new == (folder / TUNED).resolve())


def _differences(stored: dict[str, Any], request: Request) -> list[str]:
    """What the stored study has that the requested one lacks. A larger study of the same deals lacks none."""
    plan, decks = request.plan, stored.get("decks", 0)
    checks = {
        f"the game {stored['env']!s:.60}": stored["env"] != request.game.env_id,
        "other cards": stored["options"]["cards"] != request.game.options["cards"],
        f"seed {stored['seed']:d}, not {request.seed}": stored["seed"] != request.seed,
        f"size {stored['size']:g}, not {plan.size:g}": stored["size"] > plan.size,
        f"{decks:,} random decks, not {plan.decks:,}": decks > plan.decks,
        "longer searches": bool(plan.simulations) and "--quick" not in shlex.split(stored["command"]),
    }
    return [text for text, differs in checks.items() if differs]


class StudyFolder:
    def __init__(self, path: PathLike) -> None:
        """Make the folder. One that holds other things is refused, as their names could clash."""
        self.path = Path(path)
        self.shards = self.path / SHARDS
        check_writable(self.path)
        is_empty = all(each.name.startswith(".") for each in self.path.iterdir())
        if not (is_empty or self.shards.is_dir() or self._stored()):
            raise ValueError(f"{self.path} holds files but no study: choose a new or empty folder")
        check_writable(self.shards)

    def _stored(self) -> dict[str, Any] | None:
        """The finished study's summary, or None if there is none that this release can read."""
        try:
            stored = json_object(SUMMARY, parse_json((self.path / SUMMARY).read_bytes()))
            format_number(stored.get("format"), FORMAT)
        except (FileNotFoundError, ValueError):
            return None
        return stored if isinstance(stored.get("command"), str) and "findings" in stored else None

    def refuse_replacing(self, request: Request, new_weights: bool = False) -> None:
        """Refuse a study that would replace a finished one, unless it is the same or a larger one.

        `new_weights` says that the request's weights have yet to be trained.
        """
        if not any((self.path / name).exists() for name in (REPORT, SUMMARY)):
            return
        differences = [f"no readable {SUMMARY}"]
        if stored := self._stored():
            try:
                differences = _differences(stored, request)
            except (KeyError, TypeError, ValueError):
                pass
            else:
                if new_weights or not _has_same_weights(stored, request, self.path):
                    differences.append("other weights")
        if differences:
            raise FileExistsError(
                f"{self.path} already holds a finished study, with {in_words(differences)}: "
                "replace it (--overwrite), or choose another folder"
            )

    def refuse_holding(self, cards: PathLike) -> None:
        if Path(cards).is_file() and Path(cards).resolve().parent.samefile(self.path):
            raise ValueError(
                f"{os.fspath(cards)} lies among the study's outputs, which could replace it: move it"
            )

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Keep other studies out, as the one that ended last would replace the other's report."""
        return exclusive_use(self.path, f"another study is running in {self.path}")

    @contextlib.contextmanager
    def draft(self) -> Iterator[Path]:
        """A folder for the new outputs. They take the place of the old ones only once all are written."""
        draft = self.path / ".new"
        shutil.rmtree(draft, ignore_errors=True)  # left by a study that was killed
        try:
            (draft / FIGURES).mkdir(parents=True)
            yield draft
            self._publish(draft)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _publish(self, draft: Path) -> None:
        """The report and then the summary go last, so that neither is ever newer than the data."""
        (self.path / FIGURES).mkdir(exist_ok=True)
        written = {each.relative_to(draft).as_posix() for each in draft.rglob("*") if each.is_file()}
        for name in sorted(written - {REPORT, SUMMARY}):
            self._move_in(draft, name)
        for name in set(_OPTIONAL_OUTPUTS) - written:
            (self.path / name).unlink(missing_ok=True)
        for name in (REPORT, SUMMARY):
            self._move_in(draft, name)

    def _move_in(self, draft: Path, name: str) -> None:
        with replacing(self.path / name) as target:
            shutil.move(draft / name, target)
