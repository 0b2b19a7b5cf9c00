"""Decks as people type them into a spreadsheet: a header, then a row a card."""

import contextlib
import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any, TypeAlias

from ...util.checks import listing
from ...util.files import PathLike, replacing
from ...util.formats import at, format_number
from ...util.sheets import Row, Sheet, column_letters, read_sheets
from ..state import CARDS, KIND_NAMES, MAX_PIECES, WORTHS

# A row a card: its VP, then the Candy that it asks for, by kind.
Rows: TypeAlias = list[list[int]]
FORMAT = 1  # the template's header says so; a sheet that does not is of format 1
COLUMNS = ("vp", *KIND_NAMES)
HEADERS = ("VP", "Gummy Globs", "Phantomallows", "Treacle Teeth", "Pumpkin Pops", "Dreadful Tree")
_NEEDED = COLUMNS[:-1]  # Tree Candy is wild, so a deck may do without its column

# For each column, a pattern for its own names, and a looser one that serves if no header has such a name.
_NAMES = {
    "vp": (r"v ?ps?|victory ?points?", r".*\b(vps?|points?|pts)\b.*|score|worth|value"),
    "gummy": (r"gummy( ?globs?)?", r".*\b(gumm|glob).*"),
    "phantom": (r"phantom( ?m?allows?)?", r".*\bphantom.*"),
    "treacle": (r"treacle( ?teeth)?", r".*\b(treacle|teeth).*"),
    "pumpkin": (r"pumpkin( ?pops?)?", r".*\b(pumpkin|pops\b).*"),
    "tree": (r"(dreadful ?)?trees?", r".*\b((dreadful)?trees?|wild)\b.*"),
    "copies": (r"((number|no|num) of )?copies", r"(card )?(count|quantity|qty)|.*\bcopies\b.*"),
}
_LEAST_NAMES = 3  # that make a row the header
_HEADER_WITHIN = 100  # rows that are not empty
_SLIPS = 0.25  # a width that a larger share of the rows has is a habit, and no slip
_LONGEST_CELL = 60  # that can be a header or a number
_UNITS = dict.fromkeys(_NAMES, r"x|\u00d7|cand(y|ies)|pieces?|pcs?|cop(y|ies)") | {
    "vp": r"vps?|(victory )?points?|pts?"
}
_NUMBER = r"\+?(?P<whole>[0-9]{1,9})(\.0*|,0{1,2})?(e\+?0+)?"
_BLANK = re.compile(r"[-\u2010-\u2015\u2212]?")  # nothing, or a dash
_EXTRA = re.compile(r".*\b(id|card|no|number|index|total|sum|size|cost|value|pieces)\b.*")
_TOTAL = re.compile(r"(grand |sub ?)?totals?|sum|average|mean")
_LOST_MERGE = "CSV keeps a merged cell in its first row only, so give the workbook, or fill in each row"


def _plain(cell: str) -> str:
    """Lower case, with odd spaces and full-width digits made plain, and invisible signs dropped."""
    text = unicodedata.normalize("NFKC", cell).casefold()
    return " ".join("".join(sign for sign in text if unicodedata.category(sign) != "Cf").split())


def _words(cell: str) -> str:
    """A header's words, without remarks in brackets: "Gummy_Globs ($1)" gives "gummy globs"."""
    if len(cell) > _LONGEST_CELL or cell.isdigit():
        return ""
    return " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=.)[(\[].*[)\]]", "", _plain(cell))))


def _named(row: Row) -> dict[str, list[int]]:
    """For each of our columns, the cells of a row that could be its header. A merged cell counts once."""
    cells = {
        column: cell for column, cell in enumerate(row.cells) if cell and row.origin(column)[1] == column
    }
    words = {column: text for column, cell in cells.items() if (text := _words(cell))}
    found = {}
    for name, patterns in _NAMES.items():
        for pattern in patterns:
            if columns := [column for column, text in words.items() if re.fullmatch(pattern, text)]:
                found[name] = columns
                break
    return found


def _fit(row: Row) -> int:
    """How many different cells of a row name a column that every deck needs."""
    return len({columns[0] for name, columns in _named(row).items() if name in _NEEDED})


