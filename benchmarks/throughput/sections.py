"""Each part of the benchmark: what it measures, and against whom."""

import dataclasses
import functools
import tempfile
from collections.abc import Callable
from typing import NamedTuple

from ...envs.engine.threads import available_cores
from . import network_search, ours, peers, processes, prompts, scaling
from .ours import DANDELIONS, MEADOWS, SOUR_SOLO, TABLES, Table
from .timing import Effort, Figure, Workload, against, at_best_size, contest

SECONDS, PERCENT = "s", "%"
_SLOW_ROUNDS = 9  # where a sample takes seconds
_SKILLED_AGENT = "value"
_LARGE_BATCH = 16_384


def _slow(effort: Effort) -> Effort:
    return effort._replace(rounds=min(effort.rounds, _SLOW_ROUNDS))


def _best_batch(table: Table, effort: Effort, threads: int, mode: str = "") -> Workload:
    return at_best_size(
        functools.partial(ours.batched, table, threads=threads, mode=mode), table.batch_sizes, effort
    )


def _batched(effort: Effort) -> list[Figure]:
    cores = available_cores()
    peer = at_best_size(peers.pgx_batched, peers.PGX_BATCH_SIZES, effort) if peers.installed("Pgx") else None
    batches = [_best_batch(table, effort, cores, mode) for mode in ours.MODES for table in TABLES]
    games = batches[TABLES.index(SOUR_SOLO)].details["batch"]
    batches.insert(len(TABLES), ours.skilled(SOUR_SOLO, _SKILLED_AGENT, games, threads=cores))
    return contest(peer, batches, effort)


def _large_batch(effort: Effort) -> list[Figure]:
    figures = []
    for mode in ("", ours.IN_PLACE):
        make = scaling.at_every_stage(MEADOWS, available_cores(), mode)
        best = at_best_size(make, MEADOWS.batch_sizes, effort)
        large = make(min(_LARGE_BATCH, effort.most_games))
        figures += contest(best, [dataclasses.replace(large, name=f"{large.name}, a large batch")], effort)
    return figures


def _threads(effort: Effort) -> list[Figure]:
    figures = []
    for table in TABLES:
        two = _best_batch(table, effort, threads=2)
        one = ours.batched(table, two.details["batch"], threads=1)
        one = dataclasses.replace(one, name=f"{table.title}, 1 thread")
        figures += contest(one, [dataclasses.replace(two, name=f"{table.title}, 2 threads")], effort)
    return figures


def _playouts(effort: Effort) -> list[Figure]:
    peer = peers.open_spiel_rollouts() if peers.installed("OpenSpiel") else None
    return contest(peer, [ours.playouts(table) for table in TABLES], effort)


def _search(effort: Effort) -> list[Figure]:
    peer = peers.open_spiel_search() if peers.installed("OpenSpiel") else None
    return contest(peer, [ours.search(DANDELIONS)], effort)


def _network_search(effort: Effort) -> list[Figure]:
    if not peers.installed("torch"):
        return []
    peer = network_search.mctx_connect_four() if peers.installed("Pgx") and peers.installed("mctx") else None
    return contest(peer, [network_search.ours(DANDELIONS)], _slow(effort))


def _aec(effort: Effort) -> list[Figure]:
    peer = peers.pettingzoo_aec() if peers.installed("PettingZoo classic") else None
    return contest(peer, [ours.aec(table) for table in TABLES], effort)


def _ppo(effort: Effort) -> list[Figure]:
    if not peers.installed("MaskablePPO"):
        return []
    from . import learning

    shares: dict[str, list[float]] = {table.title: [] for table in TABLES}
    workloads = [learning.free(DANDELIONS), *(learning.ours(table, shares[table.title]) for table in TABLES)]
    peer = None
    if peers.installed("PettingZoo classic"):
        peer = learning.pettingzoo(opponent=False)
        workloads.insert(0, learning.pettingzoo(opponent=True))
    figures = contest(peer, workloads, _slow(effort))
    # The first lap only warms up.
    return figures + [
        Figure(f"{title}, the env's share", PERCENT, laps[1:]) for title, laps in shares.items()
    ]


def _selfplay(effort: Effort) -> list[Figure]:
    from . import selfplay

    peer = selfplay.jax_ppo() if peers.installed("Pgx") else None
    workloads = [selfplay.like_for_like(), *(selfplay.ours(table, table.title, {}) for table in TABLES)]
    return contest(peer, workloads, _slow(effort))


def _startup(effort: Effort) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        runs: dict[str, tuple[str, dict[str, str]]] = {}
        if with_peer := peers.installed("Pgx"):
            runs["Pgx connect four"] = processes.PGX, processes.ON_CPU
            runs["Pgx with JAX's disk cache"] = processes.PGX, processes.ON_CPU | processes.jax_cache(folder)
        runs |= {table.title: (processes.ours(table), {}) for table in TABLES}
        figures = [Figure(name, SECONDS, []) for name in runs]
        for _ in range(1 + _slow(effort).rounds):
            for figure in figures:
                figure.samples.append(processes.seconds_to_run(*runs[figure.name]))
    for figure in figures:
        del figure.samples[0]  # it filled the caches
    return against(figures[0], figures[1:]) if with_peer else figures


def first_compile(table: Table) -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        seconds = processes.seconds_to_run(processes.ours(table), {"MEADOWGYM_CACHE_DIR": folder})
    return Figure(table.title, SECONDS, [seconds])


def _compile(effort: Effort) -> list[Figure]:
    return [first_compile(table) for table in TABLES]


def _scaling(effort: Effort) -> list[Figure]:
    return [figure for table in TABLES for figure in scaling.by_batch_size(table, available_cores(), effort)]


def _prompts(effort: Effort) -> list[Figure]:
    return [figure for table in TABLES for figure in prompts.building(table, effort)]


class Section(NamedTuple):
    title: str
    measure: Callable[[Effort], list[Figure]]
    needs: tuple[str, ...] = ()  # from the `bench` extra
    quick: bool = True  # whether a quick run includes it unasked


SECTIONS = {
    "batched": Section("Batched steps, on every core", _batched, ("Pgx",)),
    "playouts": Section("Random playouts, without observations", _playouts, ("OpenSpiel",)),
    "search": Section("Tree search from the opening", _search, ("OpenSpiel",)),
    "network_search": Section(
        "Gumbel search with a network", _network_search, ("torch", "Pgx", "mctx"), quick=False
    ),
    "aec": Section("PettingZoo's AEC loop", _aec, ("PettingZoo classic",)),
    "ppo": Section("MaskablePPO, end to end", _ppo, ("MaskablePPO", "PettingZoo classic"), quick=False),
    "selfplay": Section("Self-play PPO, moves learned from", _selfplay, ("Pgx",), quick=False),
    "prompts": Section("Building a prompt", _prompts, quick=False),
    "startup": Section("New process to first step, cache warm", _startup, ("Pgx",), quick=False),
    "compile": Section("New process to first step, cache empty", _compile, quick=False),
    "threads": Section("Two threads against one", _threads, quick=False),
    "large_batch": Section("A large batch against the best size", _large_batch, quick=False),
    "scaling": Section("Batch sizes", _scaling, quick=False),
}
