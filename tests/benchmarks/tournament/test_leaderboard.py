from click.testing import CliRunner
from support import TABLES

from meadowgym.benchmarks import evaluate
from meadowgym.benchmarks.tournament import leaderboard
from meadowgym.cli import meadowgym


def test_it_covers_every_table():
    assert [table[:2] for table in leaderboard._TABLES] == [
        (name, each.get("players", 1)) for name, each in TABLES
    ]


def test_eval_repeats_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(
        leaderboard,
        "_TABLES",
        [
            leaderboard._Table(name, players, 10, 2, 2, 2, 30 * (players > 1))
            for name, players in (("dandelions", 3), ("sour_solo", 1))
        ],
    )
    result = CliRunner().invoke(
        meadowgym, ["leaderboard", "--out", str(tmp_path / "page.md")], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    _, *sections = (tmp_path / "page.md").read_text().split("\n## ")
    repeats = evaluate("dandelions", "value", games=30, players=3), evaluate("sour_solo", "value", games=10)
    for section, repeat in zip(sections, repeats, strict=True):
        rows = {line.split("`")[1]: line for line in section.splitlines() if line.startswith("| `")}
        assert sorted(rows) == sorted(leaderboard.AGENTS)
        assert f"{repeat.score:.1f}" in rows["value"]
    assert "which does not exclude a tie" in sections[0]
    assert "games against `mcts:simulations=30`, at" in sections[0]
