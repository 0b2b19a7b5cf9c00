"""An .npz file of plain arrays with a JSON header: the container of weights and checkpoints.

Nothing is unpickled, and no size that a file claims is trusted.
"""

import io
import math
import warnings
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from ...envs.engine.core import Array
from ...envs.util.files import PathLike, replacing
from ...envs.util.formats import MIB, at, compact_json, format_number, json_object, parse_json

MAX_UNPACKED_BYTES = 1024 * MIB
MAX_HEADER_BYTES = 16 * MIB
MAX_ARRAYS = 10_000
_HEADER = "header"
_SUFFIX = ".npy"
_NPY_HEADER_READERS = {(1, 0): npy.read_array_header_1_0, (2, 0): npy.read_array_header_2_0}


def _check_numbers(name: str, array: Array) -> None:
    if array.dtype.kind not in "biuf":
        raise ValueError(f"the array {name!r:.60} must hold plain numbers, not {array.dtype!s:.60}")
    if not np.isfinite(array).all():
        raise ValueError(f"the array {name!r:.60} holds a number that is not finite")


def _check_size(arrays: int, size: int) -> None:
    if arrays > MAX_ARRAYS or size > MAX_UNPACKED_BYTES:
        raise ValueError(
            f"it may hold at most {MAX_ARRAYS:,} arrays and {MAX_UNPACKED_BYTES // MIB:,} MiB unpacked, "
            f"not {arrays:,} and {size // MIB:,}"
        )


def write_archive(
    path: PathLike, header: Mapping[str, Any], arrays: Mapping[str, Array], *, compress: bool = True
) -> None:
    """Write atomically. `header` has the key `format`. What could not be read back is refused."""
    if _HEADER in arrays:
        raise ValueError(f"an array cannot be named {_HEADER!r}")
    members = {_HEADER: np.frombuffer(compact_json(dict(header)).encode(), np.uint8)}
    members |= {name: np.asarray(array) for name, array in arrays.items()}
    with at(f"{path} was not written"):
        _check_size(len(members), sum(array.nbytes for array in members.values()))
        for name, array in members.items():
            _check_numbers(name, array)
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", method) as archive:
        for name, array in members.items():
            with archive.open(name + _SUFFIX, "w") as member:
                npy.write_array(member, array, allow_pickle=False)


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Array:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without limit
        raise ValueError("it is packed in a way that numpy does not use")
    with archive.open(entry) as member:
        data = io.BytesIO(member.read(entry.file_size))
    with warnings.catch_warnings(action="ignore"):
        shape, fortran, dtype = _NPY_HEADER_READERS[npy.read_magic(data)](data)
    if dtype.hasobject:
        raise ValueError("it holds pickled objects, which are never loaded")
    if math.prod(shape) * dtype.itemsize != entry.file_size - data.tell():
        raise ValueError("its shape does not match its size")
    flat = np.frombuffer(data.getvalue(), dtype, offset=data.tell())
    return flat.reshape(shape, order="F" if fortran else "C").astype(dtype.newbyteorder("="), order="C")


def _array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Array:
    name = entry.filename.removesuffix(_SUFFIX)
    try:
        array = _unpack(archive, entry)
    except Exception as error:  # zipfile, zlib and numpy's parser raise a dozen kinds between them
        cause = " ".join(str(error).split()) or "it is cut off"
        raise ValueError(f"the array {name!r:.60} is damaged: {cause:.100}") from None
    _check_numbers(name, array)
    return array


def _header(archive: zipfile.ZipFile, what: str) -> dict[str, Any]:
    if _HEADER + _SUFFIX not in archive.namelist():
        raise ValueError(f"not a MeadowGym {what}: it has no header")
    entry = archive.getinfo(_HEADER + _SUFFIX)
    if entry.file_size > MAX_HEADER_BYTES:
        raise ValueError(f"its header may take at most {MAX_HEADER_BYTES // MIB} MiB")
    text = _array(archive, entry).tobytes()
    with at("its header is damaged"):
        return json_object("it", parse_json(text))


def read_archive(path: PathLike, what: str, newest: int) -> tuple[dict[str, Any], dict[str, Array]]:
    """A file's header and arrays. `what` names its kind in errors, and `newest` is the format that we write.

    The arrays are finite, contiguous and writable. Any fault raises a ValueError that names the file.
    """
    with Path(path).open("rb") as file, at(path):
        if Path(path).stat().st_size > MAX_UNPACKED_BYTES + MAX_HEADER_BYTES:
            raise ValueError(f"a {what} may take at most {MAX_UNPACKED_BYTES // MIB:,} MiB")
        try:
            archive = zipfile.ZipFile(file)
        except Exception:
            raise ValueError(f"not a MeadowGym {what} (.npz), or one that is cut off or damaged") from None
        entries = archive.infolist()
        _check_size(len(entries), sum(entry.file_size for entry in entries))
        header = _header(archive, what)
        format_number(header.get("format"), newest)
        named = {entry.filename.removesuffix(_SUFFIX): entry for entry in entries}
        return header, {name: _array(archive, entry) for name, entry in named.items() if name != _HEADER}


def demand_array(
    arrays: Mapping[str, Array], name: str, shape: Sequence[int | None], dtype: DTypeLike = np.float32
) -> Array:
    """One array, fit for a kernel: of this shape, where None is any length above 0, and of this dtype.

    Floats of another width are converted, so weights may be stored as float16.
    """
    if name not in arrays:
        raise ValueError(f"the array {name!r} is missing")
    array, wanted = np.asarray(arrays[name]), np.dtype(dtype)
    lengths = zip(array.shape, shape, strict=False)
    if array.ndim != len(shape) or not all(has > 0 if need is None else has == need for has, need in lengths):
        needed = str(tuple(shape)).replace("None", "any")
        raise ValueError(f"the array {name!r} must have shape {needed}, not {array.shape}")
    if array.dtype != wanted and not array.dtype.kind == wanted.kind == "f":
        raise ValueError(f"the array {name!r} must have dtype {wanted}, not {array.dtype}")
    with np.errstate(over="ignore"):
        array = np.require(array, wanted, ["C", "A", "W"])
    _check_numbers(name, array)
    return array
