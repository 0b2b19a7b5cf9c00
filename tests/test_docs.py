"""The README and the docs: their Python runs, their commands parse, and their links lead somewhere."""

import contextlib
import itertools
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from urllib.parse import unquote, urlsplit

import click
import pytest
from manual import PAGES, blocks, run_python, tokens
from support import ROOT

from meadowgym import __version__, envs
from meadowgym.cli import meadowgym
from meadowgym.envs.registry import options_of

GAME_OPTIONS = {option.name for game in envs.GAMES for option in options_of(game)}
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"][
    "optional-dependencies"
]


def commands(page):
    """The words of each command in the page's shell blocks, without pipes, redirections and comments."""
    for block in blocks(page, "sh", "bash", "shell"):
        for line in block.content.replace("\\\n", " ").splitlines():
            if re.search(r"meadowgym|make|pip", line):
                lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
                lexer.whitespace_split = True
                parts = itertools.groupby(lexer, lambda word: not word.strip("();<>|&"))
                for words in (list(words) for is_sign, words in parts if not is_sign):
                    yield list(
                        itertools.dropwhile(
                            lambda word: re.match(r"\w+=|(do|time|python3?|-m)$", word), words
                        )
                    )


def pages_with(find):
    return pytest.mark.parametrize("page", [page for page in PAGES if find(page)], ids=lambda page: page.stem)


@pages_with(lambda page: blocks(page, "python"))
def test_the_python_blocks_run_in_order(page, tmp_path, monkeypatch):
    run_python(page, tmp_path, monkeypatch)


def parse(words):
    """Check a command line as click would, but run nothing."""
    command, context = meadowgym, None
    with contextlib.suppress(click.exceptions.Exit):  # --help
        while isinstance(command, click.Group) and not words[0].startswith("-"):
            context = click.Context(command, context, **command.context_settings)
            _, command, words = command.resolve_command(context, words)
        values = command.make_context(command.name, words, context).params
        if values.get("game") and values.keys() >= GAME_OPTIONS:
            options = {name: values[name] for name in GAME_OPTIONS}
            envs.game(values["game"], **options | {"cards": options["cards"] and "standard"})


@pages_with(lambda page: list(commands(page)))
def test_the_commands_exist_with_these_arguments(page, monkeypatch):
    for kind in (click.Path, click.File):  # the files that the commands name are the reader's
        monkeypatch.setattr(kind, "convert", lambda self, value, *_: value)
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    for program, *words in filter(None, commands(page)):
        print(program, *words)  # shown if it fails
        if program.endswith("meadowgym"):
            parse(words)
        elif program == "make":
            assert {word for word in words if "=" not in word} <= set(targets)
        elif program.endswith("pip"):
            assert (
                set(re.findall(r"\w+", " ".join(re.findall(r"\.\[(.*?)\]", " ".join(words)))))
                <= EXTRAS.keys()
            )


@pytest.mark.parametrize(
    "line", ["evel", "eval dandelions --agent random --gmes 9", "deck check", "soak dandelions --sour leaf"]
)
def test_a_wrong_command_would_be_noticed(line):
    with pytest.raises((click.UsageError, ValueError)):
        parse(line.split())


def links(page):
    for token in tokens(page):
        for part in (token, *(token.children or ())):
            yield from (part.attrs[name] for name in ("href", "src") if name in part.attrs)
            if part.type.startswith("html"):
                yield from re.findall(r'(?:href|src)="([^"]+)"', part.content)


def anchors(page):
    titles = [
        title.content for mark, title in itertools.pairwise(tokens(page)) if mark.type == "heading_open"
    ]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pages_with(lambda page: list(links(page)))
def test_relative_links_and_images_exist(page):
    for link in map(urlsplit, links(page)):
        if not link.scheme:
            target = page.parent / unquote(link.path) if link.path else page
            assert target.exists(), link.geturl()
            if link.fragment and target.suffix == ".md":
                assert link.fragment in anchors(target), link.geturl()


def test_every_page_can_be_reached_from_the_readme():
    reached = [PAGES[0]]
    for page in reached:
        targets = {(page.parent / urlsplit(link).path).resolve() for link in links(page)}
        reached += [other for other in PAGES if other.resolve() in targets and other not in reached]
    assert [page.name for page in PAGES if page not in reached] == []


