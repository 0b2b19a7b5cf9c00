"""Name the values of a comparison, so that no two look alike in any output."""

import itertools
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..statistics.plots import literal

_SEPARATORS = re.compile(r"(?=[/\\,])")


def _text(value: Any, number: int) -> str:
    if value is None:
        return "default"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if not isinstance(value, Sequence | np.ndarray) or isinstance(value, str):
        return str(value)
    is_table = any(isinstance(item, Iterable) and not isinstance(item, str) for item in value)
    return f"custom #{number}" if is_table else ",".join(map(str, value))


def _numbered(texts: Sequence[str], shown: Sequence[str]) -> list[str]:
    """The texts, all with their positions if any two would be shown alike."""
    if len(set(shown)) == len(shown):
        return list(texts)
    return [f"{text} #{number}" for number, text in enumerate(texts, 1)]


def labels_of(values: Sequence[Any]) -> list[str]:
    """Each value as it was given, in full. A deck that is given as rows is named by its position."""
    texts = [_text(value, number) for number, value in enumerate(values, 1)]
    return _numbered(texts, texts)


def _without_shared_end(label: str, alike: Sequence[str]) -> str:
    """Drop the last parts of a path or a list, as far as all the `alike` labels share them."""
    from_the_end = zip(*(reversed(_SEPARATORS.split(each)) for each in alike), strict=False)
    same = [parts[0] for parts in itertools.takewhile(lambda parts: len(set(parts)) == 1, from_the_end)]
    shared = "".join(reversed(same))
    return f"{label.removesuffix(shared)}{shared[0]}..." if shared else label


def for_plot(labels: Sequence[str]) -> list[str]:
    """A plot shows only the end of a long label, so labels that end alike are cut where they differ."""
    ends = [literal(label) for label in labels]
    cut = []
    for label, end in zip(labels, ends, strict=True):
        alike = [other for other, other_end in zip(labels, ends, strict=True) if other_end == end]
        cut.append(_without_shared_end(label, alike) if len(alike) > 1 else label)
    return _numbered(cut, [literal(label) for label in cut])
