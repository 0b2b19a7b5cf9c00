"""Count the taps in games of Sour Solo that follow the default adviser: `python tests/count_taps.py 50`.

It taps as `web/browser/test_words.py` does, but through the routes. Game n draws its pieces by seed n.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from table_support import Table, client_of
from wooden_table import Wood

from meadowgym import envs
from meadowgym.web.catalogue import DEFAULT_ADVISER


def taps_of(client, seed):
    table = Table(client, {"game": "sour_solo", "seats": ["person"], "real": True})
    wood, taps = Wood(envs.game("sour_solo").deck, seed), 2  # Hint, and Keep hints on
    while not table.view["result"]:
        for errand in table.view["real"]["errands"]:
            for step in errand["steps"]:
                wood.follow(errand["whose"], step)
        if draw := table.view["real"]["draw"]:
            label = wood.draw(draw["question"], "")
            drawn = [answer for answer in draw["answers"] if answer["label"] == label]
            table.send("answer", answer=(drawn[0] if label else wood.rng.choice(draw["answers"]))["name"])
            wood.has_drawn = False
            taps += len({answer["group"] for answer in draw["answers"]}) > 1  # a card's worth comes first
        else:
            table.send("advised", move=table.send("hint").json()["best"])
        taps += 1
    return taps


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        client = client_of(Path(folder), adviser=DEFAULT_ADVISER)
        counts = [taps_of(client, seed) for seed in range(int(sys.argv[1]))]
    print(f"{statistics.fmean(counts):.1f} taps on average, from {min(counts)} to {max(counts)}")
