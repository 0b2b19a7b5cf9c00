"""Files of records: the forms that we read, damage and its place, and what a full disk leaves."""

import gzip
import json
import tracemalloc

import numpy as np
import pytest
from file_support import disk_full_after, random_game, sample_record
from support import DATA

from meadowgym import envs
from meadowgym.envs.records.files import append_records, parse_games, read_records, write_records
from meadowgym.envs.records.format import last_position, located
from meadowgym.envs.records.recorder import Recorder
from meadowgym.envs.util import json_lines


def three():
    return [sample_record(seed=seed) | {"agents": ['Zoë "{"', "股\\"]} for seed in range(3)]


def lines(records, end="\n", **style):
    return "".join(json.dumps(record, ensure_ascii=False, **style) + "\n" for record in records).replace(
        "\n", end
    )


FORMS = {
    "lines": lambda records: lines(records).encode(),
    "no last line end": lambda records: lines(records).strip().encode(),
    "blank lines": lambda records: lines(records, "\n \n\n").encode(),
    "Windows": lambda records: lines(records, "\r\n").encode("utf-8-sig"),
    "old Mac": lambda records: lines(records, "\r").encode(),
    "PowerShell": lambda records: lines(records, "\r\n").encode("utf-16"),
    "joined": lambda records: b"".join(lines([record]).encode("utf-8-sig") for record in records),
    "gzip": lambda records: gzip.compress(lines(records).encode("utf-8-sig")),
    "pretty": lambda records: lines(records, indent=2).encode(),
    "pretty, flush left": lambda records: lines(records, indent=0).encode(),
    "array": lambda records: lines([records]).encode(),
    "pretty array": lambda records: lines([records], indent=1).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_records_from_a_file_and_from_bytes(form, tmp_path):
    data = FORMS[form](three())
    (tmp_path / "games").write_bytes(data)
    assert list(read_records(tmp_path / "games")) == list(parse_games(data)) == three()


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_what_is_written_and_added_reads_back(name, tmp_path):
    path = tmp_path / name
    write_records(path, iter(three()[:1]))
    append_records(path, three()[1:])
    assert list(read_records(path)) == three()
    assert path.read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_the_sample_of_format_1_opens_whole():
    records = list(read_records(DATA / "formats" / "records-1.jsonl"))
    assert {record["game"] for record in records} == set(envs.GAMES)
    for record in records:
        outcome = last_position(record).outcome()
        result = record.get("result", {"ended_by": None})
        assert {key: outcome[key] for key in result} == result


DAMAGE = {
    "cut off": (lambda line: line[:99], r"line 2, column \d+: the record is cut off"),
    "cut off, then blank": (lambda line: line[:99] + "\n", r"line 2, column \d+: the record is cut off"),
    "not JSON": (lambda line: "games of 3 May", "line 2, column 1: not valid JSON"),
    "not an object": (lambda line: "7", "line 2: a record must be a JSON object"),
    "newer": (lambda line: line.replace('"format": 1', '"format": 3'), "line 2: format 3 is newer"),
    "key twice": (lambda line: line[:-1] + ', "moves": []}', "line 2: the key 'moves' appears twice"),
    "nested": (lambda line: "[" * 33 + "]" * 33, "line 2: .* nested more than 32 deep"),
    "nested past the stack": (lambda line: "[" * 10**5 + "]" * 10**5, "line 2: .* nested more than 32"),
    "long number": (lambda line: "9" * 5000, "line 2: a number has 5,000 digits"),
    "long line": (lambda line: " " * 2**24 + line, "line 2: a record may take at most 16 MiB"),
    "long array": (lambda line: "[" + " " * 2**24, "line 2: a JSON array is read whole, .* a record a line"),
    "illegal move": (
        lambda line: line.replace('"moves": [', '"moves": ["9", '),
        "line 2: move 1: the move '9' is not legal",
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_gives_the_file_the_line_and_the_cause_after_the_good_records(damage):
    spoil, message = DAMAGE[damage]
    first, second, third = lines(three()).splitlines()
    records = parse_games("\n".join([first, spoil(second), third]).encode(), "g.jsonl")
    assert last_position(next(records)).done[0]
    with pytest.raises(ValueError, match=f"^g.jsonl, {message}"):
        list(map(last_position, records))


def test_an_illegal_move_keeps_its_class_and_callers_can_name_the_place_too():
    (record,) = parse_games(lines([sample_record() | {"moves": ["9"]}]).encode(), "g.jsonl")
    with pytest.raises(envs.IllegalMoveError, match=r"^g\.jsonl, line 1: move 1"), located(record):
        last_position(record)
    with pytest.raises(ValueError, match=r"^g\.jsonl, line 1: too dull$"), located(record):
        raise ValueError("too dull")


def test_a_fault_in_a_pretty_record_gives_its_own_line():
    text = lines([sample_record()], indent=2).replace('"dandelions",', "dandelions,")
    with pytest.raises(ValueError, match="line 3, column 11: not valid JSON"):
        list(parse_games(text.encode()))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-20], "the gzip data is cut off"),
        (lambda data: data[:-8] + bytes(8), "the gzip data is damaged"),
        (lambda data: gzip.compress(b""), "holds no records"),
        (lambda data: gzip.compress(b"\n" * 2000), "a record may take at most"),
    ],
)
def test_damaged_empty_and_endless_gzip_data_is_refused(spoil, message, monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_LINES", 1000)
    with pytest.raises(ValueError, match=message):
        list(parse_games(spoil(FORMS["gzip"](three()))))


def test_a_record_comes_before_the_rest_of_the_file_is_read(tmp_path):
    path = tmp_path / "many.jsonl.gz"
    write_records(path, [sample_record() | {"note": "x" * 10**5}] * 100)  # 10 MB, unpacked
    tracemalloc.start()
    assert sum(1 for _ in read_records(path)) == 100
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * 10**6


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
@pytest.mark.parametrize("write", [append_records, write_records])
def test_a_full_disk_names_the_file_and_spoils_nothing(write, name, tmp_path):
    path, records = tmp_path / name, three()
    write_records(path, records[:1])
    before = path.read_bytes()
    with pytest.raises(OSError, match=name), disk_full_after(len(before) + 50):
        write(path, records)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_records_are_added_on_a_new_line_and_never_to_a_file_of_other_things(tmp_path):
    path = tmp_path / "games.jsonl"
    path.write_text(json.dumps(three()[0]))
    append_records(path, three()[1:])
    assert list(read_records(path)) == three()
    path.write_text("vp,gummy\n")
    with pytest.raises(ValueError, match="records cannot be added"):
        envs.batch("dandelions", 1, record=path)
    assert path.read_text() == "vp,gummy\n"


@pytest.mark.parametrize("name", envs.GAMES)
def test_a_batch_records_each_game_that_ends(name, tmp_path):
    batch, ended = envs.batch(name, 3, seed=4, record=tmp_path / "new" / "games.jsonl"), []
    while len(ended) < 5:
        finals = batch.step(batch.random_actions()).final_states
        ended += [(deal, finals.outcome(row)) for row, deal in enumerate(finals.deals)]
    records = read_records(tmp_path / "new" / "games.jsonl")
    assert [(envs.Deal(**record["deal"]), last_position(record).outcome()) for record in records] == ended


def test_a_forfeit_straight_after_a_restart_has_none_of_the_last_games_moves(tmp_path):
    game, deal, row = envs.game("dandelions"), envs.Deal("train", 0), np.array([0])
    states, recorder = envs.States(game, [deal]), Recorder(tmp_path / "games.jsonl", 1)
    for action in random_game(game, deal, moves=5)[0]:
        recorder.note(states, row, np.array([action]))
        states.step([action])
    for _ in range(2):
        states.forfeit()
        recorder.write(states, row)
        states.restart()
    records = list(read_records(tmp_path / "games.jsonl"))
    assert [(len(record["moves"]), record["deal"]["episode"]) for record in records] == [(5, 0), (0, 1)]
    assert [last_position(record).outcome()["forfeiter"] for record in records] == [1, 0]


def test_records_that_follow_a_cut_at_any_place_are_read_before_it_is_reported():
    first, second, _ = lines(three()).splitlines()
    whole = json.dumps(three()[2] | {"mine": [True, None, -1.5e-9, "\u00eb"]})
    for cut in (*range(1, 20), *range(len(whole) - 60, len(whole))):
        read = []
        with pytest.raises(ValueError, match=r"line 2, column \d+: the record is cut off"):
            read.extend(parse_games(f"{first}\n{whole[:cut]}\n{second}".encode()))
        assert read == three()[:2]


def test_nothing_is_added_to_gzip_data_that_is_cut_off(tmp_path):
    path = tmp_path / "games.jsonl.gz"
    path.write_bytes(cut := FORMS["gzip"](three())[:-20])
    with pytest.raises(ValueError, match=r"games\.jsonl\.gz.*cut off"):
        envs.batch("dandelions", 1, record=path)
    assert path.read_bytes() == cut
