"""What the page is told about each move is what the engine then does."""

import itertools
import re

import pytest
from support import conformance_games

from meadowgym import envs
from meadowgym.envs.drawing.parts import PICTURE
from meadowgym.envs.dreadful_meadows.public import public_state
from meadowgym.envs.dreadful_meadows.state import VERB_NAMES
from meadowgym.web.guides import GUIDE

SAMPLES = 6  # of each kind of move


def sampled_moves(name, kind_of, games=40):
    """Positions around a few moves of every kind, spread through the conformance games."""
    records, seen = conformance_games(name), {}
    for record in records[:: len(records) // games]:
        kinds = {kind_of(move): number for number, move in enumerate(record["moves"][:250])}
        wanted = {number for kind, number in kinds.items() if seen.setdefault(kind, 0) < SAMPLES}
        positions = itertools.islice(itertools.pairwise(envs.replay(record)), max(wanted, default=-1) + 1)
        for number, (before, after) in enumerate(positions):
            if number in wanted:
                seen[kind_of(record["moves"][number])] += 1
                yield before, record["moves"][number], after


def offered(position, move):
    """The move's choice, once it is clear that every legal move can be clicked."""
    prompt, seat = GUIDE.of(position.game.name).prompt(position), int(position.seats[0])
    panels = PICTURE.of(position.game).panels(position, ["A"] * position.game.players, seat)
    drawn = {spot for panel in panels for spot in panel.spots}
    assert [choice.move for choice in prompt.choices] == list(position.legal_moves())
    assert all({*choice.spots, *choice.preview} <= drawn for choice in prompt.choices)
    return next(choice for choice in prompt.choices if choice.move == move)


def test_a_die_shows_the_points_that_it_gains():
    for before, move, after in sampled_moves("dandelions", lambda move: move[1:]):
        gain = (after.scores - before.scores)[0, before.seats[0]]
        assert offered(before, move).spots[f"die {before.seats[0]} {move[0]}"] == f"{gain:+}"


@pytest.mark.parametrize("name", ["dreadful_meadows", "sour_solo"])
def test_prices_and_yields_are_what_the_move_then_costs_and_gives(name):
    verbs = set()
    for before, move, after in sampled_moves(name, lambda move: move.split()[0]):
        choice, old, new, seat = (
            offered(before, move),
            public_state(before),
            public_state(after),
            before.seats[0],
        )
        verbs.add(verb := move.split()[0])
        badge = "".join(choice.spots.values())
        if verb in ("buy", "harvester"):
            assert choice.label.endswith(f"${new.owed - old.owed}")
        elif verb == "sprite":
            assert int(badge.replace("$", "")) == new.seats[seat].money - old.seats[seat].money
        elif verb == "place":
            points = [position.outcome()["points"][seat]["clusters"] for position in (before, after)]
            assert int("0" + re.sub(r"\D", "", badge)) == points[1] - points[0]
        elif verb == "card":
            assert ("VP" in badge) == (len(new.seats[seat].finished) > len(old.seats[seat].finished))
    assert verbs >= set(VERB_NAMES) - {"skip", "withhold"}
    assert ("withhold" in verbs) == (name == "sour_solo")
