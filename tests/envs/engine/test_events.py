import pytest
from support import every_table

from meadowgym import envs
from meadowgym.envs.engine.events import reported


@every_table
def test_a_move_that_is_reported_is_the_same_move(name, options):
    position = envs.States(envs.game(name, **options), [envs.Deal("train", 3)])
    while not position.done[0]:
        (action,), before = position.random_actions(), position._records.tobytes()
        after, events = reported(position, action)
        assert events and position._records.tobytes() == before
        position.step([action])
        assert after._records == position._records
    with pytest.raises(envs.IllegalMoveError, match="the game is over"):
        reported(position, action)


def test_an_illegal_action_is_refused():
    with pytest.raises(envs.IllegalMoveError, match="is not legal"):
        reported(envs.batch("dandelions", 1).states(), 1)  # no die is there to Gust
