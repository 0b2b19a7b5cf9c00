"""Play the shards of matches on this machine's cores or on Ray, saving each as it finishes."""

import contextlib
import itertools
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import TypeAlias

from ...agents.workers import on_threads
from ...envs.engine.threads import thread_count
from ...envs.util.extras import require
from ...envs.util.files import PathLike
from .dialogues import play_dialogues
from .matches import Match, Played, play
from .progress import counting
from .shards import Store, cut, is_portable

MAX_SIZE = 20
_SECONDS_TO_STOP = 5
Finished: TypeAlias = Generator[tuple[int, Played], None, None]  # each shard's number and games, in any order


def checked_size(size: object) -> float:
    """Check a factor on the number of games that a study or a leaderboard plays."""
    if isinstance(size, bool) or not isinstance(size, int | float) or not 0 < size <= MAX_SIZE:
        raise ValueError(f"size must be a number above 0 and at most {MAX_SIZE}, not {size!r:.60}")
    return float(size)


def local_ray(cores: int | None = None) -> contextlib.AbstractContextManager[str]:
    """Start a private Ray instance for the length of a `with` block. It listens only on loopback.

    It has no dashboard and no GPUs, and sends no usage reports.

    Args:
        cores: How many CPUs Ray may use. `None` means every core.

    Returns:
        A context manager, which gives Ray's address as a string and shuts Ray down on exit.

    Raises:
        ValueError: `cores` is out of range.
        ImportError: The `ray` extra is not installed.
    """
    require("ray")
    from . import cluster

    return cluster.local_ray(thread_count(cores))


class Runner:
    """Where games are played and kept. No setting here changes a result."""

    def __init__(
        self,
        threads: int | None = None,
        ray: str | None = None,
        shards: PathLike | None = None,
        progress: bool = False,
    ) -> None:
        self.threads, self._ray, self._progress = thread_count(threads), ray, progress
        if ray is not None:
            require("ray")
        self._pieces = None if shards is None else Path(shards)
        self._store = None if shards is None else Store(shards)

    def connected(self) -> contextlib.AbstractContextManager[None]:
        """Keep one connection to Ray, if it is used, for several runs."""
        if self._ray is None:
            return contextlib.nullcontext()
        from .cluster import connected

        return connected(self._ray, self.threads)

    def _play(self, shards: Sequence[Match]) -> Finished:
        if self._ray is not None and shards:
            from .cluster import on_ray

            return on_ray(shards, self._ray, self.threads)
        # A caller's own object may hold state, so only one thread uses it.
        threads = self.threads if all(map(is_portable, shards)) else 1
        return on_threads(play, shards, threads, _SECONDS_TO_STOP)

    def run(self, matches: Sequence[Match], title: str | None = None) -> list[Played]:
        with_models = [match for match in matches if match.has_language_model]
        if with_models and self._ray is not None:
            raise ValueError(
                "a language model's games wait on its server, so Ray cannot help: raise its concurrency"
            )
        if (self._store or self._ray is not None) and not all(map(is_portable, matches)):
            raise ValueError(
                "to save pieces or use Ray, give each agent as a spec, such as file.py:Class"
                + ". A LanguageModel saves its answers with answers=FOLDER" * bool(with_models)
            )
        if not with_models:
            return self._run_in_shards(matches, title)
        # The calls come last, so that no other agent's failure can follow their cost.
        in_shards = iter(
            self._run_in_shards([match for match in matches if not match.has_language_model], title)
        )
        dialogues = iter(play_dialogues(with_models, self.threads, self._pieces, self._progress))
        return [next(dialogues if match.has_language_model else in_shards) for match in matches]

    def _run_in_shards(self, matches: Sequence[Match], title: str | None) -> list[Played]:
        if not matches:
            return []
        cuts = [cut(match) for match in matches]
        shards = list(itertools.chain.from_iterable(cuts))
        saved = (self._store.get(shard) if self._store else None for shard in shards)
        results = {number: played for number, played in enumerate(saved) if played is not None}
        missing = [number for number in range(len(shards)) if number not in results]
        games, done = sum(match.games for match in matches), sum(shards[number].games for number in results)
        with (
            counting(title, games, done, self._progress) as advance,
            contextlib.closing(self._play([shards[number] for number in missing])) as finished,
        ):
            for position, played in finished:
                number = missing[position]
                results[number] = played
                if self._store:
                    self._store.put(shards[number], played)
                advance(shards[number].games)
        numbers = itertools.count()
        return [Played.joined([results.pop(next(numbers)) for _ in parts]) for parts in cuts]
