import csv
import json
import re
from html import escape, unescape

import numpy as np
import pytest
from click.testing import CliRunner
from releases.studies import TINY, demand_earlier_outputs
from support import DATA

from meadowgym import envs
from meadowgym.agents.dreadful_meadows import search
from meadowgym.agents.weights.files import load_weights
from meadowgym.benchmarks.statistics.intervals import UNKNOWN, Estimate
from meadowgym.benchmarks.study import run, run_study, wording
from meadowgym.benchmarks.study.plan import Plan
from meadowgym.benchmarks.study.questions.pairings import cell_rows
from meadowgym.benchmarks.study.rankings import hardest, strongest
from meadowgym.benchmarks.study.sampler import Sample, Sampler, balanced_lanes, mean_by_pairing
from meadowgym.benchmarks.study.variance import across_agents, shares, within_agent
from meadowgym.benchmarks.tournament import runner
from meadowgym.cli import meadowgym
from meadowgym.envs.records.format import last_position

NAMES = ["jack", "nina", "igor", "luna", "leaf"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A whole study of a deck of one's own, with tuning, at the least size."""
    place = tmp_path_factory.mktemp("study")
    rows = [["vp", "gummy", "phantom", "treacle", "pumpkin", "tree"], *envs.game("sour_solo").deck[::-1]]
    (place / "<b>.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    words = ["study", "--quick", "--out", place / "out", "--cards", place / "<b>.csv", "--tune", 0.002]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "QUICK", TINY)
        # However small its budget, the champion rolls out each move on its shortlist.
        patch.setattr(search, "STYLE", search.STYLE._replace(moves=2, turns=1))
        result = CliRunner().invoke(meadowgym, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return place / "out"


def table(folder, name, /, **wanted):
    rows = csv.DictReader((folder / f"{name}.csv").read_text().splitlines())
    return [row for row in rows if wanted.items() <= row.items()]


def findings(folder, containing=""):
    found = json.loads((folder / "study.json").read_text())["findings"]
    return [finding for answer in found.values() for finding in answer if containing in finding]


def shown_rows(folder, caption):
    """The rows of the report's table whose caption starts like this."""
    page = (folder / "report.html").read_text(encoding="utf-8").replace("\N{NO-BREAK SPACE}", " ")
    rows = page.partition(f"<caption>{caption}")[2].partition("</table>")[0].split("<tr>")[1:]
    head, *body = ([unescape(cell) for cell in re.findall(r"<t[hd]>(.*?)</t[hd]>", row)] for row in rows)
    return [dict(zip(head, cells, strict=True)) for cells in body]


def interval(text):
    return [float(end.rstrip("%")) for end in re.search(r"\[(\S+), (\S+)\]", text).groups()]


def test_a_difference_is_called_unresolved_just_when_its_printed_interval_holds_zero(folder):
    verdicts = re.findall(
        r"(\[[+-][^]]+\]) points(, which is not resolved| \(|\.)", " ".join(findings(folder))
    )
    resolved = [low > 0 or high < 0 for low, high in (interval(text) for text, _ in verdicts)]
    assert resolved == ["not resolved" not in words for _, words in verdicts]
    assert set(resolved) == {True, False}


def test_a_ranking_follows_from_the_gaps_that_it_prints(folder):
    rankings = findings(folder, "and differs from that by")
    assert len(rankings) == 7
    for finding in rankings:
        verdict, _, figures = finding.partition(". The mean score is ")
        leader, *others = re.findall(r"(\[[^]]+\]) for ((?:Sour )?\w+)", figures)
        tied = [leader[1], *(name for gap, name in others if interval(gap)[0] <= 0 <= interval(gap)[1])]
        among = f"too close to call {'among' if len(tied) > 2 else 'between'} {wording.in_words(tied)}"
        assert verdict.endswith(" is " + {1: leader[1], 5: "too close to call"}.get(len(tied), among))


def test_the_weakest_agent_to_earn_an_award_is_the_first_in_the_table_that_does(folder):
    rows = shown_rows(folder, "Every agent and budget")
    for award in ("Win", "Silver", "Gold"):
        (finding,) = [text for text in findings(folder, "shown to earn it") if text.startswith(award)]
        for level, words in ((50, "more often than not"), (90, "nine times in ten")):
            row = next((row for row in rows if interval(row[award])[0] > level), None)
            claim = row and f"{words} is {row['agent']}, in {row[award]} of {row['games']} games"
            assert (claim or f"no agent is shown to earn it {words}") in finding
    assert findings(folder, "the weakest agent shown")


def test_a_sentence_counts_the_games_of_its_own_comparison(folder):
    rereadings = findings(folder, "the mean score against Sour")
    assert len(rereadings) == 6
    assert all("10 games against Sour" in text and "Over all 50 games" in text for text in rereadings)
    (jack, *_) = shown_rows(folder, "Win share by Confectioner")
    (row,) = table(folder, "seats", game="dreadful_meadows", players="2", name="jack")
    assert jack["Dreadful Meadows for 2"].endswith(f" of {row['games']} games")


def test_a_result_has_one_interval_wherever_it_is_given(folder):
    (floor,) = findings(folder, "With blank cards")
    (row,) = [
        row for row in shown_rows(folder, "Each deck") if f"({row['agent']}, {row['deck']} deck" in floor
    ]
    assert f"the mean score is {row['mean score']}," in floor
    summary = " ".join(json.loads((folder / "study.json").read_text())["summary"])
    (value,) = [row for row in shown_rows(folder, "Every agent and budget") if row["agent"] == "value"]
    assert all(value[column] in summary for column in ("mean score", "Win", "Gold"))
    share = re.search(r"The pairing explains (\d+% \[\d+%, \d+%\])", summary)[1]
    assert findings(folder, f"{share} from the pairing")


def test_rounding_never_hides_whether_a_difference_is_resolved():
    assert wording.points_and_verdict(Estimate(10.2, 8.8, 11.7)) == "+10.2 [+8.8, +11.7] points"
    assert wording.points_and_verdict(Estimate(0.21, 0.02, 0.4)) == "+0.21 [+0.02, +0.40] points"
    assert "[-0.02, +0.42] points, which is not" in wording.points_and_verdict(Estimate(0.2, -0.02, 0.42))
    assert wording.award_rate(Estimate(0.92, 0.9003, 0.94)) == "92.00% [90.03%, 94.00%]"
    assert wording.award_rate(Estimate(0.99988, 0.999629, 0.999977)) == "99.988% [99.963%, 99.998%]"
    assert wording.award_rate(Estimate(1, 0.977, 1)) == "100.0% [97.7%, 100.0%]"
    assert not wording.is_resolved(UNKNOWN)


def test_a_pairing_whose_few_scores_tie_still_has_an_interval():
    made = Made(np.full((2, 5, 5), 80.0))
    assert all(row["score"].low < 79 for row in cell_rows(made))


def test_the_report_holds_every_finding_and_needs_nothing_else(folder):
    page, summary = (folder / "report.html").read_text(), json.loads((folder / "study.json").read_text())
    assert len(summary["findings"]) == 10
    for finding in (finding for found in summary["findings"].values() for finding in found):
        assert escape(finding) in page
        assert "deck" in finding or finding.startswith("Dandelions")
        assert not re.search(r"\b(nan|inf)\b", finding)
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    assert page.count("<img") == len(list(folder.glob("figures/*.png")))
    assert "&lt;b&gt;.csv" in page
    assert (
        summary["options"]["cards"]
        == load_weights(folder / "tuned").options["cards"]
        == envs.game("sour_solo").deck[::-1]
    )


def test_findings_and_tables_agree(folder):
    cells = table(folder, "pairings", agent="value", deck="custom")
    assert [row["confectioner"] == row["sour"] for row in cells] == [
        row["one_box"] == "False" for row in cells
    ]
    means = np.reshape([float(row["score"]) for row in cells], (5, 5))
    summary = json.loads((folder / "study.json").read_text())["summary"]
    assert f"(value) averages {means.mean():.1f} [" in summary[2]
    counted = table(folder, "scores", agent="value", confectioner="nina", sour="leaf")
    assert (
        np.average([int(row["score"]) for row in counted], weights=[int(row["games"]) for row in counted])
        == means[1, 4]
    )
    points = sum(float(row["value"]) for row in table(folder, "play", agent="value", topic="points"))
    assert points == pytest.approx(means.mean(), abs=1e-3)
    seats = table(folder, "seats", game="dreadful_meadows", players="4", kind="seat")
    assert sum(float(row["win_share"]) for row in seats) == pytest.approx(1, abs=1e-4)


def test_luck_is_measured_within_the_plans_cap_on_searches(folder):
    measured = {row["agent"] for row in table(folder, "variance")}
    assert measured == {"greedy", "mcts:simulations=2", "champion:simulations=2", "all three"}
    assert (Plan().capped(25), run.QUICK.capped(25), run.QUICK.capped(6)) == (25, 16, 6)


def test_the_extreme_deals_replay_as_listed(folder):
    for end in ("hardest", "easiest"):
        records = envs.read_records(folder / f"{end}_deals.jsonl")
        for row, record in zip(table(folder, "deals", end=end), records, strict=True):
            outcome = last_position(record).outcome()
            listed = int(row["lane"]), [row["confectioner"]], row["sour"]
            assert (record["deal"]["lane"], outcome["confectioners"], outcome["sour"]) == listed


def test_a_deal_counts_as_proven_just_when_a_game_of_it_shows_that(folder):
    searched = table(folder, "searched_deals")
    for row, record in zip(searched, envs.read_records(folder / "searched_deals.jsonl"), strict=True):
        outcome = last_position(record).outcome()
        assert (record["deal"]["lane"], outcome["sour"]) == (int(row["lane"]), row["sour"])
        assert int(row["value_score"]) <= outcome["scores"][0] == int(row["best_score"])
    assert any(int(row["value_score"]) < 60 <= int(row["best_score"]) for row in searched)
    shares = table(folder, "winnable")
    assert [row["deck"] for row in shares] == ["custom"] * 6 + ["random"] * 6
    for row in shares:
        own = [
            each for each in searched if each["deck"] == row["deck"] and row["sour"] in ("all", each["sour"])
        ]
        for goal, points in (("winnable", 40), ("gold", 60)):
            left = sum(int(each["best_score"]) < points for each in own)
            assert int(row[f"{goal}_open"]) == left
            assert float(row[goal]) == pytest.approx(1 - left / int(row["deals"]))


def test_the_best_known_scores_stand_beside_the_fair_players_on_the_same_deals(folder):
    value, champion = table(folder, "best_known")
    (ladder,) = table(folder, "skill", agent="value")
    assert (value["score"], value["games"], champion["games"]) == (ladder["score"], "50", "50")
    assert float(value["best_known"]) - float(value["score"]) == pytest.approx(float(value["gain"]), abs=1e-3)
    assert float(value["gain"]) > 0


def test_format_1_keeps_its_files_and_columns(folder):
    sample = json.loads((DATA / "formats" / "study-1.json").read_text())
    assert json.loads((folder / "study.json").read_text()).keys() >= sample.keys()
    columns = {f"{path.name}: {path.read_text().splitlines()[0]}" for path in folder.glob("*.csv")}
    assert columns >= set((DATA / "formats" / "study-1-columns.txt").read_text().splitlines())
    demand_earlier_outputs(folder)


def test_plain_lines_open_the_report(folder):
    summary, page = json.loads((folder / "study.json").read_text()), (folder / "report.html").read_text()
    assert len(summary["summary"]) == 11
    assert all(page.index(escape(line)) < page.index("<img") for line in summary["summary"])


def test_each_random_deck_has_a_row_with_its_shape(folder):
    source = envs.game("sour_solo", cards="random")
    for lane, row in enumerate(table(folder, "decks")):
        deck = np.array(source.deck_of(envs.Deal("test", 0, lane)))
        assert float(row["candy"]) == pytest.approx(deck[:, 1:].sum(axis=1).mean(), abs=1e-3)
    assert lane == TINY.decks - 1


def test_a_target_is_the_highest_that_is_reached_often_enough(folder):
    pairing = {"agent": "greedy", "confectioner": "igor", "sour": "nina"}
    counted = table(folder, "scores", **pairing)
    scores = np.repeat([int(row["score"]) for row in counted], [int(row["games"]) for row in counted])
    (row,) = table(folder, "targets", **pairing)
    for percent in (90, 50, 10):
        target = int(row[f"target_{percent}"])
        assert np.mean(scores >= target) >= percent / 100 > np.mean(scores > target)
    assert len(table(folder, "cards", agent="value")) == 36


def test_a_second_run_plays_nothing_and_finds_the_same(folder, monkeypatch):
    summary = json.loads((folder / "study.json").read_text())
    monkeypatch.setattr(runner, "play", pytest.fail)
    game = envs.game("sour_solo", **summary["options"])
    sampler = Sampler(game, TINY, 0, str(folder / "tuned"), runner.Runner(shards=folder / "pieces"))
    assert {section.question: section.findings for section in run.answers(sampler)[1]} == summary["findings"]


def test_rounds_hold_each_pairing_once_and_all_decks_share_them():
    game = envs.game("sour_solo")
    lanes = balanced_lanes(game, 3, 4)
    states = envs.States(game, [envs.Deal("test", 3, lane) for lane in lanes])
    dealt = [
        (*states.outcome(row)["confectioners"], states.outcome(row)["sour"]) for row in range(len(lanes))
    ]
    assert dealt == 4 * [(own, sour) for own in NAMES for sour in NAMES]
    assert len(set(lanes)) == 100
    assert balanced_lanes(envs.game("sour_solo", cards="blank"), 3, 2) == lanes[:50]


class Made:
    agent = deck = "made up"
    labels, cell = Sample.labels, Sample.cell

    def __init__(self, scores):
        self.scores = scores


def test_rankings_find_a_planted_difference_and_seldom_invent_one():
    rng = np.random.default_rng(0)
    scores = rng.normal(50, 10, (200, 5, 5))
    scores[:, :, 3] -= 5
    scores[:, [0, 2]] += 5
    assert hardest(Made(scores)).verdict == "Sour Luna"
    assert strongest(Made(scores)).verdict in ("Jack (or Igor)", "Igor (or Jack)")
    assert "too close to call between" in strongest(Made(scores)).finding(Made(scores))
    alike = [hardest(Made(rng.normal(50, 10, (20, 5, 5)))) for _ in range(500)]
    assert 0.01 < np.mean([len(ranking.rivals) < 4 for ranking in alike]) < 0.06


def test_the_mean_over_pairings_is_covered_however_they_differ():
    rng, means = np.random.default_rng(0), np.arange(25.0).reshape(5, 5) * 3
    hits = [not mean_by_pairing(rng.normal(means, 10, (4, 5, 5))).excludes(means.mean()) for _ in range(2000)]
    assert 0.935 < np.mean(hits) < 0.965


def test_the_variance_is_split_as_it_was_planted():
    rng, rounds = np.random.default_rng(0), 400
    agent = np.reshape([-2, 2], (2, 1, 1, 1))  # a variance of 4
    pairing = np.sqrt(2) * (np.arange(25) - 12) / np.arange(25).std()
    deal, together = rng.normal(0, 1, (rounds, 25)), rng.normal(0, 1, (2, 1, rounds, 25))
    scores = agent + pairing + deal + together + rng.normal(0, np.sqrt(2), (2, 4, rounds, 25))
    for split, some, planted in (
        (across_agents, scores, [0.4, 0.3, 0.1, 0.2]),
        (within_agent, scores[:1], [1 / 3] * 3),
    ):
        found = shares(split, some).values()
        assert [share.mean for share in found] == pytest.approx(planted, abs=0.015)
        assert all(0.001 < share.high - share.low < 0.05 for share in found)


def test_the_shares_of_a_small_sample_sum_to_one_though_a_part_comes_out_negative():
    scores = np.random.default_rng(0).normal(0, 1, (20, 1, 4, 3, 25))
    assert any(min(within_agent(each).values()) < 0 for each in scores)
    for found in (shares(within_agent, each).values() for each in scores):
        assert sum(share.mean for share in found) == pytest.approx(1)
        assert all(0 <= share.low <= share.mean <= share.high <= 1 for share in found)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"size": 0}, "size must be"),
        ({"size": 0.1, "quick": True}, "one of"),
        ({}, "holds files but no study"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_overwritten(arguments, message, tmp_path):
    (tmp_path / "scores.csv").write_text("mine")
    with pytest.raises(ValueError, match=message):
        run_study(tmp_path, **arguments)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
