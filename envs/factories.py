"""Start games by name."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

import numpy as np

from . import registry
from .engine.batch import Batch
from .engine.deals import Deal, first_episodes
from .engine.game import Game
from .engine.states import States, check_room_to_step
from .positions.format import starts_from
from .records.recorder import Recorder
from .util.checks import games_on_gpu
from .util.extras import require

if TYPE_CHECKING:
    from .gpu.batch import GpuBatch
    from .gpu.device import Gpu

_Games: TypeAlias = int | Iterable[Deal] | Iterable[Mapping[str, Any]]


def gpu_named(device: object) -> "Gpu":
    """This imports torch, which nothing else in `envs` needs."""
    require("train", "torch")
    from .gpu.device import open_gpu

    return open_gpu(str(device))


@overload
def batch(game: str | Game, games: _Games, /, *, device: Literal["cpu"] = ..., **options: Any) -> Batch: ...
@overload
def batch(game: str | Game, games: _Games, /, *, device: object, **options: Any) -> Any: ...
def batch(
    game: str | Game,
    games: _Games,
    /,
    *,
    seed: int = 0,
    split: str = "train",
    autoreset: bool = True,
    copy: bool = True,
    in_place: bool = False,
    threads: int | None = None,
    record: str | os.PathLike[str] | None = None,
    device: object = "cpu",
    **options: Any,
) -> "Batch | GpuBatch":
    """Start many games that step together.

    Args:
        game: A game's name, or a game from `envs.game`.
        games: The number of games, from 1 to 4,194,304. A list of deals or of positions gives one game for
            each. A row that starts at a position returns to that position for each later game, with new
            draws.
        seed: A non-negative integer. Row i plays `Deal(split, seed, lane=i)` and then that lane's later
            episodes. A seed of `2**63` or more is hashed.
        split: `"train"`, `"validation"` or `"test"`.
        autoreset: If True, a step starts the next game in each row whose game ends. If False, a finished game
            ignores its actions until `restart`.
        copy: If True, each step returns new arrays. If False, each step overwrites the previous step's
            arrays, which is faster.
        in_place: If True, a step writes only what has changed in each observation, and `observations` and
            `seats` are read-only. It needs `copy=False`.
        threads: The most threads to use, from 1 to 1,024. None means every core.
        record: The path of a file to which each finished game's record is appended, or None.
        device: `"cpu"`, `"cuda"`, `"cuda:N"` or a `torch.device`. On a GPU, torch tensors replace the arrays.
        **options: The game's options, as in `envs.game`.

    Returns:
        A batch, with every game at its first move.

    Raises:
        ValueError: An argument is invalid, a position is impossible or finished, the batch does not fit in
            memory, or the GPU cannot be used.
        OSError: The `record` file cannot be written.
        ImportError: `device` is a GPU, and torch is not installed.

    Warns:
        UserWarning: `seed` or `split` is given with a list of deals. Each deal has its own.
    """
    gpu = gpu_named(device) if games_on_gpu(device) else None
    if isinstance(games, Mapping):
        raise ValueError("games must be a number or a list: for one position, give [position]")
    starts = None
    if not isinstance(games, Iterable) or isinstance(games, str):
        states = States.lanes(registry.game(game, **options), games, seed, split, threads)
    elif (listed := list[Any](games)) and isinstance(listed[0], Mapping):
        starts = starts_from(listed, game, **options)
        check_room_to_step(starts.game, len(starts))
        states = starts._dealt(first_episodes(split, seed, len(starts)), threads)
    else:
        rules = registry.game(game, **options)
        if (seed, split) != (0, "train"):
            warnings.warn(
                "seed and split have no effect on a list of deals, which name their own", stacklevel=2
            )
        check_room_to_step(rules, len(listed))
        states = States(rules, listed, threads)
    recorder = None if record is None else Recorder(record, len(states))
    if recorder and starts is not None:
        recorder.begin_at(np.arange(len(starts)), starts)
    arguments = states, bool(autoreset), bool(copy), recorder, bool(in_place), starts
    if gpu is None:
        return Batch(*arguments)
    from .gpu.batch import GpuBatch

    return GpuBatch(gpu, *arguments)
