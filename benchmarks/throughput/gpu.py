"""The parts of the benchmark that run on a GPU, with the peers on the same card."""

import functools

from ... import envs
from . import peers, selfplay
from .ours import STEPS, TABLES, Table, game_length, random_steps, sizes
from .sections import Section
from .timing import Effort, Figure, Workload, at_best_size, contest, timed

BATCH_SIZES = (16_384, 65_536, 262_144)
LEARNER_SIZES = (2048, 16_384, 65_536)  # games
_MOST_STATE_BYTES = 1 << 30  # in a batch, so that an ordinary card holds all that are tried at once
_NEEDS = ("Pgx", "JAX for CUDA")


def _batch(table: Table, games: int, device: str) -> Workload:
    batch = envs.batch(table.game(), games, copy=False, device=device)
    steps = game_length(batch.game)

    def play() -> int:
        played = random_steps(batch, steps)
        batch.wait()  # or only the queueing would be timed
        return played

    return Workload(table.title, STEPS, timed(play), {"batch": games, **sizes(batch.game)})


def _best_batch(table: Table, device: str, effort: Effort) -> Workload:
    fitting = [games for games in BATCH_SIZES if games * table.game().template.itemsize <= _MOST_STATE_BYTES]
    return at_best_size(lambda games: _batch(table, games, device), fitting, effort)


def _has_peer() -> bool:
    return all(map(peers.installed, _NEEDS))


def _batched(device: str, effort: Effort) -> list[Figure]:
    peer = None
    if _has_peer():
        peer = at_best_size(lambda games: peers.pgx_batched(games, device), BATCH_SIZES, effort)
    return contest(peer, [_best_batch(table, device, effort) for table in TABLES], effort)


def _selfplay(device: str, effort: Effort) -> list[Figure]:
    """A lap of ours ends by reading its metrics, which waits for the GPU."""
    peer = None
    if _has_peer():
        peer = at_best_size(lambda games: selfplay.jax_ppo(games, device), LEARNER_SIZES, effort)
    alike = at_best_size(lambda games: selfplay.like_for_like(games, device), LEARNER_SIZES, effort)
    return contest(
        peer, [alike, *(selfplay.ours(table, table.title, {}, device) for table in TABLES)], effort
    )


def gpu_sections(device: str) -> dict[str, Section]:
    """`device` is `cuda:N`."""
    return {
        "batched": Section("Batched steps, on the GPU", functools.partial(_batched, device), _NEEDS),
        "selfplay": Section(
            "Self-play PPO on the GPU, moves learned from",
            functools.partial(_selfplay, device),
            _NEEDS,
            False,
        ),
    }