LIMITS = {
    "One record, position or puzzle, uncompressed": "envs.util.json_lines:MAX_SIZE",
    "Lines in a pretty-printed record, position or puzzle": "envs.util.json_lines:MAX_LINES",
    "Positions in a file": "envs.positions.files:MAX_POSITIONS",
    "Puzzles in a set": "benchmarks.puzzles.sets:MAX_PUZZLES",
    "The search width of `solve`": "agents.value.planner:MAX_WIDTH",
    "Nesting depth of any JSON": "envs.util.formats:MAX_NESTING",
    "A deck file": "envs.util.sheets:MAX_FILE_BYTES",
    "A workbook, uncompressed, without pictures": "envs.util.sheets:MAX_UNPACKED_BYTES",
    "Sheets in a workbook": "envs.util.sheets:MAX_SHEETS",
    "Rows read from a sheet": "envs.util.sheets:MAX_ROWS",
    "Columns read from a sheet": "envs.util.sheets:MAX_COLUMNS",
    "A weights file or checkpoint, uncompressed": "agents.weights.archives:MAX_UNPACKED_BYTES",
    "The header of a weights file or checkpoint": "agents.weights.archives:MAX_HEADER_BYTES",
    "Arrays in a weights file or checkpoint": "agents.weights.archives:MAX_ARRAYS",
    "Games in a batch or an evaluation": "envs.util.checks:MAX_GAMES",
    "Threads": "envs.engine.threads:MAX_THREADS",
    "Simulations per move": "agents.compiled:MAX_SIMULATIONS",
    "Positions that the solver evaluates per move": "agents.dandelions.solver:MAX_POSITIONS",
    "Characters in a language model's reply": "envs.words.replies:MAX_REPLY",
    "Moves in one reply": "envs.words.replies:MAX_MOVES",
    "Simultaneous calls to one language model": "agents.llm.agent:MAX_CONCURRENCY",
    "`max_rounds`": "envs.dreadful_meadows.observation:MAX_ROUNDS",
    "Spaces in a Dandelions track": "envs.dandelions.observation:MAX_SPACES",
    "Values in a comparison": "benchmarks.comparison.compare:MAX_VALUES",
    "Random decks in a study": "benchmarks.study.plan:MAX_DECKS",
    "A file of records uploaded to the browser table": "web.guards:MAX_UPLOAD",
    "Any other request to the browser table": "web.guards:MAX_REQUEST",
    "Records that the browser table reads from one upload": "web.matches.uploads:MAX_RECORD_NUMBER",
    "Games that the browser table keeps": "web.matches.store:MAX_GAMES",
    "Decks that the browser table keeps": "web.decks:MAX_DECKS",
    "Moves in a game at the browser table": "web.matches.match:MAX_MOVES",
    "Corrections in a game at the browser table": "web.matches.real:MAX_CORRECTIONS",
}


def test_the_table_of_limits_gives_the_limits_in_the_code():
    table = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8").partition("## Limits")[2]
    stated = {
        what: int(number.replace(",", "")) * (2**20 if unit else 1)
        for what, number, unit in re.findall(r"^\| (.+) \| ([\d,]+)( MiB)? \|$", table, re.MULTILINE)
    }
    assert stated == {what: pkgutil.resolve_name(f"meadowgym.{name}") for what, name in LIMITS.items()}


def test_the_citation_and_the_changelog_have_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_the_site_is_refused_for_each_kind_of_broken_link(tmp_path):
    shutil.copytree(ROOT / "docs" / "theme", tmp_path / "docs" / "theme")
    shutil.copy(ROOT / "docs" / "conf.py", tmp_path / "docs")
    front = "# Front\n\n## Pages\n\n| Page |\n| --- |\n| [Listed](listed.md) |\n"
    (tmp_path / "docs" / "index.md").write_text(front)
    (tmp_path / "docs" / "listed.md").write_text(
        "# Listed\n\n[a](index.md#pages) [b](no-page.md) [c](index.md#no-anchor) [d](../no-file.py)\n\n"
        '<img src="no-picture.png">\n'
    )
    (tmp_path / "docs" / "unlisted.md").write_text("# Unlisted\n")
    (recipe,) = re.findall(r"sphinx-build (.+)", (ROOT / "Makefile").read_text(encoding="utf-8"))
    command = [sys.executable, "-m", "sphinx", *recipe.split()]
    built = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    faults = ["no-page", "no-anchor", "no-file", "no-picture", "unlisted"]
    assert built.returncode == 1
    assert built.stderr.count("WARNING") == len(faults), built.stderr
    assert [fault for fault in faults if fault not in built.stderr] == []
