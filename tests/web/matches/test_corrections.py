"""Putting a real table right, and joining one that is under way."""

import json
import shutil

import pytest
from support import DATA, conformance_games
from table_support import Table, client_of, refused

from meadowgym import envs
from meadowgym.envs.records.format import last_position
from meadowgym.web.matches import real
from meadowgym.web.matches.describing import Description

SOLO = {
    "game": "sour_solo",
    "seats": ["person"],
    "real": True,
    "options": {"confectioner": "jack", "sour": "luna"},
}


def position(table, at=None):
    return json.loads(table.send(f"position?at={table.view['total'] if at is None else at}").json()["text"])


def fields(form):
    tiles = (tile for section in form["sections"] for tile in section["tiles"])
    return {field["name"]: field["value"] for tile in tiles for field in tile["fields"]}


def at_a_turns_start(client, moves=12):
    table = Table(client, SOLO)
    while table.view["real"]["draw"] or table.view["total"] < moves or "turn" in position(table):
        table.step()
    return table


def test_a_correction_begins_the_record_and_the_review_keeps_the_log_and_is_undone(client, tmp_path):
    table = at_a_turns_start(client)
    before, shown = position(table), table.view
    kind = next(kind for kind in before["totals"]["bag"] if kind != before["market"][0])
    values = {"market leftmost: Patch": kind.title(), "patch 0 1,0: Sprites": "0", "patch 0 1,0: Candy": "1"}
    table.send("correct", values=values | {"card 36: Tree": "2"})
    corrected = position(table)
    assert corrected["market"] == [kind, *before["market"][1:]]
    assert corrected["seats"][0]["meadow"]["1,0"] == {"kind": "gummy", "candy": 1}
    assert corrected["options"]["cards"][35][5] == 2 and corrected["sour"] == before["sour"]
    assert (
        table.view["real"]["errands"] == shown["real"]["errands"] != []
        and "leftmost space" in table.view["real"]["note"]
    )
    assert [line["text"] for line in table.view["log"][:-1]] == [line["text"] for line in shown["log"]]

    table.client = client_of(tmp_path)
    assert table.look() == table.view
    while table.view["total"] < 3 or table.view["real"]["draw"]:
        table.step()
    record = table.record()
    assert record["position"] == corrected and last_position(record).position() == position(table)
    assert table.review()["total"] == len(record["moves"]) == table.view["total"]

    while "the correction" not in table.view["real"]["note"]:
        table.send("undo")
    assert position(table) == before and table.view["log"] == shown["log"] and "hands" in table.record()


@pytest.mark.parametrize("taps", [0, 1, 20], ids=["first card", "second card", "a Sour turn"])
def test_a_mistyped_card_is_put_right_while_it_is_asked_for(client, taps):
    table = Table(client, SOLO)
    while table.view["revision"] < taps or (table.view["real"]["draw"] or {}).get("kind") != "card":
        table.step()
    draw = table.view["real"]["draw"]
    card, typed = draw["answers"][0]["name"], draw["answers"][0]["label"]
    assert {name.partition(" ")[0] for name in fields(table.send("form").json())} == {"card"}
    table.send("correct", values={f"card {card}: Tree": "7"})
    again = table.view["real"]["draw"]
    labels = {answer["name"]: answer["label"] for answer in again["answers"]}
    assert again["question"] == draw["question"] and labels[card].endswith("7 Tree")
    assert typed not in labels.values()
    table.send("answer", answer=card), table.send("undo"), table.send("undo")
    assert table.view["real"]["draw"] == draw


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({}, "nothing was changed"),
        ({"patch 0 0,0: Candy": "many"}, "Candy must be one of"),
        ({"patch 0 0,0: Patch": "None"}, "for you: the Meadow must have the Patches that it began with"),
        ({"patch 0 0,0: Candy": "3"}, "can hold at most"),
        ({"market second: Patch": "None"}, "the Market has an empty space"),
        (
            {f"card 36: {kind}": "0" for kind in ("Gummy", "Phantom", "Treacle", "Pumpkin")},
            "card 36 must ask",
        ),
    ],
)
def test_an_impossible_correction_names_its_cause_and_changes_nothing(client, values, cause):
    table = at_a_turns_start(client, 0)
    refused(table.send("correct", values=values), 400, cause)
    assert table.look() == table.view


def test_what_cannot_be_corrected_says_why(client, monkeypatch):
    refused(Table(client, SOLO | {"real": False}).send("correct"), 409, "real table")
    refused(client.post("/api/games", json=SOLO | {"real": False, "joined": {}}), 400, "real table")
    table = at_a_turns_start(client, 0)
    monkeypatch.setattr(real, "MAX_CORRECTIONS", 1)
    assert table.send("correct", values={"card 1: Tree": "1"}).status_code == 200
    refused(table.send("correct", values={"card 1: Tree": "2"}), 409, "up to 1 corrections")
    table.finish()
    refused(table.send("form"), 409, "The game is over")


