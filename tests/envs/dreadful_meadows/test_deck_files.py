"""A deck typed into a spreadsheet, saved in any way, is the same deck. What is unclear names its cell."""

import csv
import io
import struct
import zipfile

import openpyxl
import pytest
from support import DATA

from meadowgym import envs
from meadowgym.envs.dreadful_meadows.decks.files import COLUMNS, HEADERS, write_deck
from meadowgym.envs.dreadful_meadows.decks.loading import load_deck
from meadowgym.envs.registry import refuse_files
from meadowgym.envs.util import sheets

RECIPES = [[3, 2, 0, 1, 0, 0], [3, 0, 1, 0, 1, 1], [6, 1, 1, 3, 0, 0], [9, 0, 2, 2, 3, 0]]
COPIES = [11, 1, 12, 12]
DECK = [recipe for recipe, copies in zip(RECIPES, COPIES, strict=True) for _ in range(copies)]
CLEAN = [list(COLUMNS), *DECK]


def text(table, separator=",", end="\n", **style):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=end, **style).writerows(table)
    return file.getvalue()


def workbook(**tables):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, table in tables.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in table:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(file)
    return file.getvalue()


def rewritten(data, *changes):
    """An .xlsx or .ods file with some of its XML replaced."""
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    for old, new in changes:
        assert any(old.encode() in part for part in parts.values()), old
        parts = {name: part.replace(old.encode(), new.encode()) for name, part in parts.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name, part in parts.items():
            copy.writestr(name, part)
    return file.getvalue()


def merged(table, ranges):
    """A workbook with merged cells. The cells under them keep their values, as LibreOffice allows."""
    merges = "".join(f'<mergeCell ref="{cells}"/>' for cells in ranges.split())
    return rewritten(
        workbook(cards=table), ("</sheetData>", f"</sheetData><mergeCells>{merges}</mergeCells>")
    )


def blanked(table, column, rows):
    return [[*row[:column], "", *row[column + 1 :]] if n in rows else row for n, row in enumerate(table, 1)]


def sample(name):
    return (DATA / "sheets" / name).read_bytes()


@pytest.fixture
def read(tmp_path):
    def load(data):
        (tmp_path / "deck").write_bytes(data if isinstance(data, bytes) else data.encode())
        return load_deck(tmp_path / "deck")

    return load


def cells(change):
    return [list(COLUMNS), *([change(count, column) for column, count in enumerate(card)] for card in DECK)]


def changed(row, column, value, table=CLEAN):
    table = [line.copy() for line in table]
    table[row - 1][column] = value
    return table


NAMED = [["Name", *HEADERS], *(['Crème "brûlée"; hot, |\tnew\nline', *card] for card in DECK)]
COUNTED = [[*COLUMNS, "Copies"], *([*card, n] for card, n in zip(RECIPES, ["x11", "", 12, 12], strict=True))]
TABLES = {
    "clean": CLEAN,
    "full names, and a name": NAMED,
    "letter case": [[" V.P.", *(f"{name.upper()} " for name in HEADERS[1:])], *DECK],
    "values in headers": [["Victory Points", *(f"{name} Candy ($1)" for name in HEADERS[1:])], *DECK],
    "run together": [["points", "GummyGlobs", "phantom_mallows", "Treacle-Teeth", "pumpkins", "Wild"], *DECK],
    "column order": [row[::-1] for row in CLEAN],
    "title": [["Our Gummy, Pumpkin and Treacle cards by VP"], [], ["typed on", "3", "May"], *CLEAN],
    "two header rows": [["VP", "Candy"], ["", *HEADERS[1:]], *DECK],
    "empty rows": [*CLEAN[:5], [], [""] * 6, [" "], *CLEAN[5:], [], [""] * 6],
    "indented": [["", *row, ""] for row in CLEAN],
    "notes and totals": [*CLEAN[:9], ["The sixes"], CLEAN[0], *CLEAN[9:], ["Total", 34, 37, 71, 37, 1]],
    "blank for 0": cells(lambda count, _: count or ""),
    "dash for 0": cells(lambda count, _: count or "\u2013"),
    "floats": cells(lambda count, _: float(count)),
    "decimal commas": cells(lambda count, _: f"{count},00"),
    "units": cells(lambda count, column: f"{count}\xa0VP" if column == 0 else f"{count}x"),
    "extra columns": [["#", *COLUMNS, "Value", "Tree art"], *([n, *c, 8, 1] for n, c in enumerate(DECK))],
    "copies": COUNTED,
}


@pytest.mark.parametrize("table", TABLES)
def test_every_layout_gives_the_same_deck_in_every_kind_of_file(table, read):
    for separator in ",;\t":
        assert read(text(TABLES[table], separator)) == DECK
    assert read(workbook(cards=TABLES[table])) == DECK


@pytest.mark.parametrize("separator", ["|", ":", "~", " "])
def test_rarer_separators(separator, read):
    assert read(text(NAMED, separator)) == DECK


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman", "gb18030"]
)
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_encodings_and_line_ends(encoding, end, read):
    assert read(text([row[1:] + row[:1] for row in NAMED], ";", end, quoting=1).encode(encoding)) == DECK


