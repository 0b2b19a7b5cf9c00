import json
import re

import pytest
from support import conformance_games
from table_support import Table, client_of, refused

from meadowgym import envs

SOLO = {"game": "sour_solo", "seats": ["person"], "real": True}


def steps(table):
    return [step for errand in table.view["real"]["errands"] for step in errand["steps"]]


def test_set_up_asks_for_what_was_not_given_and_takes_only_possible_answers(client):
    table, kinds = Table(client, SOLO | {"options": {"sour": "nina"}}), []
    for verb in ("move", "hint", "review", "advance", "undo"):
        assert table.send(verb).status_code == 409
    assert table.send("answer", answer="nobody").status_code == 400 and table.look() == table.view
    while draw := table.view["real"]["draw"]:
        assert "Seat" not in draw["question"] + draw["detail"]
        kinds.append(draw["kind"])
        table.step()
    assert kinds == ["confectioner", *["card"] * 3, *["patch"] * 4]
    refused(table.send("answer", answer="gummy"), 409, "No draw")
    assert table.send("hint").json()["figures"] and table.send("undo").json()["real"]["draw"]


@pytest.mark.parametrize(
    ("change", "words"), [({"seed": 1}, "no seed"), ({"options": {"cards": "random"}}, "random")]
)
def test_what_a_real_table_cannot_have_is_refused(client, change, words):
    refused(client.post("/api/games", json=SOLO | change), 400, words)


def test_cards_are_offered_by_recipe_and_once_for_each(client):
    rows = [[vp, 1 + card % 2, 0, 0, vp // 3, 0] for vp in (3, 6, 9) for card in range(12)]
    client.post("/api/decks", json={"name": "box", "rows": rows})
    table = Table(client, SOLO | {"options": {"confectioner": "igor", "sour": "leaf", "cards": "box"}})
    labels = [answer["label"] for answer in table.view["real"]["draw"]["answers"]]
    assert labels == ["3 VP for 1 Gummy and 1 Pumpkin", "3 VP for 2 Gummy and 1 Pumpkin"]


def set_up(table):
    while table.view["real"]["draw"]:
        table.step()
    return table


@pytest.mark.parametrize("seats", [["person"], ["person", "greedy"]], ids=["sour_solo", "dandelions"])
def test_the_page_speaks_to_you_in_english(client, seats):
    table, said = (
        Table(client, SOLO | {"game": "dandelions" if seats[1:] else "sour_solo", "seats": seats}),
        [],
    )
    while not table.view["result"]:
        draw = table.view["real"]["draw"] or {"question": "", "detail": ""}
        said += [
            draw["question"],
            draw["detail"],
            *steps(table),
            *(line["text"] for line in table.view["log"]),
        ]
        table.step()
    assert not re.search(r"\b(you \w+s\b(?<!is)|does you|[a-z,] You\b|Seat|her\b)", " | ".join(set(said)))
    assert "The game ended because" in table.view["log"][-1]["text"]


def test_a_forced_move_needs_no_tap_and_goes_back_with_the_tap_before(client):
    table = set_up(Table(client, SOLO))
    opening, moves = table.view["panels"], []
    while not table.view["result"] and len(moves) < 60:
        assert table.view["real"]["draw"] or len(table.view["prompt"]["choices"]) > 1
        moves += [table.view["total"]] * bool(table.view["prompt"])
        table.step()
    assert table.view["total"] > len(moves) + 5
    while table.view["total"] or table.view["real"]["draw"]:
        table.send("undo")
        assert table.view["real"]["draw"] or table.view["total"] in moves
    assert table.view["panels"] == opening


def test_among_agents_each_turn_waits_for_a_tap_and_can_be_taken_back(client):
    new = {"game": "dandelions", "seats": ["greedy", "random"], "real": True}
    table = set_up(Table(client, new))
    assert not table.view["agentWaits"]
    for name in (*new["seats"], "greedy"):
        set_up(table).send("advance")
        assert [errand["whose"] for errand in table.view["real"]["errands"]] == [f"For {name}"]
        assert table.view["agentWaits"] or table.view["real"]["draw"]
    table.send("undo")
    assert (table.view["total"], table.view["agentWaits"]) == (2, True)


def test_after_an_undo_a_restart_shows_the_same_screen(client, tmp_path):
    table = set_up(Table(client, SOLO))
    for _ in range(8):
        table.step()
    table.send("undo"), table.send("undo")
    table.client = client_of(tmp_path)
    assert table.look() == table.view and table.view["real"]["earlierUndos"]
    assert all(errand["whose"].endswith(("in reverse", "draw")) for errand in table.view["real"]["errands"])
    table.send("done")
    table.client = client_of(tmp_path)
    assert table.look()["real"]["errands"] == table.look()["real"]["earlierUndos"] == []


def test_undo_takes_back_an_answer_or_a_move_with_the_agents_reply_and_never_asks(client):
    table = Table(client, {"game": "dandelions", "seats": ["person", "random"], "real": True})
    while table.view["real"]["draw"]:
        table.step()
    opening = table.view
    table.step(), table.step()
    assert [errand["whose"] for errand in table.view["real"]["errands"]] == ["For you", "For random"]
    table.send("undo")
    assert table.view["real"]["errands"][0]["whose"] == "For random, in reverse"
    assert table.view["panels"] == opening["panels"] and "Plant the" in table.view["real"]["note"]
    assert len(table.send("undo").json()["real"]["draw"]["entered"]["answers"]) == 10


def test_a_saved_game_goes_on_at_the_real_table_and_not_with_its_padding(client, tmp_path):
    live = envs.LiveGame.from_record(
        (record := conformance_games("sour_solo")[0]) | {"moves": record["moves"][:20]}
    )
    table = Table(client, upload=live.record(assistance={"hints": 2}))
    while not table.view["real"]["draw"]:
        table.step()
    table.client = client_of(tmp_path)
    saved = json.loads(table.send("record").json()["text"])
    assert saved["moves"][:20] == record["moves"][:20] and saved["assistance"]["hints"] == 2
    assert saved["assistance"]["padded"] and table.review()["seats"][0]["luck"]
