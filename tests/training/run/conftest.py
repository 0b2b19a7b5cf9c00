import pytest

from meadowgym.training import trainer


@pytest.fixture
def counter_stands_in_for_td(monkeypatch):
    monkeypatch.setitem(trainer._TRAINERS, "td", ("run_support", "Counter"))