def _header_index(sheet: Sheet) -> int | None:
    """The first row that names the columns that we need, or else the one that comes nearest."""
    best, most = None, _LEAST_NAMES - 1
    for index, row in enumerate(sheet.rows[:_HEADER_WITHIN]):
        if len(row.cells) > most and (fit := _fit(row)) > most:
            best, most = index, fit
            if fit == len(_NEEDED):
                break
    return best


def _sheet_fit(sheet: Sheet) -> int:
    index = _header_index(sheet)
    return 0 if index is None else _fit(sheet.rows[index])


def _number(name: str, cell: str) -> int | None:
    """What a cell of this column says: 3, 3.0, 3 VP, x3. None if it is not a whole number."""
    if len(cell) > _LONGEST_CELL:
        return None
    text = _plain(cell).removeprefix("=").strip("'\"")
    match = re.fullmatch(rf"(({_UNITS[name]}):? ?)?{_NUMBER}( ?({_UNITS[name]})\.?)?", text)
    return int(match["whole"]) if match else None


def _numbers_in(cells: list[str]) -> set[int]:
    return {column for column, cell in enumerate(cells) if cell.isdigit()}


class _Table:
    """A sheet whose header has been found."""

    def __init__(self, sheet: Sheet, index: int) -> None:
        self._separator = sheet.separator
        self._header = self._whole_header(sheet.rows[index], sheet.rows[index - 1] if index else None)
        self._columns = self._find_columns()
        self._spans = {name: self._span(column) for name, column in self._columns.items()}
        self._rows = [row for row in sheet.rows[index + 1 :] if self._is_card(row)]

    @staticmethod
    def _whole_header(header: Row, above: Row | None) -> Row:
        """A header may take two rows, with VP in the upper one and the kinds of Candy in the lower."""
        if above is None or above.number + 1 != header.number:
            return header
        if any(header.origin(column)[0] == header.number for column in _named(header).get("vp", ())):
            return header
        sources = [header if cell else above for cell in header.cells]
        cells = [row.cell(column) for column, row in enumerate(sources)]
        return Row(header.number, cells, {column: row.origin(column) for column, row in enumerate(sources)})

    def _find_columns(self) -> dict[str, int]:
        found, place = _named(self._header), f"row {self._header.number}"
        for cell in self._header.cells:
            if stated := re.search(r"\(format ([0-9]{1,9})\)", cell):
                format_number(int(stated[1]), FORMAT)
        for name, full_name in zip(COLUMNS, HEADERS, strict=True):
            if name in _NEEDED and name not in found:
                raise ValueError(
                    f"{place}: the header has no column {full_name!r} (or {name!r}), "
                    f"only {listing(cell for cell in self._header.cells if cell)!r:.120}"
                )
        names: dict[int, str] = {}
        for name, (column, *others) in found.items():
            if others:
                both = f"columns {self._label(column)} and {self._label(others[0])}"
                raise ValueError(f"{place}, {both}: both could be {name}, so rename one")
            if names.setdefault(column, name) != name:
                raise ValueError(
                    f"{place}, column {self._label(column)}: it could be {names[column]} or {name}"
                )
        return {name: column for column, name in names.items()}

    def _label(self, column: int) -> str:
        title = " ".join(self._header.cell(column).split())
        return column_letters(column) + (f" ({title!r:.40})" if title else "")

    def _span(self, column: int) -> list[int]:
        """The columns under a header's cell: several, if it is merged across them."""
        origin = self._header.origin
        return [other for other in range(len(self._header.cells)) if origin(other) == origin(column)]

    def _filled(self, row: Row, name: str) -> list[int]:
        """The columns under a header in which a row is not empty."""
        return [column for column in self._spans.get(name, ()) if row.cell(column)]

    def _cell(self, row: Row, name: str) -> str:
        """What a row has under a header. Two cells under one merged header are joined, so are no number."""
        return " | ".join(
            {row.origin(column): row.cell(column) for column in self._filled(row, name)}.values()
        )

    def _fault(self, row: Row, column: int, cause: str) -> ValueError:
        return ValueError(f"row {row.number}, column {self._label(column)}: {cause}")

    def _is_card(self, row: Row) -> bool:
        """Not a heading, a note, a repeated header or a total. A card taken for one shows in the count."""
        if len({row.origin(self._columns[name]) for name in _NEEDED}) == 1:  # merged across the table
            return False
        if _number("vp", self._cell(row, "vp")) in WORTHS:
            return True
        numbers = [_number(name, self._cell(row, name)) for name in COLUMNS]
        return any(numbers) and not any(_TOTAL.fullmatch(_words(cell)) for cell in row.cells)

    def _check_widths(self) -> None:
        """In a text file, a separator too many or too few would move numbers into the wrong columns."""
        width, spaced = len(self._header.cells), self._separator == " "
        last_number = max(column for name, column in self._columns.items() if name in COLUMNS)
        short = [row for row in self._rows if len(row.cells) <= last_number]
        # Some programs leave out the blanks at the end of a line. They do so in every line.
        trimmed = len(short) != 1 and all(row.cells[-1] not in ("", "0") for row in self._rows)
        widths = Counter(len(row.cells) for row in self._rows)
        for row in self._rows:
            cells = len(row.cells)
            stands_out = cells != width and widths[cells] <= _SLIPS * len(self._rows)
            slipped = stands_out and self._reads_two_ways(row)
            if (slipped and cells < width and not trimmed) or (row in short and (len(short) == 1 or spaced)):
                raise self._fault(row, cells, "the row ends before this column")
            overflows = any(row.cells[width:]) and (spaced or width - 1 in self._columns.values())
            if overflows or (slipped and cells > width):
                cause = f"the row has more cells than the header; remove or quote a {self._separator!r}"
                raise self._fault(row, width, cause)

    def _reads_two_ways(self, row: Row) -> bool:
        """Whether a row of an odd width would be another card with a cell added or taken out."""
        cells = row.cells
        if len(cells) < len(self._header.cells):
            mended = [[*cells[:place], "", *cells[place:]] for place in range(len(cells))]
        else:
            spare = [place for place, cell in enumerate(cells) if cells[-1] or not cell]
            mended = [cells[:place] + cells[place + 1 :] for place in spare]
        numeric = set(self._columns.values()).union(*(_numbers_in(other.cells) for other in self._rows))
        cards = set()
        for reading in (cells, *mended):
            with contextlib.suppress(ValueError):
                if _numbers_in(reading) <= numeric:
                    cards.add(tuple(self._card(Row(row.number, reading))))
        return len(cards) > 1

    def _check_no_tree(self) -> None:
        """Where there seems to be no Tree column, a misspelt one must not pass for an extra column."""
        known = {column for span in self._spans.values() for column in span}
        for column, title in enumerate(self._header.cells):
            if column not in known and not _EXTRA.fullmatch(_words(title)):
                counts = [_number("tree", row.cell(column) or "0") for row in self._rows]
                if any(counts) and all(count is not None and count <= max(WORTHS) for count in counts):
                    cause = f"is this {HEADERS[-1]!r}? Name it so, or add a blank column of that name"
                    raise self._fault(self._header, column, cause)

    def _check_no_lost_header(self) -> None:
        """In a text file, a header that was merged across two columns stands over the first one alone."""
        last = max(self._columns.values())
        for name, column in self._columns.items():
            if name in KIND_NAMES and column < last and not self._header.cell(column + 1):
                for row in self._rows:
                    if not row.cell(column) and _number(name, row.cell(column + 1)):
                        cause = f"this number has no header: if it is {name}, move it one column to the left"
                        raise self._fault(row, column + 1, cause)

    def _check_no_lost_merges(self) -> None:
        """In a text file that writes its zeros, blanks that are all below numbers suggest merged cells."""
        zeros, blanks = 0, []
        for name in KIND_NAMES:
            if not any(cells := [self._cell(row, name) for row in self._rows]):
                continue
            above = 0
            for row, cell in zip(self._rows, cells, strict=True):
                if cell:
                    above = self._count(row, name, 0, MAX_PIECES)
                    zeros += above == 0
                elif above:
                    blanks.append((row, self._columns[name], above))
                else:
                    return  # this blank can only be 0, so the others are too
        if 1 < len(blanks) < zeros:
            row, column, above = blanks[0]
            cause = f"other zeros are written out, so is this blank 0, or the {above} above it? {_LOST_MERGE}"
            raise self._fault(row, column, cause)

    def _count(self, row: Row, name: str, blank: int, most: int) -> int:
        cell = self._cell(row, name)
        count = blank if _BLANK.fullmatch(_plain(cell)) else _number(name, cell)
        if count is None or count > most:
            cause = f"expected a whole number from 0 to {most}, or a blank for {blank}, not {cell!r:.60}"
            raise self._fault(row, self._columns[name], cause)
        return count

    def _card(self, row: Row) -> list[int]:
        cell = self._cell(row, "vp")
        vp = _number("vp", cell)
        if vp is None or vp not in WORTHS:
            cause = (
                f"a card is worth one of {listing(WORTHS)} VP, not {repr(cell) if cell else 'a blank':.60}"
            )
            hint = f". {_LOST_MERGE}" if self._separator and not cell else ""
            raise self._fault(row, self._columns["vp"], cause + hint)
        recipe = [self._count(row, name, 0, MAX_PIECES) for name in KIND_NAMES]
        if not 1 <= sum(recipe) <= MAX_PIECES:
            columns = [column for name, column in self._columns.items() if name in KIND_NAMES]
            letters = listing(map(column_letters, sorted(columns)))
            cause = f"a card asks for 1 to {MAX_PIECES} Candy, not {sum(recipe)}"
            raise ValueError(f"row {row.number}, columns {letters}: {cause}")
        return [vp, *recipe]

    def _copies(self, row: Row) -> int:
        return self._count(row, "copies", 1, CARDS)

    def _card_rows(self) -> list[Row]:
        """A row that only has merged cells from above is another such card, or part of one tall card.

        The size of the deck tells which.
        """
        own = [
            row
            for row in self._rows
            if any(row.origin(n)[0] == row.number for name in COLUMNS for n in self._filled(row, name))
        ]
        return own if own != self._rows and sum(map(self._copies, own)) == CARDS else self._rows

    def cards(self) -> Rows:
        if self._separator:
            self._check_widths()
            self._check_no_lost_header()
        if "tree" not in self._columns:
            self._check_no_tree()
        cards: Rows = []
        for row in self._card_rows():
            cards += [self._card(row) for _ in range(self._copies(row))]
        if self._separator:
            self._check_no_lost_merges()
        if not cards:
            raise ValueError(f"there are no cards below the header in row {self._header.number}")
        if len(cards) != CARDS:
            rows = f"rows {self._rows[0].number} to {self._rows[-1].number}"
            if "copies" in self._columns:
                rows += f", with the copies in column {self._label(self._columns['copies'])},"
            raise ValueError(f"a deck must have {CARDS} cards, but {rows} hold {len(cards)}")
        return cards


