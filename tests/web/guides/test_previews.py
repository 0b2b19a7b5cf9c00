"""A preview says what the turn will do."""

import functools
import random
from collections import Counter

import pytest
from meadow_table import Table
from promises import PAIRINGS, PROMISES, hold, previews

from meadowgym.web.guides import GUIDE

GAMES = [
    *(("sour_solo", seed, options) for seed, options in enumerate(PAIRINGS)),
    ("sour_solo", 0, {"confectioner": "jack", "sour": "nina", "sour_set": 2, "harvesters": 13}),
    ("dreadful_meadows", 0, {"confectioners": ("nina", "luna", "leaf"), "harvesters": 4}),
]


@functools.cache
def promises_of(name, seed, **options):
    rng, made = random.Random(seed), Counter()
    for position, choice in previews(name, seed, **options):
        made.update(hold(position, choice.move, choice.detail, rng))
    return made


@pytest.mark.parametrize(("name", "seed", "options"), GAMES, ids=lambda value: str(value).replace("'", ""))
def test_every_promise_is_kept_and_every_ability_is_named(name, seed, options):
    assert promises_of(name, seed, **options).total() > 100


def preview(table, move):
    choice = next(
        each for each in GUIDE.of(table.states.game).prompt(table.states).choices if each.move == move
    )
    return choice.detail, hold(table.states, move, choice.detail, random.Random(0))


SITE = """
    .  5* .  .
    T* 1  1* 1*
    .  1* .  .
"""


@pytest.mark.parametrize(
    ("picture", "settings", "move", "said", "unsaid"),
    [
        (
            "T* 1S 2S 3S",
            {"confectioner": "nina", "bag": ["pumpkin"]},
            "buy 4",
            "no Sprite is in supply",
            "place",
        ),
        ("T* 1*", {"confectioner": "nina", "bag": ["gummy"]}, "buy 4", "no open card takes", "any 1 Candy"),
        (SITE, {"sour": "nina"}, "harvester 1,0", "extra turn for the Harvester", "the end"),
        (
            SITE,
            {"sour": "nina", "harvesters_left": 3, "sour_stacks": [4, 0, 0, 0, 0]},
            "harvester 1,0",
            "Sour Nina triggers the end",
            "extra",
        ),
        (SITE, {"sour": "nina", "harvesters_left": 2}, "harvester 1,0", "The game ends", "extra"),
        ("T* 1* 5S", {"sour": "leaf", "sour_leaf_penalty": 2}, "sprite 0,0", "costing 2 VP", "its VP"),
        ("T* 1*", {"sour": "jack", "harvesters_left": 1}, "sprite 1,0", "This ends the game.", "Sour"),
    ],
)
def test_cases_in_which_the_usual_words_would_be_false(picture, settings, move, said, unsaid):
    detail = preview(Table(picture, **settings), move)[0]
    assert said in detail and unsaid not in detail


def test_those_games_make_every_promise():
    made = {promise for name, seed, options in GAMES for promise in promises_of(name, seed, **options)}
    declined = preview(Table("T* 1* 4S").play("retrieve 2,0"), "skip")[1]  # no game of theirs has it
    assert set(PROMISES) - made <= set(declined)
