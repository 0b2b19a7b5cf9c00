"""The API reference in docs/api, which comes from the docstrings. Run this file to write it anew.

    python tests/api_reference.py              # every page
    python tests/api_reference.py envs agents  # only docs/api/envs.md and docs/api/agents.md

A page holds blocks, each of which names one function, or one class and the methods to show:

    <!-- api: envs.States step restart -->
    <!-- end -->

Some classes are reached only through a function, and their own names are not public. Such a block gives the
word by which the page calls an instance, and stands under a heading of the page's own:

    <!-- api: layout=envs.engine.layout.Layout split -->

Docstrings are in Google's style. A class's has its constructor's `Args`, and its `Attributes`.
"""

import enum
import inspect
import json
import pkgutil
import re
import sys
from pathlib import Path
from typing import NamedTuple

import griffe

FOLDER = Path(__file__).parent.parent / "docs" / "api"
PAGES = sorted(FOLDER.glob("*.md"))
# These functions hand their keywords to a class, and document that class's keywords as their own.
FORWARDS = {"envs.aec": "envs.adapters.aec.MeadowAECEnv", "envs.text": "envs.words.env.TextEnv"}
# Users make these classes through another library, and give an id in place of the first argument.
MADE_BY = {
    "envs.adapters.gym_env.MeadowEnv": "gymnasium.make",
    "envs.adapters.gym_vector.MeadowVectorEnv": "gymnasium.make_vec",
}
_ENV_ID = 'f"meadowgym/{game}-v0"'
_WIDTH = 80  # of a signature on one line
_BLOCK = re.compile(r"(<!-- api: (?:(\w+)=)?([\w.]+)([\w ]*) -->\n).*?(<!-- end -->)", re.DOTALL)


class Entry(NamedTuple):
    name: str  # as the page shows it
    target: object
    level: int  # of its heading; 0 for a class whose name is not public
    path: str  # from the package's root


def _resolved(path):
    return pkgutil.resolve_name(f"meadowgym.{path}")


def _entries_of(block):
    _, instance, path, methods, _ = block.groups()
    target, owner = _resolved(path), instance or path.rpartition(".")[2]
    yield Entry(instance or path, target, 0 if instance else 2, path)
    for method in methods.split():
        yield Entry(f"{owner}.{method}", getattr(target, method), 3, f"{path}.{method}")


def entries(page):
    blocks = _BLOCK.finditer(page.read_text(encoding="utf-8"))
    return [entry for block in blocks for entry in _entries_of(block)]


def docstring(entry):
    """Never an inherited one, which may be a library's and so differ between its versions."""
    return inspect.cleandoc(entry.target.__doc__ or "")


def sections(entry):
    return griffe.Docstring(docstring(entry)).parse("google", warnings=False, returns_multiple_items=False)


def documented(entry, kind):
    """The items of one kind of section: "parameters", "attributes", "returns", "yields" or "raises"."""
    return [item for section in sections(entry) if section.kind.value == kind for item in section.value]


def _own_parameters(target):
    return [each for each in inspect.signature(target).parameters.values() if each.name != "self"]


def parameters(entry):
    own = _own_parameters(entry.target)
    if entry.path not in FORWARDS:
        return own
    passed_on = _own_parameters(_resolved(FORWARDS[entry.path]))
    return [*own[:-1], *(each for each in passed_on if each.kind >= each.KEYWORD_ONLY)]


def is_called(entry):
    """A class without `Args` is one that users are given, and never make."""
    if inspect.isclass(entry.target):
        return bool((entry.level or entry.path in MADE_BY) and documented(entry, "parameters"))
    return callable(entry.target)


def _literal(value):
    """A default as Python, the same on any machine. A default that has no literal is `...`."""
    match value:
        case enum.Enum():
            return _literal(value.value)
        case str():
            return json.dumps(value, ensure_ascii=False)
        case None | int() | float():
            return repr(value)
        case tuple():
            return f"({', '.join(map(_literal, value))}{',' if len(value) == 1 else ''})"
    return "..."


def _arguments(entry):
    """The parts of a signature, without the annotations, whose aliases are not public."""
    listed = parameters(entry)
    bare = inspect.Signature([each.replace(annotation=each.empty, default=each.empty) for each in listed])
    defaults = {each.name: f"={_literal(each.default)}" for each in listed if each.default is not each.empty}
    return [part + defaults.get(part, "") for part in str(bare)[1:-1].split(", ") if part]


def _call(entry):
    name, arguments = entry.name, _arguments(entry)
    if entry.path in MADE_BY:
        name, arguments = MADE_BY[entry.path], [_ENV_ID, *arguments[1:]]
    if len(line := f"{name}({', '.join(arguments)})") <= _WIDTH:
        return line
    return "\n".join([f"{name}(", *(f"    {argument}," for argument in arguments), ")"])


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


def paragraphs(entry):
    if entry.level:
        yield f"{'#' * entry.level} `{entry.name}`"
    if is_called(entry):
        yield f"```py\n{_call(entry)}\n```"  # not "python", as the tests run those blocks
    yield from map(_markdown, sections(entry))


def refreshed(page):
    """A page's text with every block up to date."""

    def written(block):
        body = [paragraph for entry in _entries_of(block) for paragraph in paragraphs(entry)]
        return "\n\n".join([block[1].rstrip(), *body, block[5]])

    return _BLOCK.sub(written, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in [FOLDER / f"{name}.md" for name in sys.argv[1:]] or PAGES:
        page.write_text(refreshed(page), encoding="utf-8")
