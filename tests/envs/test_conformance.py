"""Whole games from an independent implementation of the same rules."""

import pytest
from support import conformance_games

from meadowgym import envs
from meadowgym.envs.records.format import trace


@pytest.mark.parametrize("name", envs.GAMES)
def test_every_game_matches_move_list_for_move_list(name):
    games = conformance_games(name)
    assert len(games) > 100
    for line, record in enumerate(games, 1):
        assert trace(record) == record["expect"], f"{name}, line {line}"
