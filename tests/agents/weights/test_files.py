"""Weights files: what is saved comes back, and damage is one line that names the file."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from file_support import disk_full_after
from support import DATA

from meadowgym import envs
from meadowgym.agents.weights import archives
from meadowgym.agents.weights.files import FILE_NAME, Weights, load_weights, save_weights

HEADER = {
    "kind": "value",
    "env": "meadowgym/dandelions-v0",
    "players": [2],
    "options": {"track": [5, 4, 3, 2, 1]},
    "network": {"hidden": [3]},
    "training": {"steps": 7},
}
MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)
WEIGHTS = Weights(arrays={"w": MATRIX, "count": np.array(4)}, **HEADER)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def archive(header=None, method=zipfile.ZIP_DEFLATED, **members):
    text = (
        header if isinstance(header, bytes) else json.dumps({"format": 1} | HEADER | (header or {})).encode()
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as packed:
        for name, data in ({"header": npy(np.frombuffer(text, np.uint8))} | members).items():
            packed.writestr(f"{name}.npy", data)
    return file.getvalue()


def assert_whole(weights):
    assert {name: getattr(weights, name) for name in HEADER} == HEADER
    assert {name: array.tolist() for name, array in weights.arrays.items()} == {
        "w": MATRIX.tolist(),
        "count": 4,
    }


def test_saved_weights_open_from_their_file_their_folder_and_numpy(tmp_path):
    save_weights(WEIGHTS, tmp_path / FILE_NAME)
    assert_whole(load_weights(tmp_path / FILE_NAME))
    assert_whole(load_weights(tmp_path))
    with np.load(tmp_path / FILE_NAME) as plain:
        assert (plain["w"] == MATRIX).all()


def test_the_sample_of_format_1_opens_whole():
    assert_whole(load_weights(DATA / "formats" / "weights-1.npz"))


def _no_header():
    file = io.BytesIO()
    np.savez(file, w=MATRIX)
    return file.getvalue()


DAMAGE = {
    "empty": (b"", "not a MeadowGym weights file"),
    "cut off": (archive(w=npy(MATRIX))[:-30], "cut off or damaged"),
    "another program's": (_no_header(), "it has no header"),
    "flipped bit": (
        archive(method=zipfile.ZIP_STORED, w=npy(MATRIX)).replace(MATRIX.tobytes(), (-MATRIX).tobytes()),
        "the array 'w' is damaged: Bad CRC",
    ),
    "not finite": (archive(w=npy(MATRIX + np.nan)), "the array 'w' holds a number that is not finite"),
    "pickle": (archive(w=npy(np.array([print]))), "pickled objects, which are never loaded"),
    "text": (archive(w=npy(np.array(["a"]))), "must hold plain numbers"),
    "huge claim": (
        archive(w=npy(MATRIX).replace(b"(2, 3), }" + b" " * 12, b"(2, 3000000000000), }")),
        "its shape does not match its size",
    ),
    "bzip2": (archive(method=zipfile.ZIP_BZIP2), "packed in a way that numpy does not use"),
    "newer": (archive({"format": 2}), "format 2 is newer"),
    "header not JSON": (archive(b"{"), "its header is damaged"),
    "header a list": (archive(b"[]"), "must be a JSON object"),
    "header nested": (archive(b"[" * 10**5), "nested more than"),
    "no kind": (archive({"kind": None}), "kind must be a name"),
    "players": (archive({"players": 2}), "players must be a list"),
    "network": (archive({"network": 3}), "network must be a JSON object"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_one_line_with_the_file_and_the_cause(damage, tmp_path):
    data, message = DAMAGE[damage]
    (tmp_path / "bad.npz").write_bytes(data)
    with pytest.raises(ValueError, match=rf"^\S+bad\.npz: .*{message}.*$"):
        load_weights(tmp_path / "bad.npz")


def test_an_archive_that_unpacks_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    (tmp_path / "big.npz").write_bytes(archive(w=npy(np.zeros(2**21, np.uint8))))
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(archives, "_array", pytest.fail)
    with pytest.raises(ValueError, match="1 MiB unpacked, not 2 and 2"):
        load_weights(tmp_path / "big.npz")


def test_neither_diverged_weights_nor_a_full_disk_replace_good_ones(tmp_path):
    path = tmp_path / FILE_NAME
    save_weights(WEIGHTS, path)
    with pytest.raises(ValueError, match=r"was not written: .* not finite"):
        save_weights(replace(WEIGHTS, arrays={"w": MATRIX + np.inf}), path)
    with pytest.raises(OSError, match=FILE_NAME), disk_full_after(100):
        save_weights(replace(WEIGHTS, arrays={}), path)
    assert_whole(load_weights(path))
    assert list(tmp_path.iterdir()) == [path]


def test_an_array_reaches_a_kernel_only_in_the_form_that_was_demanded(tmp_path):
    (tmp_path / "odd.npz").write_bytes(archive(w=npy(np.asfortranarray(MATRIX, ">f2")), big=npy(1e300)))
    weights = load_weights(tmp_path / "odd.npz")
    array = weights.array("w", (None, 3))
    assert (array.dtype, array.flags.carray, array.tolist()) == (np.float32, True, MATRIX.tolist())
    for demand, message in [
        (("w", (None, 4)), r"odd\.npz: the array 'w' must have shape \(any, 4\), not \(2, 3\)"),
        (("w", (2,)), "must have shape"),
        (("w", (2, 3), np.int64), "must have dtype int64, not float16"),
        (("big", ()), "not finite"),
        (("b", (3,)), "the array 'b' is missing"),
    ]:
        with pytest.raises(ValueError, match=message):
            weights.array(*demand)


def test_weights_for_something_else_are_refused_by_name():
    WEIGHTS.check("value", envs.game("dandelions"))
    with pytest.raises(ValueError, match="holds value weights, not ppo"):
        WEIGHTS.check("ppo", envs.game("dandelions"))
    with pytest.raises(ValueError, match="for 2 players, and cannot play meadowgym/dandelions-v0 for 3"):
        WEIGHTS.check("value", envs.game("dandelions", players=3))
    with pytest.raises(ValueError, match="trained on meadowgym/dandelions-v7"):
        replace(WEIGHTS, env="meadowgym/dandelions-v7").check("value", envs.game("dandelions"))
