"""The steps at a real table are all that a hand must do. These games are quick, as they need no browser."""

import json
import random
from collections import Counter

import pytest
from table_support import Table, client_of
from wooden_table import READINGS, TWIN_DECK, Wood, play_by_the_words

from meadowgym.envs.dreadful_meadows.state import CONFECTIONER_NAMES as NAMES


class Page:
    """What the page would show of a table, whose person follows the advice half of the time."""

    def __init__(self, table, seed):
        self.table, self.rng = table, random.Random(seed)

    def _send(self, verb, **body):
        reply = self.table.send(verb, **body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def read(self):
        while self.table.view["agentToMove"] and not self.table.view["agentWaits"]:
            self._send("advance")
        view, real = self.table.view, self.table.view["real"]
        return view | {
            "steps": [(errand["whose"], step) for errand in real["errands"] for step in errand["steps"]],
            "question": real["draw"] and real["draw"]["question"],
            "note": real["note"],
            "over": view["result"],
        }

    def position(self):
        return json.loads(self._send(f"position?at={self.table.view['total']}")["text"])

    def answer(self, label):
        answers = [
            each for each in self.table.view["real"]["draw"]["answers"] if label in (None, each["label"])
        ]
        self._send("answer", answer=answers[0]["name"])

    def move(self):
        if self.rng.random() < 0.5:
            return self._send("advised", move=self._send("hint")["best"])
        return self._send("move", move=self.rng.choice(self.table.view["prompt"]["choices"])["move"])

    def go_on(self):
        self._send("advance")

    def undo(self):
        self._send("undo")


GAMES = [
    *(
        ("sour_solo", ["person"], {"confectioner": NAMES[n], "sour": NAMES[n - 2], "sour_set": 3})
        for n in range(5)
    ),
    ("dreadful_meadows", ["greedy", "person"], {"confectioners": ["luna", "nina"]}),
    ("dreadful_meadows", ["greedy", "random", "person", "person"], {"max_rounds": 8}),
]


def test_the_pieces_follow_the_page_through_whole_games_with_twin_cards_and_undos(tmp_path):
    client, read = client_of(tmp_path), Counter()
    client.post("/api/decks", json={"name": "twins", "rows": TWIN_DECK})
    for seed, (game, seats, options) in enumerate(GAMES):
        options = options | {"cards": "twins"} | ({"players": len(seats)} if len(seats) > 1 else {})
        table = Table(client, {"game": game, "seats": seats, "real": True, "options": options})
        play_by_the_words(Page(table, seed), wood := Wood(TWIN_DECK, seed), undos=0.12)
        read += wood.sentences_read
    assert set(read) == {"twin", *(method.__name__ for _, method in READINGS)}


@pytest.mark.parametrize("left_out", ["Slide the Market's Patches to the right.", " that holds"])
def test_the_pieces_go_astray_if_words_are_left_out(client, left_out):
    class Careless(Page):
        def read(self):
            shown = super().read()
            steps = [(whose, step.partition(left_out)[0]) for whose, step in shown["steps"]]
            return shown | {"steps": [(whose, step.rstrip(".") + ".") for whose, step in steps if step]}

    client.post("/api/decks", json={"name": "twins", "rows": TWIN_DECK})
    options = {"cards": "twins", "confectioner": "luna", "sour": "jack"}
    table = Table(client, {"game": "sour_solo", "seats": ["person"], "real": True, "options": options})
    with pytest.raises(AssertionError):
        play_by_the_words(Careless(table, 0), Wood(TWIN_DECK, 0))
