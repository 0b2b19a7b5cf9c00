"""Cut matches into pieces, and keep finished pieces on disk.

A piece is a match over a few deals. Its file is named by all that its games depend on, so a folder can
serve any number of runs and never hands one the games of another.
"""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from ... import __version__
from ...agents.weights.archives import read_archive, write_archive
from ...envs.util.files import PathLike, check_writable
from .matches import Match, Played

FORMAT = 1
_PIECES_A_MATCH = 8  # enough to keep a laptop's cores busy
_FEWEST_GAMES, _MOST_DEALS = 16, 512


def is_portable(match: Match) -> bool:
    """Whether the agents can be made again from their specs, in any thread or process."""
    return all(isinstance(participant.source, str) for participant in match.participants)


def cut(match: Match) -> list[Match]:
    """The pieces of a match. They depend on the match alone, never on who runs them."""
    deals = len(match.lanes)
    size = max(-(-deals // _PIECES_A_MATCH), _FEWEST_GAMES // len(match.seatings))
    size = min(match.piece_deals or size, _MOST_DEALS) if is_portable(match) else _MOST_DEALS
    return [replace(match, lanes=match.lanes[start : start + size]) for start in range(0, deals, size)]


def key(piece: Match) -> str:
    agents = [
        (participant.source, participant.seed, participant.digest) for participant in piece.participants
    ]
    game = piece.game.env_id, piece.game.options
    facts = [FORMAT, __version__, game, agents, piece.split, piece.seed, list(piece.lanes)]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


def write_piece(path: Path, played: Played) -> None:
    arrays = asdict(played)
    write_archive(path, {"format": FORMAT, "reasons": arrays.pop("reasons").tolist()}, arrays)


def read_piece(path: Path) -> Played | None:
    """A saved piece, or None if it is missing or damaged and must be played again."""
    try:
        header, arrays = read_archive(path, "piece", FORMAT)
        return Played(reasons=np.array(header["reasons"], str), **arrays)
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return None


class Store:
    def __init__(self, folder: PathLike) -> None:
        check_writable(folder)
        self._folder = Path(folder)

    def _path(self, piece: Match) -> Path:
        return self._folder / f"{key(piece)}.npz"

    def get(self, piece: Match) -> Played | None:
        return read_piece(self._path(piece))

    def put(self, piece: Match, played: Played) -> None:
        write_piece(self._path(piece), played)