def test_other_habits_of_text_files(read):
    assert read(text([[*COLUMNS, "Print count"], *DECK]).replace(",", ", ")) == DECK
    assert read("sep=;\n" + text(CLEAN, ";")) == DECK
    assert read(text(CLEAN, " ").replace(" ", "    ")) == DECK
    assert read("\n".join(line.rstrip(",") for line in text(TABLES["blank for 0"]).splitlines())) == DECK
    assert read(text([["", *row, ""] for row in (CLEAN[0], ["---"] * 6, *DECK)], "|")) == DECK


def test_the_wild_trees_column_may_be_left_out(read):
    assert read(text([row[:-1] for row in NAMED])) == [[*card[:-1], 0] for card in DECK]


def test_a_workbooks_other_sheets_are_passed_over(read):
    assert read(workbook(notes=[["Bought in May"]], hidden=CLEAN[:9], cards=CLEAN, copy=NAMED)) == DECK


BARE = [CLEAN[0], *(card if n in (0, 11, 12, 24) else [] for n, card in enumerate(DECK))]
WIDE = [["vp", "gummy", "", *COLUMNS[2:]], *([vp, gummy, "", *rest] for vp, gummy, *rest in DECK)]
MERGED = {
    "one number for several cards": (blanked(CLEAN, 1, range(3, 6)), "B2:B5"),
    "one worth for twelve cards": (blanked(CLEAN, 0, range(3, 14)), "A2:A13"),
    "one number for two kinds": (blanked(CLEAN, 2, range(14, 26)), "B14:C25"),
    "over a value that no longer shows": (changed(3, 1, 7), "B2:B3"),
    "whole cards, to the last row": (
        BARE,
        " ".join(f"{c}2:{c}12 {c}14:{c}25 {c}26:{c}37" for c in "ABCDEF"),
    ),
    "two rows for each card": (
        [CLEAN[0], *(row for card in DECK for row in (card, [*[""] * 6, "a remark"]))],
        " ".join(f"{c}{n}:{c}{n + 1}" for c in "ABCDEF" for n in range(2, 74, 2)),
    ),
    "a title": ([["VP, Gummy, Phantom, Treacle and Pumpkin"], *CLEAN], "A1:XFD1"),
    "a heading": ([*CLEAN[:13], [6], *CLEAN[13:]], "A14:F14"),
    "a header of two rows": (
        [["VP", "Candy", "", "", "", "", "Copies"], ["", *HEADERS[1:]], *COUNTED[1:]],
        "A1:A2 B1:F1",
    ),
    "a tall header": ([CLEAN[0], [], *DECK], " ".join(f"{c}1:{c}2" for c in "ABCDEF")),
    "a wide column": (WIDE, " ".join(f"B{n}:C{n}" for n in range(1, 38))),
    "a wide header, with a number in its second column": (changed(2, 2, 2, changed(2, 1, "", WIDE)), "B1:C1"),
    "the rest of the sheet": (CLEAN, "G1:XFD1048576"),
}


@pytest.mark.parametrize("layout", MERGED)
def test_merged_cells_are_read_as_they_are_shown(layout, read):
    assert read(merged(*MERGED[layout])) == DECK


def test_two_numbers_under_one_merged_header_are_refused(read):
    with pytest.raises(ValueError, match=r"row 2, column B \('gummy'\): .* not '2 \| 1'"):
        read(merged(changed(2, 2, 1, WIDE), "B1:C1"))


@pytest.mark.parametrize(
    ("column", "cause"), [(0, "A .* not a blank"), (1, r"B .* is this blank 0, or the 2 above it\?")]
)
def test_csv_that_was_saved_from_merged_cells_is_refused(column, cause, read):
    with pytest.raises(ValueError, match=f"row 3, column {cause}.* CSV keeps a merged cell"):
        read(text(blanked(CLEAN, column, range(3, 6))))


def test_csv_that_was_saved_from_a_merged_header_is_refused(read):
    assert read(text(WIDE)) == DECK
    with pytest.raises(ValueError, match="row 2, column C: this number has no header"):
        read(text(changed(2, 2, 2, changed(2, 1, "", WIDE))))


