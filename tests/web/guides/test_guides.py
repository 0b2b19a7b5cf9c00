"""What the page is told about each move is what the engine then does."""

import itertools
import re

import pytest
from meadow_table import Table
from support import conformance_games

from meadowgym import agents, envs
from meadowgym.envs.drawing.parts import NARRATION, PICTURE
from meadowgym.envs.dreadful_meadows.public import parse_cell, public_state
from meadowgym.envs.dreadful_meadows.state import VERB_NAMES
from meadowgym.envs.engine.events import reported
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
    assert all({*arrow.sources, arrow.target} <= drawn for each in prompt.choices for arrow in each.arrows)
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
            owed = [
                parse_cell(each.split()[1]) for each in after.legal_moves() if each.startswith("withhold")
            ]
            kept = new.seats[seat].money - min(
                (new.seats[seat].patches[cell].kind for cell in owed), default=0
            )
            assert int(badge.replace("$", "")) == kept - old.seats[seat].money
        elif verb == "place":
            points = [position.outcome()["points"][seat]["clusters"] for position in (before, after)]
            assert int("0" + re.sub(r"\D", "", badge)) == points[1] - points[0]
        elif verb == "card":
            assert ("VP" in badge) == (len(new.seats[seat].finished) > len(old.seats[seat].finished))
    assert verbs >= set(VERB_NAMES) - {"skip", "withhold"}
    assert ("withhold" in verbs) == (name == "sour_solo")


def prompts(name, games=3, **options):
    """Each position of a few games of `greedy`, with what is asked there."""
    agent = agents.load("greedy")
    for seed in range(games):
        position = envs.States.lanes(envs.game(name, **options), 1, seed)
        while not position.done[0]:
            if public_state(position).phase == "turn":
                yield position, GUIDE.of(name).prompt(position)
            position.step(agent.act(envs.View(position)))


def tab(prompt, verb):
    return next(
        (f"{group.detail} {group.legend}".strip() for group in prompt.groups if group.name == verb), ""
    )


@pytest.mark.parametrize(
    ("sour", "verb", "said", "unsaid"),
    [
        ("jack", "buy", "only one", "add more"),
        ("igor", "sprite", "Sour Igor", "any that you discard."),
        ("luna", "retrieve", "the first gives no Bonus", "for its Patch's Bonus"),
    ],
)
def test_the_tabs_fit_the_sour_opponents_rule(sour, verb, said, unsaid):
    for side, present, absent in ((sour, said, unsaid), ("plain", unsaid, said)):
        asked = prompts("sour_solo", 1, confectioner="plain", sour=side, max_rounds=8)
        words = " ".join(tab(prompt, verb) for position, prompt in asked if not public_state(position).acted)
        assert present in words and absent not in words


def test_sour_leafs_ban_is_given_as_the_reason_that_tree_candy_fills_no_card():
    table = Table("T* 1", sour="leaf", recipe=[1, 0, 0, 0, 0])
    assert "Sour Leaf allows no Tree Candy" in tab(GUIDE.of("sour_solo").prompt(table.states), "feed")


def test_each_float_is_told():
    seats = [{"pawn": seat, "hand": [1] * 11} for seat in range(3)]
    position, guide = (
        envs.States.from_positions([{"game": "dandelions", "seats": seats}]),
        GUIDE.of("dandelions"),
    )
    after, events = reported(position, position.parse_move("1"))
    (steps,) = guide.errands(position, "1", events, "ABC")
    assert sum("Float" in step.text for step in steps) == 2 and after.position()["seats"][0]["pawn"] == 3
    assert "Float past 2 pawns" in guide.prompt(position).choices[0].detail
    assert "floated on twice" in NARRATION.of("dandelions").tell(position, events, after, "ABC")[0].text


def test_the_harvester_tab_says_when_none_is_left():
    position = envs.States.lanes(envs.game("dreadful_meadows"), 1, 0)
    assert "neighbours" in tab(GUIDE.of(position.game).prompt(position), "harvester")
    position._records["harvesters_left"] = 0
    assert tab(GUIDE.of(position.game).prompt(position), "harvester").startswith("No Harvester is left.")
