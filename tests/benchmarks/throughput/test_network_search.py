import pytest

from meadowgym.benchmarks.throughput import network_search, peers, sections, timing


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(network_search, "GAMES", 8)
    monkeypatch.setattr(network_search, "BUDGET", 4)


def test_our_side_counts_the_simulations_that_it_ran(monkeypatch):
    monkeypatch.setattr(peers, "installed", lambda peer: peer == "torch")
    (figure,) = sections.SECTIONS["network_search"].measure(timing.Effort(2, 0, 8))
    assert (figure.name, len(figure.samples), figure.ratio) == ("Dandelions, torch", 2, None)
    assert network_search.ours(sections.DANDELIONS).lap().amount == 8 * 4


@pytest.mark.skipif(not (peers.installed("mctx") and peers.installed("Pgx")), reason="the bench extra has it")
def test_mctx_searches_as_many():
    assert network_search.mctx_connect_four().lap().amount == 8 * 4
