"""The study's report: one HTML file that holds its own figures and needs no network."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from ...envs.records.format import Record

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2328; max-width: 62rem; margin: auto; padding: 1rem; }
h2 { border-top: 1px solid #d5dade; margin-top: 2.5rem; padding-top: 1.2rem; }
li { margin: .4rem 0; }
figure { margin: 1.5rem 0; overflow-x: auto; }
img { max-width: 100%; }
figcaption, caption, .note { color: #58616a; font-size: .9rem; text-align: left; }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; width: 100%; }
th, td { border-bottom: 1px solid #e3e7ea; padding: .25rem .6rem; text-align: right; }
th:first-child, td:first-child { text-align: left; }
code { overflow-wrap: anywhere; }
"""


class Figure(NamedTuple):
    name: str  # of its file
    caption: str
    drawing: Any  # a matplotlib figure


class Table(NamedTuple):
    caption: str
    rows: Sequence[Mapping[str, str]]


@dataclass
class Section:
    """The answer to one question."""

    question: str
    findings: list[str]
    figures: list[Figure]
    tables: list[Table]
    data: dict[str, Iterable[Mapping[str, Any]]]  # the rows of each CSV file, by its name
    records: dict[str, list[Record]] = field(default_factory=dict)
    headline: str = ""  # one plain line, for the summary


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _cell(text: str) -> str:
    """A cell may wrap, but not between the two ends of an interval."""
    return _tag("td", text.replace(", ", ",\N{NO-BREAK SPACE}") if "[" in text else text)


def _table(table: Table) -> str:
    head = "".join(_tag("th", name) for name in table.rows[0])
    body = "".join(f"<tr>{''.join(map(_cell, row.values()))}</tr>" for row in table.rows)
    return f"<figure><table>{_tag('caption', table.caption)}<tr>{head}</tr>{body}</table></figure>"


def _figure(figure: Figure, pictures: Path) -> str:
    data = base64.b64encode((pictures / f"{figure.name}.png").read_bytes()).decode()
    image = f'<img alt="{escape(figure.caption)}" src="data:image/png;base64,{data}">'
    return f"<figure>{image}{_tag('figcaption', figure.caption)}</figure>"


def _section(number: int, section: Section, pictures: Path) -> str:
    files = [f"{name}.csv" for name in section.data] + [f"{name}.jsonl" for name in section.records]
    return "\n".join(
        [
            f'<h2 id="q{number}">{number}. {escape(section.question)}</h2>',
            f"<ul>{''.join(_tag('li', finding) for finding in section.findings)}</ul>",
            *(_figure(figure, pictures) for figure in section.figures),
            *map(_table, section.tables),
            f'<p class="note">Data: {escape(", ".join(files))}.</p>' if files else "",
        ]
    )


def page(
    title: str,
    summary: Sequence[str],
    preface: Sequence[str],
    command: str,
    sections: Sequence[Section],
    pictures: Path,
) -> str:
    contents = "".join(
        f'<li><a href="#q{number}">{escape(section.question)}</a></li>'
        for number, section in enumerate(sections, 1)
    )
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<link rel="icon" href="data:,">{_tag("title", title)}<style>{_STYLE}</style></head><body>',
            _tag("h1", title),
            f"<ul>{''.join(_tag('li', line) for line in summary)}</ul>",
            *(_tag("p", paragraph) for paragraph in preface),
            f"<p>To repeat it: {_tag('code', command)}</p><ol>{contents}</ol>",
            *(_section(number, section, pictures) for number, section in enumerate(sections, 1)),
            "</body></html>\n",
        ]
    )