def test_steps_stay_through_a_correction_and_its_undo_until_they_are_put_away(client, tmp_path):
    table = Table(client, SOLO)
    for _ in range(2):  # the set-up's first list, then a later one
        steps = table.view["real"]["errands"]
        for verb in ("correct", "undo", "correct"):
            assert (
                table.send(verb, values={"card 36: Tree": str(1 + table.view["total"])}).json()["real"][
                    "errands"
                ]
                == steps
                != []
            )
        while table.view["total"] < 1 or table.view["real"]["draw"]:
            table.step()
    table.send("done"), table.send("correct", values={"card 35: Tree": "1"}), table.send("undo")
    table.client = client_of(tmp_path)
    assert table.look()["real"]["errands"] == []


def test_an_agent_waits_after_a_correction_and_after_another_agents_last_draw(client):
    table, waits = Table(client, {"game": "dreadful_meadows", "seats": ["greedy"] * 2, "real": True}), 0
    while table.view["total"] < 60:
        mover, was_draw = table.view["mover"], table.view["real"]["draw"]
        table.step()
        if table.view["agentToMove"] and table.view["total"]:
            assert table.view["agentWaits"] == (table.view["mover"] != mover)
            waits += bool(was_draw and table.view["agentWaits"])
    while not table.view["agentToMove"]:
        table.step()
    assert waits and table.send("correct", values={"card 36: Tree": "1"}).json()["agentWaits"]


def sampled(name, games=4):
    records = conformance_games(name)
    for record in records[:: len(records) // games]:
        yield from (state for state in list(envs.replay(record))[:400:7] if not state.done[0])


def by_number(position):
    """The form does not ask what Candy a complete card took."""
    for seat in position["seats"]:
        if "finished" in seat:
            seat["finished"] = [card if isinstance(card, int) else card["card"] for card in seat["finished"]]
    position.pop("trigger", None)  # nor what triggered the end, if two things have run out
    return position


@pytest.mark.parametrize("name", ["dandelions", "dreadful_meadows", "sour_solo"])
def test_the_form_holds_any_position_and_joins_one_at_a_turns_start(name):
    joined = 0
    for state in sampled(name):
        was, names = state.position(), "ABCD"[: state.game.players]
        described = Description(state.game, names, was, {})
        assert by_number(described.position()) == by_number(was) and not described.form.changed
        if "turn" not in was:
            tiles = (tile for section in described.form.sections for tile in section.tiles)
            values = {field.name: field.value for tile in tiles for field in tile.fields}
            entered = by_number(Description(state.game, names, {}, values).position())
            assert entered | {"round": 0} == was | {"round": 0}  # Sour Solo's is worked out
            joined += 1
    assert joined > 8


def test_a_joined_game_asks_for_what_is_missing_and_then_plays_on(client):
    new = {"game": "dreadful_meadows", "seats": ["person", "greedy"], "real": True, "joined": {}}
    form = client.post("/api/form", json=new).json()
    assert form["problem"] == "choose your Confectioner and greedy's Confectioner."
    values = {"role 0: Confectioner": "Igor", "role 1: Confectioner": "Luna", "turn: To move": "greedy"}
    values |= {f"market {space}: Patch": "Gummy" for space in ("leftmost", "second", "third", "rightmost")}
    refused(
        client.post("/api/games", json=new | {"joined": values}), 400, "the player was dealt a card of 3 VP"
    )
    values |= {
        f"card {first + n}: Where": f"{name}: open"
        for n, name in enumerate(("You", "greedy"))
        for first in (1, 13, 25)
    }
    assert (
        client.post("/api/form", json=new | {"joined": values})
        .json()["totals"]
        .endswith("Pile: 30 · Bag: 32")
    )
    table = Table(client, new | {"joined": values})
    assert table.view["agentToMove"] and not table.view["canUndo"]
    table.step()
    assert table.view["real"]["errands"][0]["whose"] == "For greedy"


def test_the_sample_of_the_tables_format_2_opens(tmp_path):
    shutil.copytree(DATA / "formats" / "table-2", tmp_path, dirs_exist_ok=True)
    view = client_of(tmp_path).get("/api/games/corrected").json()
    assert view["real"]["note"].startswith("Taken back") and view["real"]["errands"]
    assert "Corrected: card 36." in [line["text"] for line in view["log"]]
