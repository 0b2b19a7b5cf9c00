"""The rules that the page is given are those of the game that it shows."""

from table_support import DANDELIONS, DECK, SOLO, Table, client_of, refused

from meadowgym import envs, games
from meadowgym.envs.engine.view import View
from meadowgym.envs.words.parts import WORDS


def read(table):
    return table.client.get(f"/api/games/{table.view['id']}/rules")


def sections(reply):
    return [(section["title"], section["points"]) for section in reply.json()["sections"]]


def worded(game, position=None):
    return [(title, list(points)) for title, points in WORDS.of(game).rules(game, position)]


def test_the_rules_are_those_of_the_deal_and_tell_no_hidden_order(client):
    table = Table(client, SOLO | {"options": {"cards": "random", "harvesters": 5}})
    shown, reply = table.look(), read(table)
    assert table.look() == shown and "5 Harvesters (a house rule)" in reply.text
    record = table.record()
    (position,) = envs.replay(record)
    assert sections(reply) == worded(position.game, View(position).sample(1))
    assert read(Table(client, upload=record)).json() == reply.json()


def test_a_loaded_record_has_its_own_options(client):
    record = envs.make_record(envs.game("dandelions", players=3), envs.Deal("test", 1), [])
    reply = read(Table(client, upload=record))
    assert reply.json()["title"] == "Dandelions" and "3 players take turns" in reply.text


def test_a_real_tables_rules_narrow_after_its_set_up_and_follow_a_correction(client):
    table = Table(client, {"game": "sour_solo", "seats": ["person"], "real": True})
    assert sections(read(table)) == worded(envs.game("sour_solo"))
    while table.view["real"]["draw"]:
        assert table.step().status_code == 200
    before = dict(sections(read(table)))
    assert len(before["Abilities"]) == 3  # the lead, and one for each side
    table.send("correct", values={"card 36: Tree": "2"})
    assert "2 Tree" in dict(sections(read(table)))["The deck"][-1] != before["The deck"][-1]


def test_the_start_page_gets_the_rules_for_its_options_and_a_request_cannot_name_a_file(tmp_path):
    client = client_of(tmp_path, [], [str(DECK)])

    def chosen(**options):
        return client.post("/api/rules", json={"game": "sour_solo", "options": options})

    reply = chosen(sour="nina", cards=DECK.name)
    assert sections(reply) == worded(envs.game("sour_solo", sour="nina", cards=DECK))
    refused(chosen(cards=str(DECK)), 400, "one of standard")
    refused(chosen(sour="nobody"), 400, "sour must be one of")


def test_a_game_without_words_is_played_without_rules(client, monkeypatch):
    assert Table(client, DANDELIONS).view["hasRules"]
    monkeypatch.delitem(games.PARTS, ("dandelions", "words"))
    table = Table(client, DANDELIONS)
    assert table.step().status_code == 200 and not table.view["hasRules"]
    offered = client.get("/api/setup").json()["games"]
    assert offered["sour_solo"]["hasRules"] and not offered["dandelions"]["hasRules"]
    refused(read(table), 400, "dandelions declares no words")
