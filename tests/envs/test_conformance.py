"""Whole games from an independent implementation of the same rules."""

import json

import numpy as np
import pytest
from support import conformance_games

from meadowgym import envs
from meadowgym.envs.records.format import trace
from meadowgym.envs.testing.invariants import check_invariants


@pytest.mark.parametrize("name", envs.GAMES)
def test_every_game_matches_move_list_for_move_list(name):
    games = conformance_games(name)
    assert len(games) > 100
    for line, record in enumerate(games, 1):
        assert trace(record) == record["expect"], f"{name}, line {line}"


@pytest.mark.parametrize("name", envs.GAMES)
def test_every_position_survives_being_written_and_read(name):
    for line, record in enumerate(conformance_games(name), 1):
        played = list(envs.replay(record))
        written = [states.position() for states in played]
        read = envs.States.from_positions(json.loads(json.dumps(written)), seed=line, threads=1)
        assert list(map(read.position, range(len(read)))) == written, f"{name}, line {line}"
        original = played[0]._like(np.concatenate([states._records for states in played]))
        for field in ("masks", "scores", "seats", "winners", "observations"):
            assert np.array_equal(getattr(read, field), getattr(original, field)), f"{name}, line {line}"
        check_invariants(read)
