"""Nothing that Python does to an attribute makes a kernel write out of bounds."""

import operator
import pickle

import numpy as np
import pytest

from meadowgym import envs

SPOILERS = {
    "rebound": lambda owner, name: setattr(owner, name, getattr(owner, name)[:1].copy()),
    "resized": lambda owner, name: getattr(owner, name).resize(1, refcheck=False),
    "retyped": lambda owner, name: setattr(owner, name, getattr(owner, name).astype(np.float64)),
    "frozen": lambda owner, name: getattr(owner, name).setflags(write=False),
}


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize(
    "name", ["observations", "masks", "seats", "rewards", "scores", "terminated", "truncated"]
)
def test_a_spoilt_array_is_never_written(name, spoiler):
    reused, fresh = (envs.batch("dandelions", 4, copy=copy) for copy in (False, True))
    for batch in (reused, fresh):
        result = batch.step(batch.random_actions())
        SPOILERS[spoiler](batch if hasattr(batch, name) else result, name)
    with pytest.raises(ValueError, match=f"{name} must stay a writable"):
        reused.step(reused.random_actions())
    for batch in (reused, fresh):
        batch.step(batch.random_actions())
    assert (reused.observations == fresh.observations).all()


@pytest.mark.parametrize("name", envs.GAMES)
@pytest.mark.parametrize(
    "path",
    [
        *("batch.game", "states.game", "view.game", "view.clairvoyant", "layout.size", "layout.slices"),
        *(f"game.{name}" for name in ("name", "players", "num_actions", "layout", "template", "reward")),
    ],
)
def test_what_kernels_rely_on_cannot_be_rebound(name, path):
    batch = envs.batch(name, 2)
    owners = {"batch": batch, "states": batch.states(), "view": batch.view(), "game": batch.game}
    owner, attribute = path.split(".")
    with pytest.raises(AttributeError, match=f"{attribute} cannot be changed"):
        setattr(owners.get(owner, batch.game.layout), attribute, 7)


def test_a_games_template_cannot_be_edited_and_its_pickle_keeps_the_options_that_made_it():
    states = envs.batch("dandelions", 2, players=3).states()
    template = states.game.template
    for spoil in (
        lambda: operator.setitem(template, "players", 9),
        lambda: template.resize(0, refcheck=False),
    ):
        with pytest.raises(ValueError, match=r"read-only|does not own"):
            spoil()
    states.game.options["players"] = 2
    assert (pickle.loads(pickle.dumps(states)).observations == states.observations).all()
