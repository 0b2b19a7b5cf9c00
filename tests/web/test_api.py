import json

import pytest
from support import conformance_games
from table_support import DANDELIONS, DECK, SOLO, Table, client_of, refused

from meadowgym import agents, envs, games
from meadowgym.agents.review.judging import review_record
from meadowgym.envs.records.format import last_position


def test_agents_and_decks_from_the_command_line_are_offered(tmp_path):
    code = tmp_path / "first.py"
    code.write_text("class First:\n    def act(self, view):\n        return view.masks.argmax(axis=1)\n")
    client = client_of(tmp_path, [spec := f"{code}:First"], [str(DECK)])
    setup = client.get("/api/setup").json()
    assert (setup["agents"][0], setup["decks"][-1]) == (spec, "cheap.csv")
    table = Table(client, SOLO | {"seats": [spec], "options": {"cards": "cheap.csv"}})
    table.step()
    record = table.record()
    assert record["agents"] == [spec] and record["moves"]
    assert record["cards"] == envs.game("sour_solo", cards="cheap").deck


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"game": "chess"}, "game must be one of"),
        ({"seats": ["person"]}, "seats must name 2 players"),
        ({"seed": -1}, "seed must be"),
        ({"seed": "x"}, "seed: "),
        ({"options": {"track": [1, 2]}}, "track must be 5 counts"),
        ({"options": {"colour": 1}}, "has no option"),
        ({"options": []}, "options: "),
    ],
)
def test_a_wrong_setup_names_its_cause(client, change, words):
    refused(client.post("/api/games", json=DANDELIONS | change), 400, words)


def test_the_forms_offer_every_declared_option_and_house_rules_are_played(client):
    for name, form in client.get("/api/setup").json()["games"].items():
        assert {field["option"] for field in form["fields"]} == set(envs.game(name).options) - {"players"}
    rules = {"cards": "random", "sour": "plain", "sour_set": 3, "harvesters": 4, "awards": [1, 2, 3]}
    table = Table(client, SOLO | {"options": rules})
    assert "0 of 3" in "".join(panel["svg"] for panel in table.view["panels"])
    assert table.record()["options"].items() >= {"sour_set": 3, "harvesters": 4, "target": 1}.items()


def test_a_game_without_a_guide_is_left_out_and_costs_nothing_else(client, monkeypatch):
    monkeypatch.delitem(games.PARTS, ("dandelions", "table_guide"))
    assert list(client.get("/api/setup").json()["games"])[:2] == ["dreadful_meadows", "sour_solo"]
    refused(client.post("/api/games", json=DANDELIONS), 400, "dandelions declares no table_guide")
    assert Table(client, SOLO).view["prompt"]


def test_an_agent_that_cannot_play_is_refused_at_the_start(client, monkeypatch):
    def no_weights(spec):
        raise FileNotFoundError("no weights")

    monkeypatch.setattr(agents, "load", no_weights)
    reply = client.post("/api/games", json=DANDELIONS | {"seats": ["person", "ppo"]})
    refused(reply, 400, "the agent ppo cannot play this game: no weights")


def test_games_do_not_mix_and_a_stale_or_wrong_move_changes_nothing(client):
    table, other = Table(client, DANDELIONS), Table(client, DANDELIONS)
    refused(table.send("move", move="7"), 400, "not legal")
    refused(table.send("advance"), 409, "no agent's turn")
    refused(table.send("undo"), 409, "no move to take back")
    table.step()
    refused(table.send("advance", revision=0), 409, "another tab")
    refused(table.send("move", move="1"), 409, "an agent's turn")
    assert (table.look(), other.look()) == (table.view, other.view)
    assert table.look(at=0)["panels"] == other.view["panels"]


def test_views_and_hints_are_the_same_whatever_the_hidden_order(client):
    record = conformance_games("sour_solo")[0] | {"moves": []}
    shuffled = record | {"bag": record["bag"][:4] + record["bag"][:3:-1], "deck": record["deck"][::-1]}
    one, other = Table(client, upload=record), Table(client, upload=shuffled)
    assert one.view | {"id": ""} == other.view | {"id": ""}
    assert one.send("hint").json() == other.send("hint").json()


def test_the_seed_is_told_only_at_the_end(client):
    table = Table(client, DANDELIONS | {"seed": str(seed := 2**62 + 1)})
    assert str(seed) not in json.dumps(table.view)
    table.finish()
    assert table.view["result"]["seed"] == str(seed)
    record = json.loads(table.send("record").json()["text"])  # with no question asked
    assert record["deal"]["seed"] == seed and not record["assistance"]["peeked"]
    assert last_position(record).scores[0].tolist() == table.view["result"]["scores"]


def test_undo_is_free_until_it_would_take_back_a_draw(client):
    table = Table(client, SOLO)
    opening = table.view["panels"]
    table.step()  # picks a Patch
    assert table.send("undo").json()["panels"] == opening
    while not any("Sour" in event["text"] for event in table.view["log"]):
        table.step()
    shown = table.view
    assert set(table.send("undo").json()) == {"question"}
    assert table.look() == shown
    assert table.send("undo", peek=True).json()["total"] == shown["total"] - 1
    assert table.record()["assistance"] == {"hints": 0, "undos": 2, "peeked": True}


def test_undo_takes_back_the_agents_replies_too(client):
    table = Table(client, DANDELIONS)
    table.step(), table.step()
    assert table.send("undo", peek=True).json()["total"] == 0


@pytest.mark.parametrize("new", [DANDELIONS, SOLO], ids=["dandelions", "sour_solo"])
def test_an_unfinished_game_is_saved_only_with_consent_and_resumes_the_same(client, new):
    table = Table(client, new)
    for _ in range(6):
        table.step()
    assert set(table.send("record").json()) == {"question"}
    resumed = Table(client, upload=table.record())
    for _ in range(12):
        table.step(), resumed.step()
    assert resumed.view["panels"] == table.view["panels"]
    assert resumed.record() == table.record()


