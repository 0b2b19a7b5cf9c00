"""The API reference is up to date, agrees with the code, and lists exactly the names that the manual shows.

Each check is a function that gives its faults, so that a test can also show it a faulty example.
"""

import dis
import functools
import inspect
import json
import re
from collections import Counter

import api_reference as reference
import manual
import pytest
from api_reference import Entry, documented, entries
from support import ROOT

from meadowgym import envs

each_page = pytest.mark.parametrize("page", reference.PAGES, ids=lambda page: page.stem)
# What the manual calls each module, with its path.
MODULES = {name: name for name in ("envs", "agents", "training", "benchmarks")}
MODULES |= {"puzzles": "benchmarks.puzzles", "drawing": "envs.drawing"}
FILE_SUFFIXES = ("md", "py", "json", "jsonl", "csv")


@each_page
def test_the_page_is_up_to_date(page):
    assert entries(page)
    assert page.read_text(encoding="utf-8") == reference.refreshed(page), "run python tests/api_reference.py"


def test_a_stale_page_would_be_noticed(tmp_path):
    page, text = tmp_path / "envs.md", (reference.FOLDER / "envs.md").read_text(encoding="utf-8")
    page.write_text(text.replace("autoreset=True", "autoreset=False"), encoding="utf-8")
    assert page.read_text(encoding="utf-8") != reference.refreshed(page) == text


def missing_summary(entry):
    first = reference.sections(entry)[:1]
    if not (first and first[0].kind.value == "text" and first[0].value.split("\n\n")[0].endswith(".")):
        yield "it has no summary"


def wrong_parameters(entry):
    if reference.is_called(entry):
        real = {each.name for each in reference.parameters(entry)}
        told = {item.name.lstrip("*") for item in documented(entry, "parameters") if item.description}
        yield from (f"{name} is not documented" for name in sorted(real - told))
        yield from (f"{name} is no parameter" for name in sorted(told - real))


def wrong_result(entry):
    if inspect.isroutine(entry.target):
        returns = inspect.signature(entry.target).return_annotation not in (None, "None")
        if returns != bool(documented(entry, "returns") or documented(entry, "yields")):
            yield "its result is not documented" if returns else "it returns nothing"


def attributes_of(kind):
    """Those that a class declares, and those that its methods set."""
    names = set(dir(kind))
    for base in kind.__mro__:
        names |= inspect.get_annotations(base).keys()
        for method in filter(inspect.isfunction, vars(base).values()):
            names |= {step.argval for step in dis.get_instructions(method) if step.opname == "STORE_ATTR"}
    return names


def wrong_attributes(entry):
    if told := {item.name for item in documented(entry, "attributes")}:
        yield from (f"{name} is no attribute" for name in sorted(told - attributes_of(entry.target)))


def lost_words(entry):
    """The parser takes some words before a colon for a name or a type, which the page does not show."""
    written = re.sub(r"^\w+:$", "", reference.docstring(entry), flags=re.MULTILINE)
    shown = " ".join(reference.paragraphs(entry))
    if lost := Counter(re.findall(r"\w+", written)) - Counter(re.findall(r"\w+", shown)):
        yield f"the page loses {', '.join(lost)}"


CHECKS = [missing_summary, wrong_parameters, wrong_result, wrong_attributes, lost_words]


@each_page
@pytest.mark.parametrize("check", CHECKS)
def test_the_docstrings_are_complete(page, check):
    assert [f"{entry.name}: {fault}" for entry in entries(page) for fault in check(entry)] == []


class Sample:
    """Something to count with.

    Args:
        start: The first number.

    Attributes:
        count: The current number.
    """

    def __init__(self, start) -> None:
        self.count = start

    def add(self, amount) -> int:
        """Count on.

        Args:
            amount: How far.

        Returns:
            The new count.
        """
        self.count += amount
        return self.count


@pytest.mark.parametrize(
    ("target", "old", "new", "faults"),
    [
        (Sample, "", "", []),
        (Sample.add, "", "", []),
        (Sample.add, "Count on.", "", ["it has no summary"]),
        (Sample, "start:", "first:", ["start is not documented", "first is no parameter"]),
        (Sample.add, "Returns:\n    The new count.", "", ["its result is not documented"]),
        (Sample, "count:", "total:", ["total is no attribute"]),
        (Sample.add, "The new count", "Total: the new count", ["the page loses Total"]),
    ],
)
def test_a_faulty_docstring_would_be_noticed(target, old, new, faults, monkeypatch):
    entry = Entry("sample", target, 2, "sample")
    monkeypatch.setattr(target, "__doc__", "\n" + reference.docstring(entry).replace(old, new))
    assert [fault for check in CHECKS for fault in check(entry)] == faults


