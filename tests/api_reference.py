"""The API reference in docs/api, which comes from the docstrings. Run this file to write it anew.

    python tests/api_reference.py             # every page
    python tests/api_reference.py envs agents  # only docs/api/envs.md and docs/api/agents.md

A page holds blocks, each of which names one function, or one class and the methods to show:

    <!-- api: envs.Batch step restart -->
    <!-- end -->

Some classes are reached only through a function, and their own names are not public. Such a block gives the
word by which the page calls an instance, and stands under a heading of the page's own:

    <!-- api: layout=envs.layout.Layout split -->

Docstrings are in Google's style. A class's has its constructor's `Args`, and its `Attributes`.
"""

import inspect
import pkgutil
import re
import sys
from pathlib import Path
from typing import NamedTuple

import griffe

FOLDER = Path(__file__).parent.parent / "docs" / "api"
PAGES = sorted(FOLDER.glob("*.md"))
_BLOCK = re.compile(r"(<!-- api: (?:(\w+)=)?([\w.]+)([\w ]*) -->\n).*?(<!-- end -->)", re.DOTALL)


class Entry(NamedTuple):
    name: str  # as the page shows it
    target: object
    level: int  # of its heading; 0 for a class whose name is not public


def _entries_of(block):
    _, instance, path, methods, _ = block.groups()
    target = pkgutil.resolve_name(f"meadowgym.{path}")
    yield Entry(instance or path, target, 0 if instance else 2)
    for method in methods.split():
        yield Entry(f"{instance or path.rpartition('.')[2]}.{method}", getattr(target, method), 3)


def entries(page):
    blocks = _BLOCK.finditer(page.read_text(encoding="utf-8"))
    return [entry for block in blocks for entry in _entries_of(block)]


def sections(entry):
    return griffe.Docstring(inspect.getdoc(entry.target) or "").parse("google", warnings=False)


def documented(entry, kind):
    """The items of one kind of section: "parameters", "attributes", "returns", "yields" or "raises"."""
    return [item for section in sections(entry) if section.kind.value == kind for item in section.value]


def signature(entry):
    """Without `self`, and without the annotations, whose aliases are not public."""
    parameters = inspect.signature(entry.target).parameters.values()
    return inspect.Signature(
        [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    )


def is_called(entry):
    """A class without `Args` is one that users are given, and never make."""
    if inspect.isclass(entry.target):
        return bool(entry.level and documented(entry, "parameters"))
    return callable(entry.target)


def _line(text):
    return " ".join(text.split())


def _table(title, rows):
    lines = [f"| `{name}` | {_line(meaning).replace('|', chr(92) + '|')} |" for name, meaning in rows]
    return "\n".join([f"| {title} | Meaning |", "| --- | --- |", *lines])


def _markdown(section):
    match section.kind.value:
        case "text":
            return section.value
        case "parameters":
            return _table("Argument", [(item.name, item.description) for item in section.value])
        case "attributes":
            return _table("Attribute", [(item.name, item.description) for item in section.value])
        case "returns" | "yields" as kind:
            return f"**{kind.title()}:** " + " ".join(_line(item.description) for item in section.value)
        case "raises" | "warns" as kind:
            items = [f"- `{item.annotation}`: {_line(item.description)}" for item in section.value]
            return "\n".join([f"**{kind.title()}:**", "", *items])
    raise ValueError(f"the reference cannot show a section of {section.kind.value}")


def _paragraphs(entry):
    if entry.level:
        yield f"{'#' * entry.level} `{entry.name}`"
    if is_called(entry):
        call = entry.name + signature(entry).__str__()
        if len(call) > 80:
            call = f"{entry.name}(\n    " + signature(entry).__str__()[1:-1].replace(", ", ",\n    ") + ",\n)"
        yield f"```py\n{call}\n```"  # not "python", as the tests run those blocks
    yield from map(_markdown, sections(entry))


def refreshed(page):
    """A page's text with every block up to date."""

    def written(block):
        paragraphs = [paragraph for entry in _entries_of(block) for paragraph in _paragraphs(entry)]
        return "\n\n".join([block[1].rstrip(), *paragraphs, block[5]])

    return _BLOCK.sub(written, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in [FOLDER / f"{name}.md" for name in sys.argv[1:]] or PAGES:
        page.write_text(refreshed(page), encoding="utf-8")
