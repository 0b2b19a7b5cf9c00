"""Counter-based chance: every random number is a hash of a key and a counter.

Nothing keeps a generator, so no draw depends on batch size, threads or any earlier draw.
"""

from typing import Any

import numpy as np

from ..compiler.bits import shift_down
from ..compiler.jit import inline, rule

# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inline
def derive(key: int, counter: int) -> int:
    """Number `counter` of the stream `key`: 64 random bits, which also serve as a new key."""
    z = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * _GAMMA
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return int(np.int64(z ^ (z >> np.uint64(31))))


@inline
def below(bits: int, limit: int) -> int:
    """A number in [0, limit) from random bits. For limits under 1,024 the bias is below 2**-42."""
    return int(shift_down(shift_down(bits, 12) * limit, 52))


@inline
def uniform(bits: int) -> float:
    """A number in [0, 1) from random bits."""
    return float(shift_down(bits, 11)) * 2.0**-53


@rule
def shuffle(items: Any, start: int, stop: int, key: int) -> None:
    """Fisher-Yates on `items[start:stop]`."""
    for last in range(stop - 1, start, -1):
        other = start + below(derive(key, last), last - start + 1)
        items[last], items[other] = items[other], items[last]