def test_a_signature_shows_no_address():
    def sample(first, /, name="a, b", *, sizes=(1,), marker=object(), **rest):  # noqa: B008
        pass

    _, call = reference.paragraphs(Entry("sample", sample, 2, "sample"))
    assert call == '```py\nsample(first, /, name="a, b", *, sizes=(1,), marker=..., **rest)\n```'


@functools.cache
def guide_code():
    """All the code of the pages outside the reference, inline or in blocks."""
    tokens = [token for page in manual.PAGES if page not in reference.PAGES for token in manual.tokens(page)]
    parts = [part for token in tokens for part in (token, *(token.children or ()))]
    return "\n".join(part.content for part in parts if part.type in ("fence", "code_inline"))


def manual_code():
    """The guides' code, the examples and the notebooks."""
    code = [guide_code(), *(path.read_text(encoding="utf-8") for path in (ROOT / "examples").rglob("*.py"))]
    for path in (ROOT / "notebooks").glob("*.ipynb"):
        code += ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    return "\n".join(code)


def shown_paths(code):
    """The path of each of the package's names that some code uses or imports."""
    used = re.findall(rf"(?<![\w./-])(?:meadowgym\.)?({'|'.join(MODULES)})((?:\.[A-Za-z]\w*)+)", code)
    paths = {MODULES[module] + rest for module, rest in used if rest.split(".")[1] not in FILE_SUFFIXES}
    for module, names in re.findall(r"from meadowgym\.([\w.]+) import ([\w, ]+)", code):
        paths |= {f"{module}.{name.split()[0]}" for name in names.split(",")}
    return paths


def unlisted(listed, code):
    public = {entry.path for entry in listed if entry.level}
    public |= {f"{entry.path}.{item.name}" for entry in listed for item in documented(entry, "attributes")}
    modules = {path[: dot.start()] for path in public for dot in re.finditer(r"\.", path)}
    return sorted(shown_paths(code) - public - modules)


def unshown(listed, code):
    """A method or an attribute is shown if its name is in the code. Any other name needs its module too."""
    words, paths = set(re.findall(r"\w+", code)), shown_paths(code)
    for entry in listed:
        if entry.level == 2 and not any(f"{path}.".startswith(f"{entry.path}.") for path in paths):
            yield entry.name
        members = [f"{entry.name}.{item.name}" for item in documented(entry, "attributes")]
        for name in [entry.name] if entry.level == 3 else members:
            if name.rpartition(".")[2] not in words:
                yield name


def test_every_name_that_the_guides_show_is_listed():
    assert unlisted([entry for page in reference.PAGES for entry in entries(page)], guide_code()) == []


@each_page
def test_every_listed_name_is_shown_in_the_manual(page):
    assert list(unshown(entries(page), manual_code())) == []


def test_a_name_on_one_side_alone_would_be_noticed():
    listed = [Entry("envs.Sample", Sample, 2, "envs.Sample"), Entry("Sample.add", Sample.add, 3, "")]
    code = "envs.Sample(1).add(2) + sample.count  # see training.md"
    assert unlisted(listed, code) == list(unshown(listed, code)) == []
    code = "from meadowgym.agents import load\npuzzles.Sample, envs.other"
    assert unlisted(listed, code) == ["agents.load", "benchmarks.puzzles.Sample", "envs.other"]
    assert list(unshown(listed, code)) == ["envs.Sample", "envs.Sample.count", "Sample.add"]


def test_the_arrays_of_envs_have_their_documented_dtypes_and_shapes():
    batch = envs.batch("dandelions", 5, players=3)
    while not len((result := batch.step(batch.random_actions())).ended):
        pass
    game = batch.game
    axes = {"games": 5, "players": 3, "actions": game.num_actions, "size": game.layout.size}
    axes["ended"] = len(result.final_states)
    owners = {"batch": batch, "result": result, "layout": game.layout}
    owners |= {"States": batch.states(), "View": batch.view()}
    told, real = {}, {}
    for entry in entries(reference.FOLDER / "envs.md"):
        for item in documented(entry, "attributes") + documented(entry, "returns"):
            owner, _, method = entry.name.removeprefix("envs.").partition(".")
            if owner in owners and (form := re.match(r"(\w+) `\(([\w, ]+)\)`", item.description)):
                array = getattr(owners[owner], method or item.name)
                array = array(0) if method else array  # a seat or a seed
                shape = tuple(axes[axis] for axis in re.findall(r"\w+", form[2]))
                told[entry.name, item.name] = form[1], shape
                real[entry.name, item.name] = array.dtype.name, array.shape
    assert told == real
    assert {name.removeprefix("envs.").partition(".")[0] for name, _ in told} == owners.keys()
