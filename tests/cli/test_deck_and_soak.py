"""`meadowgym deck`, `meadowgym soak`, and how every command reports bad input."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support import DATA

from meadowgym.cli import meadowgym


def run(*words):
    return CliRunner().invoke(meadowgym, list(map(str, words)), catch_exceptions=False)


def test_a_template_is_refused_until_it_is_filled_in_and_is_never_overwritten_unasked(tmp_path):
    path = tmp_path / "cards.csv"
    assert run("deck", "template", path).exit_code == 0
    unfilled = run("deck", "check", path)
    assert unfilled.exit_code == 1
    assert unfilled.stderr.startswith(f"Error: {path}: row 2, columns D, E, F, G, H: a card asks for")

    path.write_text(filled := path.read_text().replace(",,,,,\n", ",1,,2,,\n"))
    assert (
        "a valid deck of 36 cards (12 of 3 VP, 12 of 6 VP, 12 of 9 VP)" in run("deck", "check", path).stdout
    )
    assert "give --overwrite" in run("deck", "template", path).stderr
    assert path.read_text() == filled
    run("deck", "template", path, "--cards", "dear", "--overwrite")
    assert "the same as the built-in deck dear" in run("deck", "check", path).stdout


def test_the_summary_counts_what_each_worth_asks_for():
    path = DATA / "formats" / "deck-1.xlsx"
    summary = json.loads(run("deck", "summary", path, "--json").stdout)
    assert len(summary["cards"]) == 36
    assert summary["worths"][0] == {
        "vp": 3,
        "cards": 12,
        "fewest_candy": 3,
        "most_candy": 3,
        "mean_dollars": (11 * 5 + 11) / 12,
        "candy": {"gummy": 22, "phantom": 1, "treacle": 11, "pumpkin": 1, "tree": 1},
    }
    rows = [line.split() for line in run("deck", "summary", path).stdout.splitlines()]
    assert ["9", "12", "7", "$22.0", "0", "24", "24", "36", "0"] in rows


def test_the_soak_turns_bounds_checks_on_by_itself():
    unchecked = os.environ | {"NUMBA_BOUNDSCHECK": "0"}
    command = [sys.executable, "-m", "meadowgym", "soak", "dandelions", "--players", "3", "--moves", "16896"]
    done = subprocess.run(command, env=unchecked, capture_output=True, text=True, check=True)
    assert "for 3: no fault in 16,896 moves (512 whole games" in done.stdout


def test_a_short_soak_of_sour_solo_with_a_deck_from_a_file():
    result = run("soak", "sour_solo", "--cards", DATA / "formats" / "deck-1.csv", "--moves", 256_000)
    assert "no fault in 256,000 moves" in result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["soak", "dandelions", "--moves", "0"], "moves must be a whole number from 1 to"),
        (["soak", "dandelions", "--cards", "dear"], "dandelions has no option 'cards'"),
        (["soak", "sour_solo", "--sour", "Jak"], "sour must be one of jack, "),
        (["deck", "check", "a\x1b[2J\nb"], r"or a file, not 'a\x1b[2J\nb'"),
        (["deck", "template", "no\x1b\nfolder/cards.csv"], r"no\x1b folder/cards.csv: No such file"),
        (["deck", "template", "cards.ods"], "must end in .csv, .tsv or .xlsx"),
    ],
)
def test_bad_input_is_one_printable_line(words, message):
    result = run(*words)
    assert result.exit_code == 1
    assert message in result.stderr
    assert result.stderr.removesuffix("\n").isprintable()


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'train'?" in run("trian").stderr
