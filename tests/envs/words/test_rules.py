"""The rules and the prompts are true to the options in play, and their version pins their words."""

import hashlib
import re

import pytest
from click.testing import CliRunner
from support import TABLES

from meadowgym import agents, envs
from meadowgym.cli import meadowgym
from meadowgym.envs.dreadful_meadows.public import KIND_OF, parse_cell, public_state
from meadowgym.envs.dreadful_meadows.state import CONFECTIONER_NAMES
from meadowgym.envs.registry import options_of
from meadowgym.envs.words.game import PROMPT_VERSION, TextGame
from meadowgym.envs.words.parts import WORDS
from meadowgym.envs.words.rules import rules_text

# For each option of any game: a value, and what the rules must then say.
SAID = {
    ("dandelions", "players"): (3, "the third's on 2"),
    ("dandelions", "track"): ([1, 1, 2, 1, 4], "garden 3 has spaces 2 to 3, garden 5 has space 4 and"),
    ("dandelions", "reward"): ("score", "your own score is what counts"),
    ("dreadful_meadows", "players"): (4, "There are 13 Harvesters."),
    ("dreadful_meadows", "confectioners"): (["leaf", "plain"], "Confectioners are Leaf and Plain"),
    ("dreadful_meadows", "reward"): ("score", "your own score is what counts"),
    ("sour_solo", "reward"): ("win", "More earn nothing more"),
    ("sour_solo", "confectioner"): ("igor", "Your Confectioner is Igor"),
    ("sour_solo", "sour"): ("plain", "Sour Plain has no ability"),
    ("sour_solo", "target"): (77, "You win with at least 77 VP"),
    ("sour_solo", "awards"): ([10, 20, 35], "Bronze with 10, Silver with 20 and Gold with 35"),
    ("sour_solo", "sour_nina_harvesters"): ("yours", "but none for a set"),
    ("sour_solo", "sour_leaf_penalty"): (2, "Each unfinished card costs you 2 VP"),
    ("sour_solo", "sour_set"): (3, "If she holds 3 Patches of one kind"),
    "cards": ("blank", "no card takes any Candy"),
    "max_rounds": (12, "not over after 12 rounds"),
    "harvesters": (5, "There are 5 Harvesters (a house rule)"),
}


@pytest.mark.parametrize(
    ("name", "option"), [(name, each.name) for name in envs.GAMES for each in options_of(name)]
)
def test_every_option_shows_in_the_rules(name, option):
    value, words = SAID.get((name, option)) or SAID[option]
    assert words in rules_text(envs.game(name, **{option: value}))
    assert words not in rules_text(envs.game(name))


def cards_in(text):
    cards = {}
    for number, vp, asks in re.findall(r"^- Card (\d+), (\d) VP: (.+)", text, re.MULTILINE):
        counts = {kind.lower(): int(count) for count, kind in re.findall(r"(\d+) (\w+)", asks)}
        cards[int(number)] = [int(vp), *(counts.get(kind, 0) for kind in KIND_OF)]
    return cards


def test_the_deck_is_the_one_in_play():
    game = envs.game("sour_solo", cards="random")
    deal = envs.Deal("train", 3)
    deck, opening = dict(enumerate(game.deck_of(deal), 1)), envs.States(game, [deal])
    assert cards_in(rules_text(envs.game("sour_solo", cards=game.deck_of(deal)))) == deck
    held = {card.number for card in public_state(opening).seats[0].cards}
    assert cards_in(rules_text(game, opening)) == {n: card for n, card in deck.items() if n not in held}
    assert cards_in(rules_text(game)) == {}


def test_a_deal_narrows_the_abilities_to_its_own():
    game = envs.game("sour_solo")
    for position in envs.States.lanes(game, 4, seed=0):
        outcome, (*_, whole, _) = position.outcome(), WORDS.of(game).rules(game, None)
        _, own, sour = WORDS.of(game).rules(game, position)[-2].points
        assert own.startswith(outcome["confectioners"][0].title())
        assert sour.startswith(f"Sour {outcome['sour'].title()}")
        assert {own, sour} < set(whole.points) and len(whole.points) == 1 + 2 * len(CONFECTIONER_NAMES)


def test_the_command_prints_them():
    result = CliRunner().invoke(meadowgym, ["rules", "dreadful_meadows", "--players", "3"])
    assert result.output == rules_text(envs.game("dreadful_meadows", players=3)) + "\n"


def test_a_move_names_the_pieces_that_it_changes():
    position, greedy, checked = (
        envs.States.lanes(envs.game("sour_solo"), 1, seed=1),
        agents.load("greedy"),
        set(),
    )
    while not position.done[0]:
        before = public_state(position).seats[0].patches
        for preview in WORDS.of("sour_solo").previews(position):
            verb, _, target = preview.move.partition(" ")
            after = public_state(preview.after).seats[0].patches
            if verb == "sprite":
                named = {
                    parse_cell(cell): KIND_OF[kind.lower()]
                    for cell, kind in re.findall(r"(\S+,\S+) (\w+)", preview.where)
                }
                had = {cell: patch.candy * (cell != parse_cell(target)) for cell, patch in before.items()}
                assert named == {cell: patch.kind for cell, patch in after.items() if patch.candy > had[cell]}
            for cell, price in re.findall(r"on (\S+) would cost \$(\d+)", preview.where):
                x, y = parse_cell(cell)
                assert int(price) == sum(
                    after[near].kind for near in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1))
                )
            checked |= {verb} if preview.where else set()
        position.step(greedy.act(envs.View(position)))
    assert checked == {"sprite", "place"}


def test_the_words_of_the_prompts_are_those_of_their_version():
    """Scores compare only under one prompt. If this fails, raise `PROMPT_VERSION`, and give its digest."""
    digest = hashlib.sha256()
    pairings = [("sour_solo", {"confectioner": name, "sour": name}) for name in CONFECTIONER_NAMES]
    for name, options in TABLES + pairings:
        short = {} if name == "dandelions" else {"max_rounds": 15}
        game = TextGame(envs.States.lanes(envs.game(name, **options, **short), 1, seed=0))
        digest.update((game.rules + game.objection("")).encode())
        while not game.done:
            game.play(int(game.position.random_actions()[0]))
            digest.update(game.prompt().encode())
    assert (PROMPT_VERSION, digest.hexdigest()[:16]) == (1, "4150d9464aaa8721")
