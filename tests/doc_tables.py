"""The parts of the games' pages that come from the code. Run this file to write them anew."""

import re
from pathlib import Path

from meadowgym import envs
from meadowgym.envs.words.rules import rules_text

DOCS = Path(__file__).parent.parent / "docs"
PAGES = {
    "dandelions.md": ("dandelions", [2, 3]),
    "dreadful-meadows.md": ("dreadful_meadows", [2, 3, 4]),
    "sour-solo.md": ("sour_solo", [None]),
    "rules/dandelions.md": ("dandelions", [None]),
    "rules/dreadful-meadows.md": ("dreadful_meadows", [None]),
    "rules/sour-solo.md": ("sour_solo", [None]),
}
_BLOCK = re.compile(r"(<!-- (\w+): written by tests/doc_tables.py -->\n).*?(<!-- end -->)", re.DOTALL)


def _table(header, rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [header, ["---"] * len(header), *rows])


def _each(values):
    """A value, or its variants from the fewest players to the most."""
    return " / ".join(dict.fromkeys(values))


def _span(run):
    return f"{run.start} to {run.stop - 1}" if run.stop - run.start > 1 else str(run.start)


def sizes(games):
    rows = [(game.players, f"{game.layout.size:,}", game.num_actions) for game in games]
    return _table(["Players", "Values in an observation", "Actions"], rows)


def observation(games):
    rows = []
    for fields in zip(*(game.layout.fields for game in games), strict=False):
        if not fields[0].name.startswith("rival"):
            shape = _each("x".join(map(str, field.shape)) or "1" for field in fields)
            bounds = _each(f"{field.low} to {field.high}" for field in fields)
            rows.append((f"`{fields[0].name}`", shape, bounds, fields[0].doc))
    return _table(["Field", "Shape", "Range", "Meaning"], rows)


def dice_actions(games):
    states = envs.States.lanes(games[0], 1, seed=0)
    moves = [f"{action}: `{states.move_text(action)}`" for action in range(games[0].num_actions)]
    return _table(
        ["No Gust", "Gust clockwise", "Gust counterclockwise"], zip(*[iter(moves)] * 3, strict=True)
    )


def verb_actions(games):
    rows = [(f"`{verb}`", _each(_span(game.actions[verb]) for game in games)) for verb in games[0].actions]
    return _table(["Verb", "Actions"], rows)


def rules(games):
    """Without the title, which the page has."""
    return rules_text(games[0]).partition("\n\n")[2] + "\n"


def refreshed(page):
    """A page's text with every table up to date, and how many tables it has."""
    name, counts = PAGES[page]
    games = [envs.game(name, players=players) for players in counts]
    makers = {maker.__name__: maker for maker in (sizes, observation, dice_actions, verb_actions, rules)}
    text = (DOCS / page).read_text(encoding="utf-8")
    return _BLOCK.subn(lambda block: f"{block[1]}\n{makers[block[2]](games)}\n{block[3]}", text)


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(refreshed(page)[0], encoding="utf-8")
