import json
import re

import pytest
from support import conformance_games
from table_support import Table, client_of, refused

from meadowgym import envs
from meadowgym.envs import drawing
from meadowgym.envs.dreadful_meadows.public import public_state
from meadowgym.envs.dreadful_meadows.text import TITLES
from meadowgym.envs.records.format import last_position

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


def test_each_thing_that_the_sour_opponent_does_is_said_once_and_before_the_next_draw(client):
    table, said = Table(client, SOLO | {"options": {"sour": "nina", "sour_set": 2}}), []
    while not table.view["result"]:
        table.step()
        said += steps(table)
    told = " ".join(drawing.tell(table.record()))
    for words, event in (
        ("stack, which makes", "turned up a"),
        ("back in the box", "returned 2"),
        ("extra", "extra"),
    ):
        assert sum(words in step for step in said) == told.count(event) > 0


def test_an_agents_words_are_enough_to_build_its_meadow(client):
    new = {
        "game": "dreadful_meadows",
        "seats": ["person", "greedy"],
        "real": True,
        "options": {"max_rounds": 10},
    }
    table, meadow, said = Table(client, new), {(0, 0): "Tree", (1, 0): "Phantom"}, []
    while not table.view["result"]:
        earlier = len(steps(table)) if table.view["agentToMove"] else 0
        table.step()
        said += steps(table)[earlier:]
    sides = {"to the right of": (1, 0), "to the left of": (-1, 0), "above": (0, 1), "below": (0, -1)}
    for step in said:
        if found := re.match(
            r"Lay the (\w+) Patch (.+) the (\w+) Patch(?: in row (\d+), column (\d+))?", step
        ):
            kind, side, neighbour, row, column = found.groups()
            left, top = min(x for x, _ in meadow), max(y for _, y in meadow)
            cells = [(left + int(column) - 1, top - int(row) + 1)] if row else meadow
            ((x, y),) = (cell for cell in cells if meadow[cell] == neighbour)
            meadow[x + sides[side][0], y + sides[side][1]] = kind
    patches = public_state(last_position(table.record())).seats[1].patches
    assert meadow == {cell: TITLES[patch.kind] for cell, patch in patches.items()} and len(meadow) > 4
    assert not re.search(r"\d,-?\d|card \d", " ".join(said))


def test_undo_takes_back_an_answer_or_a_move_with_the_agents_reply_and_never_asks(client):
    table = Table(client, {"game": "dandelions", "seats": ["person", "random"], "real": True})
    while table.view["real"]["draw"]:
        table.step()
    opening = table.view
    table.step(), table.step()
    assert table.view["real"]["errands"][0]["whose"] == "For random"
    table.send("undo")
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
