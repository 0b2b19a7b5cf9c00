import pytest
from doc_tables import DOCS, PAGES, refreshed

from meadowgym import envs


@pytest.mark.parametrize("page", PAGES)
def test_a_games_page_describes_the_codes_observation_and_actions(page):
    text, tables = refreshed(page)
    assert tables > 0
    assert text == (DOCS / page).read_text(encoding="utf-8"), "run: python tests/doc_tables.py"


def test_sour_solo_has_the_layout_for_two_without_a_rival():
    """Its page says so, in place of tables of its own."""
    solo, pair = envs.game("sour_solo"), envs.game("dreadful_meadows")
    assert solo.layout.fields == tuple(field for field in pair.layout.fields if "rival" not in field.name)
    assert solo.actions == pair.actions
