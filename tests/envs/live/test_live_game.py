import copy
import json
import pickle
from collections import Counter

import numpy as np
import pytest
from support import conformance_games, every_table

from meadowgym import envs
from meadowgym.envs.engine.events import reported
from meadowgym.envs.records.format import record_game, trace

SET_UP = ["1", "13", "25", "gummy", "gummy", "phantom", "treacle"]


def solo(*entries, sour="leaf"):
    live = envs.LiveGame("sour_solo", confectioner="igor", sour=sour, cards="blank")
    for entry in entries:
        (live.reveal if live.chance else live.play)(entry)
    return live


def go_on(live, entries, seed=0):
    """Random answers and moves."""
    rng = np.random.default_rng(seed)
    while entries > 0 and not live.done:
        if chance := live.chance:
            assert sum(chance.outcomes.values()) == pytest.approx(1) and min(chance.outcomes.values()) > 0
            live.reveal(rng.choice(list(chance.outcomes), p=list(chance.outcomes.values())))
        else:
            live.play(live.view().random_actions(seed)[0])
        entries -= 1
    return live


def fed(record):
    """The trace of a record whose draws are told one at a time."""
    live, legal, seats = envs.LiveGame(game := record_game(record)), [], []
    dealt = [sorted(hand, key=lambda card: game.deck[card - 1][0]) for hand in record.get("hands", [])]
    draws = {
        "card": (card for cards in (*dealt, record.get("deck")) for card in cards),
        "patch": iter(record.get("bag", [])),
        "die": (pips for roll in record.get("rolls", []) for pips in roll),
    }
    for move in [*record["moves"], None]:
        while live.chance:
            live.reveal(next(draws[live.chance.kind]))
        if move:
            legal.append(sorted(live.view().legal_moves()))
            seats.append(int(live.view().seats[0]))
            live.play(move)
    outcome = live.position.outcome()
    return {"legal": legal, "seats": seats, "scores": outcome["scores"], "winners": outcome["winners"]}


@pytest.mark.parametrize("name", envs.GAMES)
def test_conformance_games_give_the_same_legal_moves_and_scores(name):
    for record in conformance_games(name)[::12]:
        assert fed(record) == record["expect"]


@every_table
def test_a_whole_game_replays_from_its_record(name, options):
    live = go_on(envs.LiveGame(name, **options), 10_000)
    record = json.loads(json.dumps(live.record(agents=["a"] * live.game.players)))
    assert live.done and live.chance is None and trace(record)["scores"] == record["result"]["scores"]
    for ours, replayed in zip(live.positions, envs.replay(record), strict=True):
        assert np.array_equal(ours.observations, replayed.observations)
        assert envs.View(ours).keys(0) == envs.View(replayed).keys(0)
    assert envs.LiveGame.from_record(record).record() == record
    with pytest.raises(envs.IllegalMoveError, match="the game is over"):
        live.play(0)


def test_set_up_asks_for_roles_then_hands_then_the_market():
    live, asked = envs.LiveGame("dreadful_meadows", confectioners=[None, "jack", None]), []
    while chance := live.chance:
        asked.append((chance.kind, chance.seat, len(chance.outcomes)))
        live.reveal(next(iter(chance.outcomes)))
    hands = [("card", seat, 12 - seat) for seat in range(3) for _ in range(3)]
    assert asked == [("confectioner", 0, 4), ("confectioner", 2, 3), *hands, *[("patch", None, 5)] * 4]
    assert live.record()["confectioners"] == ["nina", "jack", "igor"]
    live = envs.LiveGame("sour_solo", confectioner="plain")
    assert live.chance.kind == "sour" and live.chance.outcomes["leaf"] == 0.2 and live.position is None


def test_dice_come_one_at_a_time_in_seat_order():
    live, seats = envs.LiveGame("dandelions", track=[1] * 5), []
    while live.chance:
        seats.append(live.chance.seat)
        live.reveal(5)
    assert seats == [0] * 11 + [1] * 11
    live.play("5")
    assert live.chance.text == "This is Seat 0's new roll, after a Puff. What does die 1 of 10 show?"
    for _ in range(10):
        live.reveal("2")
    assert live.record()["rolls"] == [[5] * 11, [5] * 11, [2] * 10]


