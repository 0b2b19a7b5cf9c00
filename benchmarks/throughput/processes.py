"""The time from a new process to its first step."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping

from .ours import Table

_GAMES = 1024
# A process stops dead after its step, so that tidying up is not timed.
_OURS = """
import os
from meadowgym import envs
batch = envs.batch({name!r}, {games}, **{options!r})
batch.step(batch.random_actions())
os._exit(0)
"""
PGX = f"""
import os, jax, pgx
env = pgx.make("connect_four")
@jax.jit
def first_step():
    key = jax.random.PRNGKey(0)
    states = jax.vmap(env.init)(jax.random.split(key, {_GAMES}))
    actions = jax.random.categorical(key, jax.numpy.log(states.legal_action_mask))
    return jax.vmap(env.step)(states, actions)
jax.block_until_ready(first_step())
os._exit(0)
"""
ON_CPU = {"JAX_PLATFORMS": "cpu"}


def ours(table: Table) -> str:
    return _OURS.format(name=table.name, games=_GAMES, options=table.options)


def jax_cache(folder: str) -> dict[str, str]:
    """The variables that turn on JAX's disk cache for every function."""
    return {"JAX_COMPILATION_CACHE_DIR": folder, "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}


def seconds_to_run(code: str, variables: Mapping[str, str]) -> float:
    start = time.perf_counter()
    # -P keeps the working folder off the path, where a user's own files could shadow a package.
    command = [sys.executable, "-P", "-c", code]
    ended = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True)
    if ended.returncode != 0:
        last_line = ended.stderr.strip().rpartition("\n")[2]
        raise ChildProcessError(f"a timed process failed with status {ended.returncode}: {last_line}")
    return time.perf_counter() - start