def test_blanks_among_written_zeros_are_0_where_no_merged_cell_explains_them(read):
    assert read(text(blanked(CLEAN, 1, [13]))) == DECK
    assert read(text(blanked(CLEAN, 1, [13, 27]))) == DECK
    assert read(workbook(cards=blanked(CLEAN, 3, [3, 4])))[1:3] == [[3, 2, 0, 0, 0, 0]] * 2


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_workbooks_that_libreoffice_saved(kind, read):
    """`merged` has merged cells, formulas, a comment, hidden rows, a hidden sheet and a far-away cell."""
    assert read(sample(f"merged.{kind}")) == DECK
    with pytest.raises(ValueError, match=r"sheet 'Cards': row 4, column C .* not '#DIV/0!'"):
        read(sample(f"error.{kind}"))
    with pytest.raises(ValueError, match=r"row 4, column C .* not '(1900-01-0.*|a date)'"):
        read(sample(f"date.{kind}"))


def test_true_in_an_xls_file_is_not_taken_for_1(read):
    with pytest.raises(ValueError, match=r"row 4, column C .* not 'True'"):
        read(sample("true.xls"))


def test_a_strict_workbook(read):
    usual, strict = "http://schemas.openxmlformats.org", "http://purl.oclc.org/ooxml"
    changes = [
        (f"{usual}/spreadsheetml/2006/main", f"{strict}/spreadsheetml/main"),
        (f"{usual}/officeDocument/2006/relationships", f"{strict}/officeDocument/relationships"),
        ("<workbook ", '<workbook conformance="strict" '),
    ]
    assert read(rewritten(sample("merged.xlsx"), *changes)) == DECK


def test_a_formula_that_was_never_calculated_is_not_taken_for_0(read):
    with pytest.raises(ValueError, match=r"row 4, column B .* not '=1\+1'"):  # as XlsxWriter saves it
        read(rewritten(workbook(cards=changed(4, 1, "=1+1")), ("</f><v />", "</f><v>0</v>")))
    with pytest.raises(ValueError, match=r"row 4, column C .* not 'of:=1/0'"):
        result = ' office:value-type="string" office:string-value="" calcext:value-type="error"'
        read(rewritten(sample("error.ods"), (result, ""), ("<text:p>#DIV/0!</text:p>", "")))


def test_an_xls_file_whose_sectors_run_in_a_circle_is_refused(read, monkeypatch):
    monkeypatch.setattr("meadowgym.envs.util.sheets.xls._SECONDS", 0.5)
    data = bytearray(sample("error.xls"))
    (short_table,) = struct.unpack_from("<i", data, 60)
    struct.pack_into("<i", data, 512 * (short_table + 1), 0)  # the first short sector follows itself
    with pytest.raises(ValueError, match="workbook is damaged"):
        read(bytes(data))


FAULTS = [
    (changed(4, 2, "two"), r"row 4, column C \('phantom'\): expected a whole number .* not 'two'"),
    (changed(4, 2, 1.5), "row 4, column C .* not '1.5'"),
    (changed(4, 2, -1), "row 4, column C .* not '-1'"),
    (changed(4, 2, "1,000"), "row 4, column C .* not '1,000'"),
    (changed(4, 2, "3 VP"), "row 4, column C .* not '3 VP'"),
    (changed(4, 2, True), "row 4, column C .* not 'True'"),
    (changed(4, 2, "=B4+1"), r"row 4, column C .* not '=B4\+1'"),
    (changed(5, 0, 4), "row 5, column A .* one of 3, 6, 9 VP, not '4'"),
    (changed(5, 0, ""), "row 5, column A .* not a blank"),
    ([["Title"], [], *changed(5, 0, 4)], "row 7, column A"),
    (
        [*CLEAN[:-1], [9, 0, 0, 0, 0, 0]],
        "row 37, columns B, C, D, E, F: a card asks for 1 to 100 Candy, not 0",
    ),
    (changed(1, 4, "pumkin"), "row 1: the header has no column 'Pumpkin Pops'"),
    (changed(1, 5, "tre"), r"row 1, column F \('tre'\): is this 'Dreadful Tree'\?"),
    (changed(1, 5, "Gummy Globs"), "row 1, columns B .* and F .*: both could be gummy"),
    (changed(2, 6, "some", COUNTED), r"row 2, column G \('Copies'\)"),
    (
        changed(2, 6, 10, COUNTED),
        "must have 36 cards, but rows 2 to 5, with the copies in column G .* hold 35",
    ),
    ([*CLEAN, DECK[0]], "must have 36 cards, but rows 2 to 38 hold 37"),
    ([CLEAN[0], *[DECK[0]] * 36], "at least 4 cards of 6 VP, not 0"),
    ([[*CLEAN[0], "Card (format 2)"], *DECK], "format 2 is newer"),
    (CLEAN[:1], "no cards below the header in row 1"),
    (DECK, "no row is a header"),
]


