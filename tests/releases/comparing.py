"""Compare what a release gave with what today's code gives. Today's may hold more."""

import csv
import hashlib
import json
import math

import numpy as np


def plain(value):
    """The value as JSON would give it back."""
    return json.loads(json.dumps(value, default=lambda array: array.tolist()))


def losses(stored, today, place=""):
    """Each place where today's value lacks or changes something stored. A new key is no loss."""
    if isinstance(stored, dict) and isinstance(today, dict):
        for key, value in stored.items():
            if key in today:
                yield from losses(value, today[key], f"{place}/{key}")
            else:
                yield f"{place}/{key} is gone"
    elif isinstance(stored, list) and isinstance(today, list) and len(stored) == len(today):
        for index, pair in enumerate(zip(stored, today, strict=True)):
            yield from losses(*pair, f"{place}/{index}")
    elif isinstance(stored, float) and isinstance(today, float):
        if not math.isclose(stored, today, rel_tol=1e-5, abs_tol=1e-9):
            yield f"{place} was {stored}, and is {today}"
    elif stored != today:
        yield f"{place} was {stored!r:.200}, and is {today!r:.200}"


def demand_none(faults):
    faults = list(faults)
    assert not faults, "\n".join(faults)


def demand_kept(stored, today):
    demand_none(losses(stored, plain(today)))


def _key_paths(value, place=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{place}/{key}"
            yield from _key_paths(item, f"{place}/{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _key_paths(item, f"{place}/*")


def demand_keys(stored, today):
    """Today's value has every key at every depth, whatever the figures."""
    demand_none(f"{path} is gone" for path in sorted(set(_key_paths(stored)) - set(_key_paths(today))))


def demand_columns(stored, today):
    """Both are the text of a CSV file."""
    demand_keys(*(dict.fromkeys(next(csv.reader(text.splitlines()))) for text in (stored, today)))


class Digests:
    """A running hash for each name. Each key of a dict gets its own, so that a new key changes no other."""

    def __init__(self):
        self._hashes, self._notes = {}, 0

    def note(self, **values):
        self._notes += 1
        for name, value in values.items():
            self._add(name, value, (self._notes,))

    def _add(self, name, value, place):
        if isinstance(value, dict):
            for key, item in value.items():
                self._add(f"{name}.{key}", item, place)
        elif isinstance(value, np.ndarray) and value.dtype != object:
            self._hash(name, (place, value.dtype.name, value.shape), value.tobytes())
        elif isinstance(value, list | tuple | np.ndarray) and len(value):
            for index, item in enumerate(value):
                self._add(name, item, (*place, index))
        else:
            self._hash(name, (place, value.tolist() if isinstance(value, np.generic | np.ndarray) else value))

    def _hash(self, name, facts, data=b""):
        self._hashes.setdefault(name, hashlib.sha256()).update(json.dumps(facts).encode() + data)

    def result(self):
        return {name: running.hexdigest()[:10] for name, running in sorted(self._hashes.items())}
