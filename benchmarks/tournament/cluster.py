"""Play shards on Ray: on a cluster, or on a private Ray that talks to nothing but loopback."""

import contextlib
import logging
import os
import pickle
import secrets
import site
import socket
import tempfile
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray
from ray._private import ray_constants
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from ... import __version__
from ...envs.compiler.cache import cache_folder
from .matches import Match, Played, play

LOCAL = "local"
_RETRIES = 3  # for a shard whose worker dies
_STORE_BYTES = 128 * 2**20  # shards are small, and Ray would otherwise reserve a third of the memory
_CONNECT_SECONDS = 10
_HOME_VARIABLES = ("HOME", "USERPROFILE")


@contextlib.contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


@contextlib.contextmanager
def local_ray(cores: int) -> Iterator[str]:
    """Start a Ray on loopback, with no dashboard and no usage reports, and give its address."""
    with tempfile.TemporaryDirectory() as home:
        # Even with usage reports off, Ray asks the clouds' metadata servers where it runs, unless it finds
        # a cluster's configuration in its home folder. So it gets a home of its own.
        (Path(home) / "ray_bootstrap_config.yaml").write_text("{}")
        settings = dict.fromkeys(_HOME_VARIABLES, home) | {
            "PYTHONUSERBASE": site.getuserbase(),
            "MEADOWGYM_CACHE_DIR": str(cache_folder()),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32),
            # Otherwise it finds its address with a socket aimed at a public DNS server, and listens there.
            ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",
        }
        clusters, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False  # read at import
        try:
            with _environment(settings):
                AuthenticationTokenLoader.instance().reset_cache()  # it may hold an earlier Ray's token
                context: Any = ray.init(
                    address=LOCAL,
                    num_cpus=cores,
                    num_gpus=0,
                    resources={"TPU": 0},  # a TPU would be looked up at the metadata server too
                    object_store_memory=_STORE_BYTES,
                    include_dashboard=False,
                    logging_level=logging.ERROR,
                    log_to_driver=False,
                )
            yield context.address_info["address"]
        finally:
            ray.shutdown()
            AuthenticationTokenLoader.instance().reset_cache()
            ray_constants.ENABLE_RAY_CLUSTER = clusters


def _check_reachable(address: str) -> None:
    """Ray itself would retry a wrong address for minutes."""
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        host, port = place.hostname, place.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise ValueError(f"ray must be local, auto, HOST:PORT or ray://HOST:PORT, not {address!r:.60}")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"no Ray answers at {address}: {error}") from None


def _join(address: str) -> None:
    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (RuntimeError, ValueError) as error:  # another version of Ray or Python, or no ray[client]
        raise ConnectionError(f"cannot join the Ray at {address}: {' '.join(str(error).split())}") from None


@contextlib.contextmanager
def connected(address: str, cores: int) -> Iterator[None]:
    if ray.is_initialized():  # the caller's own, which is theirs to shut down
        yield
    elif address == LOCAL:
        with local_ray(cores):
            yield
    else:
        if address != "auto":
            _check_reachable(address)
        try:
            _join(address)
            yield
        finally:
            ray.shutdown()


def _play_on_worker(version: str, pickled: bytes, folder: str, home: Mapping[str, str]) -> Played:
    if version != __version__:  # Ray checks only its own and Python's
        raise ValueError(f"it has MeadowGym {__version__}, and this machine has {version}")
    shard: Match = pickle.loads(pickled)
    with contextlib.suppress(OSError):  # another machine need not have it, unless a spec names a file there
        os.chdir(folder)
    with _environment(home):
        return play(shard)


def on_ray(shards: Sequence[Match], address: str, cores: int) -> Generator[tuple[int, Played], None, None]:
    """Each shard's number and games, as they finish. A shard is played again if its worker dies."""
    home = {name: os.environ[name] for name in _HOME_VARIABLES if name in os.environ and address == LOCAL}
    with connected(address, cores):
        # If Ray may retry at all, it retries for ever a task that it has killed for memory.
        task: Any = ray.remote(num_cpus=1, max_retries=0)(_play_on_worker)

        def start(number: int) -> Any:
            return task.remote(__version__, pickle.dumps(shards[number]), str(Path.cwd()), home)

        numbers, failures = {start(number): number for number in range(len(shards))}, Counter[int]()
        try:
            while numbers:
                (ready,), _ = ray.wait(list(numbers))
                number = numbers.pop(ready)
                try:
                    yield number, ray.get(ready)
                except ray.exceptions.RayTaskError as error:
                    raise ValueError(
                        f"on a Ray worker: {type(error.cause).__name__}: {error.cause}"
                    ) from error
                except ray.exceptions.RayError as error:
                    failures[number] += 1
                    if failures[number] > _RETRIES:
                        raise OSError(
                            f"Ray could not finish a shard in {1 + _RETRIES} tries: {error}"
                        ) from error
                    numbers[start(number)] = number
        finally:
            for waiting in numbers:
                ray.cancel(waiting, force=True)