def test_the_sour_opponents_card_decides_what_is_asked_next():
    live = solo(*SET_UP, "sprite 1,0")
    assert live.chance[:2] == ("card", None) and len(live.chance.outcomes) == 33
    live.reveal("14")
    assert live.chance.text.startswith("Sour Leaf takes the Market's leftmost Patch.")
    assert live.chance.outcomes["gummy"] == 9 / 34 and type(live.events[-1]).__name__ == "SourTook"
    assert live.moves == [] and live.record()["moves"] == []
    live.undo()
    live.reveal("2")
    assert "from the Bag" in live.chance.text
    live.reveal(" Tree ")
    assert live.moves == ["sprite 1,0"] and live.history[-3:] == ["sprite 1,0", "2", "tree"]
    opening = live.positions[0]
    assert reported(opening, opening.parse_move("sprite 1,0"))[1] == live.events


def test_the_odds_are_those_of_the_engines_own_draws():
    live = solo(*SET_UP, "sprite 1,0", "2")
    deals = envs.View(live.position).sample(0, 20_000)
    top = Counter(deals._records["bag"][:, 4].tolist())
    for kind, odds in enumerate(live.chance.outcomes.values(), 1):
        assert top[kind] / len(deals) == pytest.approx(odds, abs=0.012)


@pytest.mark.parametrize(
    ("entries", "answer", "reason"),
    [
        ([], "13", "that card is worth 6 VP"),
        ([], "37", "cards are numbered 1 to 36"),
        ([], None, "cards are numbered 1 to 36"),
        (SET_UP[:3], "toffee", "it must be one of gummy, phantom"),
        ([*SET_UP[:3], "tree", "tree", "tree"], "tree", "the Bag has none left"),
        (SET_UP, "gummy", "no question is open: a seat is to move"),
        ([*SET_UP, "sprite 1,0"], "25", "that card has already been drawn"),
    ],
)
def test_an_impossible_answer_is_refused_with_the_reason(entries, answer, reason):
    live = solo(*entries)
    chance = live.chance
    with pytest.raises(ValueError, match=reason):
        live.reveal(answer)
    assert (live.history, live.chance) == (entries, chance)


def test_other_mistakes_are_refused():
    for call, reason in [
        (lambda: envs.LiveGame("sour_solo", cards="random"), 'cannot be "random"'),
        (lambda: envs.LiveGame("dandelions").reveal(7), "a die shows 1 to 6"),
        (
            lambda: envs.LiveGame("dreadful_meadows", confectioners=["jack", None]).reveal("jack"),
            "another seat",
        ),
        (solo().undo, "nothing to take back"),
        (solo().record, "until its set-up is complete"),
        (solo(*SET_UP, "sprite 1,0").view, "a question is open"),
        (lambda: solo("1").play("end"), "a question is open"),
        (lambda: solo(*SET_UP).play("end"), "is not legal"),
        (lambda: solo(*SET_UP).play(-1), "is outside 0 to"),
        (lambda: solo(*SET_UP).record(moves=[]), "keeps these keys for itself"),
    ]:
        with pytest.raises(ValueError, match=reason):
            call()


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda live: pickle.loads(pickle.dumps(live))])
def test_a_copy_keeps_an_open_question_and_goes_its_own_way(clone):
    live = solo(*SET_UP, "sprite 1,0", "14")
    twin = clone(live)
    assert twin.chance == live.chance
    go_on(twin, 30)
    assert len(live.history) == 9 and go_on(live, 30).record() == twin.record()


def test_undo_leads_back_through_every_answer_and_move():
    live, trail = envs.LiveGame("sour_solo"), []
    for _ in range(80):
        trail.append((live.chance, live.position and live.position.observations.tolist()))
        go_on(live, 1)
    while trail:
        live.undo()
        assert (live.chance, live.position and live.position.observations.tolist()) == trail.pop()


def test_a_record_says_how_much_is_padding_and_from_record_forgets_it():
    record = solo(*SET_UP, "sprite 1,0", "2", "tree").record(assistance={"hints": 1}, note="mine")
    assert record["assistance"] == {"hints": 1, "padded": 32 + 33} and "deal" not in record
    again = envs.LiveGame.from_record(record)
    assert again.record() == record
    again.play("sprite 0,0")
    assert len(again.chance.outcomes) == 32


def test_house_rules_hold_in_a_live_game_and_its_record():
    live = go_on(envs.LiveGame("sour_solo", harvesters=3, sour_set=2, awards=[1, 2, 3], sour="plain"), 10_000)
    assert live.record()["result"]["ended_by"] == "harvesters"
    assert envs.LiveGame.from_record(live.record()).game.options["sour_set"] == 2


def test_a_forfeited_game_does_not_go_on():
    record = envs.make_record(envs.game("dandelions"), envs.Deal("train", 1), [], forfeit=True)
    with pytest.raises(ValueError, match="forfeited cannot go on"):
        envs.LiveGame.from_record(record)
