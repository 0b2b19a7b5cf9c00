"""Whatever the parsers are given, they answer or raise one line of ValueError.

For a longer, unseeded search: FUZZ_EXAMPLES=5000 pytest tests/test_fuzz.py
"""

import contextlib
import csv
import functools
import gzip
import io
import json
import operator
import os
import random
import zipfile

import pytest
from file_support import sample_record, without
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import DATA

from meadowgym import envs
from meadowgym.agents.weights.files import load_weights
from meadowgym.envs.dreadful_meadows.decks.loading import load_deck
from meadowgym.envs.records.files import parse_games
from meadowgym.envs.records.format import last_position
from meadowgym.envs.testing.invariants import check_invariants

EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
fuzz = settings(max_examples=int(EXAMPLES or 60), derandomize=not EXAMPLES, deadline=None, database=None)

AWKWARD = [
    None,
    True,
    0,
    -1,
    3,
    128,
    2**63,
    1.0,
    float("nan"),
    "",
    "forfeit",
    "a\nb",
    [],
    [[]],
    [None],
    {},
    {"": 0},
]
WORDS = st.sampled_from(
    ["leaf", "tree", "dandelions", "test", "seed", "cards", "ended_by", "win", "end", "1"]
)
JSON = st.recursive(
    st.sampled_from(AWKWARD) | st.integers(-2, 40) | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
# Where to cut, how much to take out, and what to put in.
EDITS = st.lists(st.tuples(st.integers(0, 2**20), st.integers(0, 4), st.binary(max_size=3)), max_size=3)


@contextlib.contextmanager
def one_line_at_worst(place):
    try:
        yield
    except ValueError as error:
        assert str(error).startswith(place)
        assert len(str(error).splitlines()) == 1
        assert len(str(error)) < 1500


def edited(data, edits):
    for place, taken, put in edits:
        place %= len(data) + 1
        data = data[:place] + put + data[place + taken :]
    return data


def full_record(name):
    """A short record that has every optional key."""
    record = sample_record(name, moves=6)
    record["agents"] = ["a"] * envs.game(name).players
    record["result"] = {"ended_by": "forfeit", "forfeiter": int(last_position(record).seats[0])}
    return record if name == "dandelions" else record | {"cards": load_deck("standard"), "max_rounds": 9}


def paths(value, items=1):
    """The way to each key, and to the first items of each list."""
    keys = value if isinstance(value, dict) else range(len(value))[:items] if isinstance(value, list) else ()
    for key in keys:
        yield (key,)
        yield from ((key, *rest) for rest in paths(value[key], items))


def value_at(value, path):
    return functools.reduce(operator.getitem, path, value)


def with_value(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = with_value(value[path[0]], path[1:], new)
    return copy


def open_records(data):
    with one_line_at_worst("f"):
        for record in parse_games(data, "f"):
            check_invariants(last_position(record))


@pytest.mark.parametrize("name", envs.GAMES)
def test_each_awkward_value_in_each_key_of_a_record(name):
    record = full_record(name)
    assert last_position(record).done[0]
    for path in paths(record):
        for value in AWKWARD:
            open_records(json.dumps(with_value(record, path, value)).encode())


@fuzz
@given(st.sampled_from(envs.GAMES), st.integers(0, 999), JSON)
def test_any_value_in_any_key_of_a_record(name, choice, value):
    record = full_record(name)
    ways = list(paths(record))
    open_records(json.dumps(with_value(record, ways[choice % len(ways)], value)).encode())


@fuzz
@given(st.sampled_from(envs.GAMES), st.sampled_from([None, 1]), st.booleans(), EDITS)
def test_damaged_bytes_in_a_record_file(name, indent, packed, edits):
    data = (json.dumps(sample_record(name, moves=6), indent=indent) + "\n").encode() * 2
    open_records(edited(gzip.compress(data, mtime=0) if packed else data, edits))


@functools.cache
def varied_positions(name):
    """One position of each shape that random games reach: each phase, with each set of keys."""
    found = {}
    for seed in range(12):
        for states in envs.replay(sample_record(name, seed)):
            position = without(states.position(), "totals")
            turn = position.get("turn", {})
            found[turn.get("phase"), *turn, "trigger" in position] = position
    return list(found.values())


def play_position(position):
    """Whatever is accepted must be sound, and stay so until the end."""
    states = None
    with one_line_at_worst(""):
        states = envs.States.from_positions([position] * 4)
    if states is None:
        return
    assert envs.States.from_positions([states.position()]).position() == states.position()
    check_invariants(states)
    states.playout()
    check_invariants(states)


@pytest.mark.parametrize("name", envs.GAMES)
def test_each_awkward_value_in_each_key_of_a_position(name):
    position = varied_positions(name)[1 if name != "dandelions" else 0]
    for path in paths(position):
        for value in AWKWARD:
            play_position(with_value(position, path, value))


@pytest.mark.parametrize("name", envs.GAMES)
def test_a_position_with_the_parts_of_others(name):
    """Most of these look plausible, so they reach the checks that random values never do."""
    rng, positions = random.Random(None if EXAMPLES else 0), varied_positions(name)
    parts = [(path, value_at(each, path)) for each in positions for path in paths(each, items=9)]
    by_key = {path[-1]: [value for other, value in parts if other[-1] == path[-1]] for path, _ in parts}
    for _ in range(20 * int(EXAMPLES or 40)):
        position = rng.choice(positions)
        for _ in range(rng.randint(1, 3)):
            path = rng.choice([path for path in paths(position, items=9) if path[0] != "options"])
            old = value_at(position, path)
            near = [old - 1, old + 1] if type(old) is int else [None]
            position = with_value(position, path, rng.choice(rng.choice([by_key.get(path[-1], near), near])))
        play_position(position)


@fuzz
@given(st.sampled_from(envs.GAMES), st.integers(0, 999), st.integers(0, 999), JSON)
def test_any_value_in_any_key_of_a_position(name, which, choice, value):
    positions = varied_positions(name)
    position = positions[which % len(positions)]
    ways = list(paths(position))
    play_position(with_value(position, ways[choice % len(ways)], value))


@fuzz
@given(st.sampled_from(["positions-1.jsonc", "records-2.jsonl"]), EDITS)
def test_damaged_bytes_in_a_file_of_positions(name, edits):
    open_records(edited((DATA / "formats" / name).read_bytes(), edits))


@fuzz
@given(
    st.sampled_from(envs.GAMES), JSON | st.from_regex(r"(?i) ?(sprite|feed|buy|[1-6]) ?(-?\d(,\d)?|c?cw)?\s?")
)
@example("sour_solo", "Sprite 0, 0\n")
def test_any_text_is_a_legal_move_or_is_refused(name, move):
    states = last_position(sample_record(name, moves=0))
    with one_line_at_worst(""):
        assert states.masks[0, states.parse_move(move)]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "file"


def open_deck(path, data):
    path.write_bytes(data)
    with one_line_at_worst(str(path)):
        check_invariants(envs.States.lanes(envs.game("sour_solo", cards=path), 1, seed=0))


@fuzz
@given(st.sampled_from(["formats/deck-1.csv", "formats/deck-1.xlsx", "sheets/error.xls"]), EDITS)
def test_damaged_bytes_in_a_deck(scratch, name, edits):
    open_deck(scratch, edited((DATA / name).read_bytes(), edits))


CELLS = st.text(max_size=6) | st.sampled_from(
    ["vp", "Tree", "copies", "total", "100", "0", "3 VP", "1e9", "=", "x"]
)


@fuzz
@given(st.sampled_from(",;\t "), st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9), CELLS), max_size=4))
def test_any_text_in_any_cell_of_a_deck(scratch, separator, changes):
    table, file = list(csv.reader((DATA / "formats" / "deck-1.csv").read_text().splitlines())), io.StringIO()
    for row, column, cell in changes:
        table[row][column : column + 1] = [cell]
    csv.writer(file, delimiter=separator).writerows(table)
    open_deck(scratch, file.getvalue().encode())


def with_edited_member(name, choice, edits):
    """Damage inside a zip file, with checksums that are right."""
    file = io.BytesIO()
    with zipfile.ZipFile(DATA / name) as source, zipfile.ZipFile(file, "w") as copy:
        members = source.namelist()
        for member in members:
            copy.writestr(
                member, edited(source.read(member), edits * (member == members[choice % len(members)]))
            )
    return file.getvalue()


@fuzz
@given(st.sampled_from(["sheets/merged.xlsx", "sheets/merged.ods"]), st.integers(0, 99), EDITS)
def test_damage_inside_a_workbook(scratch, name, choice, edits):
    open_deck(scratch, with_edited_member(name, choice, edits))


@fuzz
@given(st.none() | st.integers(0, 99), EDITS)
def test_damage_to_a_weights_file_and_inside_it(scratch, choice, edits):
    name = "formats/weights-1.npz"
    whole = edited((DATA / name).read_bytes(), edits)
    scratch.write_bytes(whole if choice is None else with_edited_member(name, choice, edits))
    with one_line_at_worst(str(scratch)):
        assert load_weights(scratch).array("w", (2, 3)).flags.carray