def test_a_loaded_game_can_be_taken_back_and_played_differently(client):
    record = conformance_games("dandelions")[0]
    table = Table(client, upload=record | {"agents": ["odd\ud800"] * record["players"]})
    assert table.view["result"]["names"][0] == "odd 1"
    assert table.view["result"]["scores"] == record["expect"]["scores"]
    assert table.view["result"]["seed"] is None
    for _ in range(9):
        table.send("undo", peek=True)
    table.finish()
    saved = table.record()
    assert saved["moves"][:-9] == record["moves"][:-9] and saved["moves"] != record["moves"]
    assert last_position(saved).scores[0].tolist() == table.view["result"]["scores"]


def test_hints_and_the_review_give_the_advisers_values(client):
    table, adviser = Table(client, DANDELIONS), agents.load("greedy")
    hint = table.send("hint").json()
    table.finish()
    review = table.review()
    record, losses = table.record(), {}
    positions = list(envs.replay(record))
    for number in range(0, len(record["moves"]), 2):
        values = adviser.values(envs.View(positions[number]))[0]
        legal = {move: values[action] for move, action in positions[number].legal_moves().items()}
        losses[number] = max(legal.values()) - legal[record["moves"][number]]
        if number == 0:
            assert dict(hint["figures"]) == {move: f"{value:.1f}" for move, value in legal.items()}
            assert legal[hint["best"]] == max(legal.values())
            assert (hint["suffix"], hint["meaning"]) == (
                " pts",
                "Figures are what it expects, in points of final lead over the rival.",
            )
    totals = review_record(record, adviser)[1]
    assert review["total"] == 11 and review["losses"][0]["loss"] == pytest.approx(totals.losses[::2].max())
    assert all(0 < loss["loss"] <= losses[loss["at"]] + 1e-9 for loss in review["losses"])
    you, rival = review["seats"]
    assert you["mistakes"] == pytest.approx(totals.mistakes[-1, 0]) and rival["mistakes"] > 0
    assert dict(review["account"])["Result"] == [f"{lead:+z.1f}" for lead in totals.result]
    assert you["luck"] == pytest.approx(-rival["luck"]) and f"luck {you['luck']:+.1f}" in review["chart"]


def test_a_hinted_move_is_no_mistake_even_if_another_has_a_higher_value(tmp_path):
    client, outvalued = client_of(tmp_path, adviser="easy"), 0
    for seed in range(8):
        table = Table(client, DANDELIONS | {"seed": seed})
        while not table.view["result"]:
            hint = table.send("hint").json()
            figures = [float(figure.rstrip("%")) for _, figure in hint["figures"]]
            outvalued += figures[0] < max(figures)
            table.send("move", move=hint["best"]), table.send("advance")
        review = table.review()
        assert review["losses"] == [] and review["seats"][0]["mistakes"] == 0
    assert outvalued


def test_an_agent_that_is_not_on_offer_keeps_its_name_and_is_not_reviewed_as_a_person(client):
    record = next(game for game in conformance_games("dandelions") if game["players"] == 2)
    table = Table(client, upload=record | {"agents": ["person", "runs/mine"], "moves": record["moves"][:9]})
    review = table.review()
    assert table.view["mover"] == "runs/mine" and "you move for it" in table.view["prompt"]["detail"]
    assert review["total"] == 5 and {loss["name"] for loss in review["losses"]} == {"You"}
    assert table.record()["agents"] == ["person", "runs/mine"]
    table.step()
    assert table.review()["total"] == 6 and table.record()["agents"] == ["person", "runs/mine, then person"]


def test_an_adviser_with_no_values_hints_but_does_not_review(tmp_path):
    table = Table(client_of(tmp_path, adviser="random"), DANDELIONS)
    assert table.send("hint").json()["figures"] == []
    table.step()
    refused(table.send("review"), 409, "gives no values")


def test_do_as_advised_plays_the_turn_counts_its_hints_and_is_undone_whole(client, tmp_path):
    table, adviser = Table(client, SOLO), agents.load("greedy")
    while True:
        before = table.view["total"]
        table.send("advised", move=table.send("hint").json()["best"])
        if table.view["total"] > before + 2:
            break
    record = table.record()
    *positions, last = envs.replay(record)
    assert [position.move_text(adviser.act(envs.View(position))[0]) for position in positions] == record[
        "moves"
    ]
    assert last.outcome()["turns"] == positions[before].outcome()["turns"] + 1
    assert record["assistance"]["hints"] == sum(len(position.legal_moves()) > 1 for position in positions)
    table.client = client_of(tmp_path)
    assert table.send("undo", peek=True).json()["total"] == before


def test_a_change_that_is_sent_again_counts_once_even_after_a_restart(client, tmp_path):
    table = Table(client, DANDELIONS)
    change = {"move": table.view["prompt"]["choices"][0]["move"], "revision": 0, "token": "page 0 move"}
    first = table.send("move", **change).json()
    table.client = client_of(tmp_path)
    assert table.send("move", **change).json() == first and first["total"] == 1
    refused(table.send("move", **change | {"token": "another page"}), 409, "moved on")


def test_the_points_of_a_forfeited_game_add_up(client):
    game = envs.game("dandelions")
    result = Table(client, upload=envs.make_record(game, envs.Deal("test", 1), [], forfeit=True)).view[
        "result"
    ]
    assert result["points"] == {"Sprout": [0, 0], "Seed": [0, 0], "Forfeit": [-1, 0]} and result[
        "scores"
    ] == [-1, 0]
