import re

import pytest
from click.testing import CliRunner
from support import TABLES

from meadowgym.agents.dreadful_meadows import search
from meadowgym.benchmarks import evaluate
from meadowgym.benchmarks.leaderboard import page, plan, tables
from meadowgym.cli import meadowgym


@pytest.fixture
def short_searches(monkeypatch):
    """The page is under test here, not the strength of its two slowest agents."""
    slow, quick = "ppo:simulations=100", "ppo:simulations=2"
    monkeypatch.setattr(tables, "AGENTS", [quick if name == slow else name for name in tables.AGENTS])
    monkeypatch.setitem(tables.SEARCHERS, quick, tables.SEARCHERS[slow])
    monkeypatch.delitem(tables.SEARCHERS, slow)
    monkeypatch.setitem(search.SIMULATIONS, 1, 8)


def test_it_covers_every_table_and_random_decks():
    games = [table.game for table in tables.TABLES]
    assert {(game.name, game.players) for game in games} == {
        (n, each.get("players", 1)) for n, each in TABLES
    }
    assert any(game.options.get("cards") == "random" for game in games)
    assert all(table.entrants(0).keys() >= tables.SEARCHERS.keys() for table in tables.TABLES)


def test_cheap_pairs_get_all_their_games_and_the_rest_split_the_budget_by_urgency():
    cheap = plan.Need(("a", "b"), 500, 10, 0.05)
    near, far = plan.Need(("c", "d"), 500, 20_000, 1), plan.Need(("e", "f"), 500, 20_000, 0.25)
    first, second = plan.share_out([[cheap, near], [far]], size=1)
    assert first["a", "b"] == 500
    assert first["c", "d"] == pytest.approx(4 * second["e", "f"], abs=3)
    assert 0.8 < (first["c", "d"] + second["e", "f"]) * 40 / plan.BUDGET < 0.9  # the rest is for the pilots
    assert plan.share_out([[cheap, near]], size=20) == [{("a", "b"): 500, ("c", "d"): 500}]


def test_eval_repeats_its_rows_and_small_samples_stay_open(tmp_path, monkeypatch, short_searches):
    small = [tables.Table("Three", "dandelions", {"players": 3}, 30), tables.Table("Solo", "sour_solo", {})]
    monkeypatch.setattr(page, "TABLES", small)
    out = tmp_path / "page.md"
    result = CliRunner().invoke(meadowgym, ["leaderboard", "--out", str(out), "--size", "0.0003"])
    assert result.exit_code == 0, result.output
    _, three, solo = out.read_text().split("\n## ")
    ranked = [re.findall(r"^\| `([^`]+)` \|.*$", section, re.MULTILINE) for section in (three, solo)]
    assert sorted(ranked[1]) == sorted(tables.AGENTS)
    assert set(tables.AGENTS) - set(ranked[0]) <= {"value:weights=v0"}
    assert "**too close to call**" in three
    assert "games against `mcts:simulations=30`, at" in three

    one, other, share, games = re.findall(r"\| `(\S+)` against `(\S+)` \| (.*?) \| ([\d,]+) \|", three)[-1]
    repeat = evaluate("dandelions", one, other, games=int(games.replace(",", "")), players=3)
    assert f"{repeat.win_share:.1%}" == share
    row = next(line for line in solo.splitlines() if line.startswith("| `value` |")).split(" | ")
    assert f"{evaluate('sour_solo', 'value', games=int(row[-3].replace(',', ''))).score:.1f}" == row[3]