@pytest.mark.parametrize(("table", "message"), FAULTS)
def test_a_fault_names_the_file_the_row_and_the_column(table, message, read):
    with pytest.raises(ValueError, match=f"deck: .*{message}"):
        read(text(table))
    with pytest.raises(ValueError, match=f"deck: .*{message}"):
        read(workbook(cards=table))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (text(CLEAN)[:-5], "row 37, column E .* the row ends before this column"),
        (
            text([*CLEAN[:-1], [9, 0, 2, 0, 2, 3, 0]]),
            "row 37, column G: the row has more cells than the header",
        ),
        (workbook(a=CLEAN, b=changed(2, 1, 1)), "the sheets 'a', 'b' hold different decks"),
        (text(TABLES["blank for 0"])[:-4], "row 37, column E .* the row ends before this column"),
        (workbook(a=CLEAN)[:-300], "workbook is damaged"),
        (merged(CLEAN, "B2:B5 A3:C3"), "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "workbook is damaged, has a password"),
        (bytes(range(256)), "neither text nor a workbook"),
        ("", "no row is a header"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_damaged_or_unclear_file_is_refused(data, message, read):
    with pytest.raises(ValueError, match=message):
        read(data)


def test_oversized_files_are_refused(read):
    file = io.BytesIO(workbook(cards=CLEAN))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", bytes(sheets.MAX_UNPACKED_BYTES))
    with pytest.raises(ValueError, match="16 MiB of cells at most"):
        read(file.getvalue())
    with pytest.raises(ValueError, match="may have 32 sheets"):
        read(workbook(**{f"sheet{n}": [] for n in range(sheets.MAX_SHEETS)}, cards=CLEAN))
    with pytest.raises(ValueError, match="at most 32 MiB"):
        read(bytes(sheets.MAX_FILE_BYTES + 1))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_game_takes_a_file_and_keeps_the_rows(suffix, tmp_path):
    path = (tmp_path / "deck").with_suffix(suffix)
    write_deck(path, DECK)
    assert envs.game("sour_solo", cards=path).options["cards"] == DECK
    write_deck(path, load_deck("cheap"))
    assert envs.game("dreadful_meadows", cards=str(path)).options["cards"] == "cheap"


@pytest.mark.parametrize("name", ["deck-1.csv", "deck-1.xlsx"])
def test_the_samples_of_format_1_open_whole(name):
    assert load_deck(DATA / "formats" / name) == DECK


def test_a_wrong_name_lists_the_decks_and_stored_options_name_no_file():
    with pytest.raises(
        ValueError, match="one of standard, cheap, dear, blank, random, or a file, not 'standart'"
    ):
        load_deck("standart")
    refuse_files("sour_solo", {"cards": "dear"})
    refuse_files("sour_solo", {"cards": DECK})
    with pytest.raises(ValueError, match="or rows, not"):
        refuse_files("sour_solo", {"cards": str(DATA / "formats" / "deck-1.csv")})


def typed(name, slips):
    lines = ["VP,Gummy,Phantom,Treacle,Pumpkin,Tree" + (name and ",Name")]
    lines += [f"{vp},1,2,,1,{name}" for vp in (3, 6, 9) for _ in range(12)]
    return "\n".join(slips.get(row, line) for row, line in enumerate(lines, 1))


@pytest.mark.parametrize(
    ("name", "slips"),
    [
        ("", {5: "3,1,2,,,1,"}),
        ("", {5: "3,1,2,1,", 9: "3,1,2,1,"}),
        (",Fudge", {5: "3,1,2,,,1,,Fudge"}),
        (",", {5: "3,1,2,1,,"}),
    ],
)
def test_a_separator_too_many_or_too_few_is_refused_by_its_row(name, slips, read):
    with pytest.raises(ValueError, match=r"row 5, .*the row (ends before|has more cells)"):
        read(typed(name, slips))


@pytest.mark.parametrize("line", ["3,1,2,,1,,Fudge, hot", "3,1,2,0,1,0", "3,1,2,0,1,0,Fudge,"])
def test_an_odd_line_that_can_mean_only_one_card_is_read(line, read):
    assert read(typed(",Fudge", {5: line})) == read(typed("", {}))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_rare_signs_in_a_small_table_are_not_taken_for_another_script(encoding, read):
    signs = cells(
        lambda count, column: f"{count}\xa0VP" if column == 0 else f"{count}\xd7" if count else "\u2013"
    )
    assert read(text(signs).encode(encoding)) == DECK