def read_deck(path: PathLike) -> Rows:
    """The 36 cards of a text file or a workbook. Errors give the row and column, but not the file."""
    decks: dict[str, Rows] = {}
    for sheet in read_sheets(path, _sheet_fit):
        if (index := _header_index(sheet)) is not None:
            with at(f"sheet {sheet.title!r:.40}" if sheet.title else ""):
                decks[sheet.title] = _Table(sheet, index).cards()
    if not decks:
        raise ValueError(
            f"no row is a header with the columns {listing(HEADERS)}; `meadowgym deck template` writes one"
        )
    first, *others = decks.values()
    if any(other != first for other in others):
        raise ValueError(f"the sheets {listing(map(repr, decks))} hold different decks: hide all but one")
    return first


def write_deck(path: PathLike, cards: Rows) -> None:
    """A sheet to fill in or to edit, with blanks for 0: .xlsx, .tsv, or else CSV."""
    table: list[Any] = [[f"Card (format {FORMAT})", "Name", *HEADERS]]
    table += [[number, None, *(count or None for count in card)] for number, card in enumerate(cards, 1)]
    suffix = Path(path).suffix.lower()
    text = io.StringIO()
    csv.writer(text, delimiter="\t" if suffix == ".tsv" else ",").writerows(table)
    with replacing(path) as draft:
        draft.write_bytes(_workbook(table) if suffix == ".xlsx" else text.getvalue().encode())


def _workbook(table: list[Any]) -> bytes:
    import openpyxl
    from openpyxl.writer.excel import ExcelWriter

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Concoctions", "A2"
    for row in table:
        sheet.append(row)
    for column in range(len(table[0])):
        sheet.column_dimensions[column_letters(column)].width = max(map(len, table[0])) + 2
    # `book.save` would leave its archive open if the scratch file of a sheet met a full disk.
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        ExcelWriter(book, archive).write_data()
    return file.getvalue()
