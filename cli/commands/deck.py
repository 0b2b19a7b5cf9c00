"""`meadowgym deck`: write a template for the real cards, and check and summarise a deck."""

import json
from pathlib import Path
from typing import Any

import click

from ...envs.dreadful_meadows.decks.files import Rows, write_deck
from ...envs.dreadful_meadows.decks.loading import deck_option, load_deck
from ...envs.dreadful_meadows.state import KIND_NAMES, WORTHS
from ...envs.util.files import refuse_overwriting


@click.group("deck")
def command() -> None:
    """Enter, check and summarise Concoction cards."""


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--cards", metavar="DECK", default="blank", help="Start from this deck's recipes.")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def template(file: Path, cards: str, overwrite: bool) -> None:
    """Write a sheet to type the 36 cards into: FILE ends in .csv, .tsv or .xlsx."""
    if file.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise ValueError(f"{file}: the name must end in .csv, .tsv or .xlsx")
    if file.exists() and not overwrite:
        raise ValueError(f"{file} exists; give --overwrite to replace it")
    refuse_overwriting([file], [cards])
    write_deck(file, load_deck(cards))
    click.echo(f"Wrote {file}. Fill in a row a card, then run: meadowgym deck check {file}")


def _verdict(deck: str, rows: Rows) -> str:
    worths = ", ".join(f"{sum(row[0] == vp for row in rows)} of {vp} VP" for vp in WORTHS)
    name = deck_option(rows)
    same = f" It is the same as the built-in deck {name}." if isinstance(name, str) and name != deck else ""
    return f"{deck}: a valid deck of {len(rows)} cards ({worths}).{same}"


@command.command()
@click.argument("deck")
def check(deck: str) -> None:
    """Check DECK, a CSV, TSV, xlsx, xls or ods file. A fault is given by row and column."""
    click.echo(_verdict(deck, load_deck(deck)))


def _by_worth(vp: int, rows: Rows) -> dict[str, Any]:
    recipes = [recipe for worth, *recipe in rows if worth == vp]
    totals = [sum(counts) for counts in zip(*recipes, strict=True)]
    return {
        "vp": vp,
        "cards": len(recipes),
        "fewest_candy": min(map(sum, recipes)),
        "most_candy": max(map(sum, recipes)),
        "mean_dollars": sum(value * total for value, total in enumerate(totals, 1)) / len(recipes),
        "candy": dict(zip(KIND_NAMES, totals, strict=True)),
    }


@command.command()
@click.argument("deck", default="standard")
@click.option("--json", "as_json", is_flag=True, help="Print the summary and every card as JSON.")
def summary(deck: str, as_json: bool) -> None:
    """Show what the cards of each worth ask for. DECK is a built-in deck's name or a file."""
    from rich.console import Console
    from rich.table import Table

    rows = load_deck(deck)
    worths = [_by_worth(vp, rows) for vp in WORTHS]
    if as_json:
        click.echo(json.dumps({"worths": worths, "cards": rows}))
        return
    table = Table(box=None, caption="The last five columns total the Candy that the cards ask for.")
    for title in ("VP", "Cards", "Candy a card", "Mean value", *map(str.title, KIND_NAMES)):
        table.add_column(title, justify="right")
    for worth in worths:
        pieces = " to ".join(map(str, sorted({worth["fewest_candy"], worth["most_candy"]})))
        cells = worth["vp"], worth["cards"], pieces, f"${worth['mean_dollars']:.1f}", *worth["candy"].values()
        table.add_row(*map(str, cells))
    click.echo(_verdict(deck, rows))
    Console().print(table)
