"""Read the pages of a manual, and run their Python."""

import sys

from markdown_it import MarkdownIt
from support import DATA, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RELEASED = DATA / "manual"  # the Python blocks of the last release's pages, under the same file names


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page, *languages):
    return [token for token in tokens(page) if token.type == "fence" and token.info.strip() in languages]


def python_of(page):
    return [block.content for block in blocks(page, "python")]


def run_python(page, folder, monkeypatch):
    """Run a page's blocks in order, as one program in this folder."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [str(folder), *sys.path])
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        padded = "\n" * (block.map[0] + 1) + block.content  # so that a traceback gives the page's line
        exec(compile(padded, str(page), "exec"), names)
