import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from support import conformance_games

from meadowgym import envs
from meadowgym.cli import meadowgym


@pytest.fixture
def review(tmp_path):
    first, second = (game for game in conformance_games("dandelions")[:2])
    named = first | {"agents": ["<a>\x1b"] * first["players"]}
    envs.write_records(file := tmp_path / "games.jsonl", [named, second | {"moves": second["moves"][:5]}])
    return lambda *arguments: CliRunner().invoke(meadowgym, ["review", str(file), *arguments])


def test_each_record_gets_a_line_whose_totals_are_the_sums_of_its_moves(review):
    lines = [json.loads(line) for line in review("--agent", "greedy", "--json").stdout.splitlines()]
    assert [(line["format"], line["record"], line["unit"]) for line in lines] == [
        (1, 1, "points"),
        (1, 2, "points"),
    ]
    assert len(lines[1]["moves"]) == 5 and lines[0]["seats"][0]["mistakes"] > 0
    for line in lines:
        for number, seat in enumerate(line["seats"]):
            losses = [move["loss"] for move in line["moves"] if move["seat"] == number]
            assert seat["mistakes"] == pytest.approx(sum(losses)) and min(losses) >= 0
            draws = sum(move["luck"][number] for move in line["moves"])
            assert seat["luck"] == pytest.approx(seat["deal_luck"] + draws)
            explained = seat["expected"] + seat["luck"] - seat["mistakes"] + seat["rivals_mistakes"]
            assert explained + seat["unexplained"] == pytest.approx(seat["result"])
        assert all(move["loss"] <= move["charge"] + 1e-9 for move in line["moves"])


def test_the_text_and_the_charts_show_names_as_text(review, tmp_path):
    text = review("--agent", "greedy", "--charts", str(tmp_path / "charts")).stdout
    assert "Record 2, in points" in text and " lost " in text and "\x1b" not in text
    assert "Unexplained" in text and "points of final lead over the rival" in text
    assert "0 <a>" in ElementTree.parse(tmp_path / "charts" / "review-1.svg").getroot().itertext()


def test_an_adviser_that_cannot_judge_says_why(review):
    assert "random gives no values" in review("--agent", "random").stderr
    assert "sees the future" in review("--agent", "clairvoyant").stderr
    line = json.loads(review("--agent", "ppo", "--json").stdout.splitlines()[0])
    assert (line["unit"], line["seats"][0]["luck"]) == ("probability", None)
