import csv
import json

import pytest
from click.testing import CliRunner
from support import DATA

from meadowgym import benchmarks, envs
from meadowgym.benchmarks.comparison.labels import for_plot, labels_of
from meadowgym.benchmarks.statistics.plots import literal
from meadowgym.cli import meadowgym

SAMPLE = "compare dandelions --agent greedy --vary players=2,3 --games 6 --json --csv comparison.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, fails=False):
    result = CliRunner().invoke(meadowgym, line.split(), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def test_each_value_scores_as_eval_does_and_pairing_narrows_the_difference():
    first, second = benchmarks.compare(
        "sour_solo", "greedy", {"sour_leaf_penalty": [0, 9]}, games=200
    ).variations
    for variation, penalty in ((first, 0), (second, 9)):
        alone = benchmarks.evaluate("sour_solo", "greedy", games=200, sour_leaf_penalty=penalty)
        assert variation.standing.score == alone.score
    gap, score = second.score_difference, first.standing.score
    assert second.paired
    assert gap.mean == pytest.approx(second.standing.score.mean - score.mean)
    assert gap.high - gap.low < score.high - score.low


def test_a_table_gives_each_seats_share_and_says_when_deals_are_unpaired(tmp_path):
    found = benchmarks.compare("dandelions", "greedy", {"players": [2, 3]}, games=50)
    assert [len(each.seats) for each in found.variations] == [2, 3]
    assert [sum(seat.mean for seat in each.seats) for each in found.variations] == pytest.approx([1, 1])
    assert "cannot be paired" in str(found)
    found.save_plot("plot.svg")
    assert "Seat 2" in (tmp_path / "plot.svg").read_text()


def test_a_list_takes_a_flag_for_each_value_and_an_untrained_agent_is_named_and_tuned():
    line = "compare dandelions --agent value --vary track=default --vary track=3,3,3,3,3 --games 4"
    shown = run(line).stdout
    assert "was not trained for track=[3, 3, 3, 3, 3]" in shown
    assert "--tune" in shown
    tuned = json.loads(run(f"{line} --tune 0.001 --json").stdout)
    assert [each["options"]["track"] for each in tuned["variations"]] == [[5, 4, 3, 2, 1], [3] * 5]
    assert tuned["untrained"] == []


def test_decks_in_deep_folders_are_told_apart_in_every_output(tmp_path):
    decks = []
    for name, count in (("first-print", 1), ("second-print", 2)):
        deck = tmp_path / name / "Board games" / "Dreadful Meadows" / "Concoction cards" / "cards.csv"
        deck.parent.mkdir(parents=True)
        rows = "".join(f"{vp},{count},1,0,0,12\n" for vp in (3, 6, 9))
        deck.write_text("VP,Gummy,Phantom,Treacle,Pumpkin,Copies\n" + rows)
        decks.append(str(deck))
    found = benchmarks.compare("sour_solo", "value:weights=v0", {"cards": decks}, games=2)
    found.save_csv("out.csv")
    found.save_plot("out.svg")
    assert [row["value"] for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())] == decks
    assert [each["label"] for each in found.to_dict()["variations"]] == decks
    assert [line.partition("  ")[0] for line in str(found).splitlines() if line.startswith(tuple(decks))] == (
        2 * decks
    )
    assert [line.rpartition("cards=")[2] for line in found.untrained] == [f"{deck}." for deck in decks]
    assert all(f"{name}-print" in (tmp_path / "out.svg").read_text() for name in ("first", "second"))


def test_a_label_is_the_value_as_given_or_else_its_position():
    deck, track = envs.game("sour_solo").deck, [10] * 20
    assert labels_of([None, (3, 2), track]) == ["default", "3,2", ",".join(["10"] * 20)]
    assert labels_of(["cheap", deck, deck[::-1]]) == ["cheap", "custom #2", "custom #3"]
    assert labels_of([None, "default"]) == ["default #1", "default #2"]


def test_a_plot_tells_long_labels_apart_wherever_they_differ():
    long = "x" * 60
    assert for_plot([f"a/{long}/c.csv", f"b/{long}/c.csv", "dear"]) == ["a/...", "b/...", "dear"]
    assert len(set(map(literal, for_plot([f"a{long}.csv", f"b{long}.csv"])))) == 2


def test_the_default_number_of_harvesters_needs_no_new_training():
    found = benchmarks.compare("sour_solo", "value:weights=v0", {"harvesters": [5, 7]}, games=2)
    assert [line.split()[-1] for line in found.untrained] == ["harvesters=5."]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary harvesters", "OPTION=VALUE"),
        ("--vary harvesters=5", "number of values"),
        ("--vary harvesters=5,5", "same game"),
        ("--vary harvesters=5,many", "'many' is not a value"),
        ("--vary harvesters=5,99", "harvesters"),
        ("--vary players=2,3", "an option of sour_solo"),
        ("--vary harvesters=5,7 --vary sour_set=3,4", "one option at a time"),
        ("--vary harvesters=5,7 --harvesters 6", "cannot be given too"),
        ("--vary harvesters=5,7 --opponent random", "no seat for an opponent"),
        ("--vary harvesters=5,7 --tune 1", "no weights of ours"),
    ],
)
def test_mistakes_are_named(flags, message):
    assert message in run(f"compare sour_solo --agent greedy {flags}", fails=True).output


def test_format_1_keeps_its_figures_and_columns(tmp_path):
    found, sample = (
        json.loads(run(SAMPLE).stdout),
        json.loads((DATA / "formats" / "comparison-1.json").read_text()),
    )
    assert found.keys() >= sample.keys()
    for new, old in zip(found["variations"], sample["variations"], strict=True):
        assert new.keys() >= old.keys()
        assert new["score_difference"] == pytest.approx(old["score_difference"])
    new, old = (
        next(csv.reader(path.read_text().splitlines()))
        for path in (tmp_path / "comparison.csv", DATA / "formats" / "comparison-1.csv")
    )
    assert new[: len(old)] == old
