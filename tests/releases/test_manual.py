"""Programs that follow the last release's manual still run.

A block in tests/data/manual may be changed only as an upgrade step in the changelog says.
"""

import pytest
from manual import PAGES, RELEASED, python_of, run_python
from releases.freeze import freeze_manual


def not_run_today(released):
    """The pages whose blocks no page of today begins with. `test_docs.py` runs all the others."""
    today = [python_of(page) for page in PAGES]
    programs = {page: python_of(page) for page in sorted(released.glob("*.md"))}
    assert programs, f"{released} holds no page"
    return [page for page, old in programs.items() if not any(new[: len(old)] == old for new in today)]


@pytest.mark.parametrize("page", not_run_today(RELEASED), ids=lambda page: page.stem)
def test_the_python_blocks_of_the_last_release_run_in_order(page, tmp_path, monkeypatch):
    run_python(page, tmp_path, monkeypatch)


def test_a_frozen_page_is_run_as_soon_as_it_differs_from_todays(tmp_path):
    (tmp_path / "dropped.md").write_text("```python\nprint('of the release before')\n```\n")
    freeze_manual(tmp_path)
    assert not_run_today(tmp_path) == []
    page = tmp_path / "interfaces.md"
    page.write_text(page.read_text(encoding="utf-8").replace("seed=0", "seed=1", 1), encoding="utf-8")
    assert not_run_today(tmp_path) == [page]
