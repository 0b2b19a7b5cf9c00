"""Today's code against the set of every release. `freeze.py` says how a set is made."""

import functools
import json
import shutil

import pytest
from releases.comparing import Digests, demand_columns, demand_keys, losses
from releases.freeze import FORFEIT_WARNING, KINDS, SETS, complete, kind_module

ENTRIES = [path.relative_to(SETS) for path in sorted(SETS.glob("*/*/*.json"))]


@pytest.fixture(scope="module")
def copy_of(tmp_path_factory):
    """Checks run in a copy of their set, since some of them write."""
    return functools.cache(
        lambda version: shutil.copytree(SETS / version, tmp_path_factory.mktemp("set") / "it")
    )


@pytest.mark.filterwarnings(f"ignore:{FORFEIT_WARNING}")
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.with_suffix("").as_posix())
def test_what_a_release_did_still_holds(entry, copy_of, monkeypatch):
    version, kind, _ = entry.parts
    monkeypatch.chdir(copy_of(version))
    kind_module(kind).check(**json.loads((SETS / entry).read_text(encoding="utf-8")))


def test_each_release_has_its_set():
    assert {entry.parts[0] for entry in ENTRIES} >= {"0.1.0", "0.2.0", "0.3.0"}
    assert {entry.parts[1] for entry in ENTRIES} == set(KINDS)


def test_freezing_adds_what_is_missing_and_changes_nothing(tmp_path):
    tmp_path /= "set"  # the folders beside a set count as other sets
    assert "decks/csv.json" in list(complete(tmp_path, ["decks"]))
    deck, entry = tmp_path / "files/decks/cards.csv", tmp_path / "decks/csv.json"
    deck.write_text("as it was")
    assert list(complete(tmp_path, ["decks"])) == []
    entry.unlink()
    with pytest.raises(FileExistsError, match="never change"):
        list(complete(tmp_path, ["decks"]))
    assert deck.read_text() == "as it was"
    deck.unlink()
    assert list(complete(tmp_path, ["decks"])) == ["decks/csv.json"]


def test_a_case_that_another_set_has_is_stored_again_only_if_it_differs(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    assert len(list(complete(old, ["decks"]))) == 3
    assert not {"decks/csv.json", "decks/tsv.json"} & set(complete(new, ["decks"]))
    (old / "files/decks/cards.csv").write_text("another file")
    (old / "decks/tsv.json").write_text("another result")
    assert {"decks/csv.json", "decks/tsv.json"} <= set(complete(new, ["decks"]))


def test_an_output_may_change_its_figures_and_gain_keys_but_lose_none():
    demand_keys({"rows": [{"a": 1}, {"b": 2}]}, {"rows": [{"a": 3, "b": 4, "c": 5}]})
    with pytest.raises(AssertionError, match=r"/rows/\*/b is gone"):
        demand_keys({"rows": [{"a": 1}, {"b": 2}]}, {"rows": [{"a": 1}], "b": 2})
    demand_columns("a,b\n1,2", "a,b,c\n3,4,5")
    with pytest.raises(AssertionError, match="/b is gone"):
        demand_columns("a,b\n1,2", "a,bb\n1,2")


@pytest.mark.parametrize(
    ("info", "kept"),
    [({"a": 1, "b": {"c": 2, "d": 3}, "e": 4}, True), ({"a": 1}, False), ({"a": True, "b": {"c": 2}}, False)],
)
def test_an_info_may_gain_keys_and_no_more(info, kept):
    old, new = Digests(), Digests()
    old.note(info={"a": 1, "b": {"c": 2}})
    new.note(info=info)
    assert (not list(losses(old.result(), new.result()))) == kept
