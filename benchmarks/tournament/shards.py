"""Cut matches into shards, and keep finished shards on disk.

A shard is a match over a few deals. Its file is named by the game, the deals, and the code and weights that
played, so a folder can serve any number of runs and never hands one the games of another.
"""

import functools
import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ... import __version__, agents, envs
from ...agents.weights.archives import read_archive, write_archive
from ...envs.util.files import PathLike, check_writable
from .inputs import inputs_digest, refuse_unknown_code
from .matches import Match, Played
from .participants import Participant

FORMAT = 1
_SHARDS_A_MATCH = 8  # enough to keep a laptop's cores busy
_FEWEST_GAMES, _MOST_DEALS = 16, 512


def is_portable(match: Match) -> bool:
    """Whether the agents can be made again from their specs, in any thread or process."""
    return all(participant.spec is not None for participant in match.participants)


def cut(match: Match) -> list[Match]:
    """The shards of a match. They depend on the match alone, never on who runs them."""
    deals = len(match.lanes)
    size = max(-(-deals // _SHARDS_A_MATCH), _FEWEST_GAMES // len(match.seatings))
    size = min(match.shard_deals or size, _MOST_DEALS) if is_portable(match) else _MOST_DEALS
    return [match.part(slice(start, start + size)) for start in range(0, deals, size)]


@functools.cache
def _our_code() -> str:
    """A digest of the rules and the built-in agents, which may be edited while the version stays."""
    folders = [Path(package.__file__ or "").parent for package in (agents, envs)] + [Path(__file__).parent]
    texts = (path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(texts)).hexdigest()


def read_shard(path: Path) -> Played | None:
    """A saved shard, or None if it is missing or damaged and must be played again."""
    try:
        header, arrays = read_archive(path, "shard", FORMAT)
        return Played(reasons=np.array(header["reasons"], str), **arrays)
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return None


class Store:
    def __init__(self, folder: PathLike) -> None:
        check_writable(folder)
        self._folder = Path(folder)
        self._inputs: dict[Participant, str] = {}  # as they were when each was first seen

    def _identity(self, agent: Participant) -> list[object]:
        if agent not in self._inputs:
            for spec in filter(None, (agent.spec, *agent.loads)):
                refuse_unknown_code(spec)
            self._inputs[agent] = inputs_digest(agent.loads)
        return [agent.spec, agent.seed, agent.digest, self._inputs[agent]]

    def _path(self, shard: Match) -> Path:
        game, players = (shard.game.env_id, shard.game.options), list(map(self._identity, shard.participants))
        facts = [FORMAT, __version__, _our_code(), game, players, *shard.deal_facts]
        key = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]
        return self._folder / f"{key}.npz"

    def get(self, shard: Match) -> Played | None:
        return read_shard(self._path(shard))

    def put(self, shard: Match, played: Played) -> None:
        arrays = asdict(played)
        header = {"format": FORMAT, "reasons": arrays.pop("reasons").tolist()}
        write_archive(self._path(shard), header, arrays)
