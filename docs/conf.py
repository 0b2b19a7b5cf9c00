"""How `make docs` builds the manual's site with Sphinx.

The source folder is the repository's root, so that the pages' relative links work both in the site and
as plain Markdown. A link to any other file, such as an example, becomes a download.
"""

import re

from sphinx.application import Sphinx

import meadowgym

project = "MeadowGym"
author = copyright = "The MeadowGym contributors"
release = meadowgym.__version__

root_doc = "docs/index"
include_patterns = ["docs/**", "CHANGELOG.md", "CONTRIBUTING.md"]
exclude_patterns = [".*", "build", "runs", "tests"]

extensions = ["myst_parser"]
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4  # the same anchors as GitHub makes
smartquotes = False  # it would turn the dashes of a --flag into one

html_theme = "furo"
html_title = f"MeadowGym {release}"
html_copy_source = html_use_index = False
html_extra_path = ["theme/index.html"]
html_static_path = ["theme/manual.css"]
html_css_files = ["manual.css"]


def add_sidebar(app: Sphinx, name: str, source: list[str]) -> None:
    """Make the sidebar from the front page: a group for each section, with the pages that its table lists."""
    if name == root_doc:
        for title, section in re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", source[0], re.MULTILINE):
            if pages := re.findall(r"^\| \[(.+?)\]\((.+?)\.md\)", section, re.MULTILINE):
                listed = "\n".join(f"{label} <{path}>" for label, path in pages)
                source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {title}\n\n{listed}\n```\n"


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_sidebar)
