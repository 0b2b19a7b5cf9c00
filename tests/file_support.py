"""What the tests of files and their formats share."""

import contextlib
import functools
import json
import signal

import pytest

from meadowgym import envs


def random_game(game, deal, moves=None):
    """The actions of a seeded random game, whole or cut short, and its last position."""
    states, actions = envs.States(game, [deal]), []
    while not states.done[0] and len(actions) != moves:
        actions.append(int(states.random_actions()[0]))
        states.step(actions[-1:])
    return actions, states


@functools.cache
def _record_text(name, seed, moves):
    game, deal = envs.game(name), envs.Deal("train", seed)
    return json.dumps(envs.make_record(game, deal, random_game(game, deal, moves)[0]))


def sample_record(name="dandelions", seed=0, moves=None):
    """A new copy each time, so a test may spoil it."""
    return json.loads(_record_text(name, seed, moves))


def without(record, *keys):
    return {key: value for key, value in record.items() if key not in keys}


@contextlib.contextmanager
def disk_full_after(size):
    """No file of this process can grow past `size` bytes. Writes stop part of the way, as on a full disk."""
    resource = pytest.importorskip("resource")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
